"""Cards: which ones a sweep offers, and what can be decided on each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from memtend.folder.layout import is_instruction_file, kind_of
from memtend.inbox.edits import Proposal
from memtend.machine.instruction_history import MARKDOWN
from memtend.sweep.checks.candidates import CANDIDATE
from memtend.sweep.checks.loading import UNREADABLE
from memtend.sweep.checks.promotion import DEMOTE, PROMOTE
from memtend.sweep.checks.proposed_edits import PROPOSAL, inbox_id
from memtend.sweep.findings import Finding, Fix, Severity, by_importance
from memtend.sweep.runner import RULES

Decision = Literal[
    "fix", "keep", "snooze", "archive", "prune", "retype",
    "keep_left", "keep_right", "merge", "edit", "reject", "split",
]  # fmt: skip

# The outcomes of a finding that can still be decided.
UNDECIDED = ("", "skipped")
# So that a sweep takes minutes, however much there is to find.
MAX_CARDS = 25
# With this many findings of a rule they share cards, each of which holds a screenful.
_SEVERAL = 3
_GROUP = 20
# A rule gets more cards than this only when no other rule wants the room.
_SHARE = 3
# What waits in the inbox is accepted or rejected, one at a time.
_FROM_INBOX = (CANDIDATE.name, PROPOSAL.name)


@dataclass(frozen=True)
class Card:
    rule: str
    title: str
    severity: Severity
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class OpenCard:
    """A card as it stood at one moment, and the part of it that the next decision is about.

    `outcomes` has one for each finding. `alike` are the undecided findings of its rule, on any
    card: with `whole_kind`, a decision is about them all. `row` is the finding of a group that is
    singled out, and `side` the chosen entry of a pair. Once any member of a group is `left_out`,
    a decision is about all the others. `proposal` is the agent's, if the card is about one.
    """

    card: Card
    outcomes: tuple[str, ...]
    alike: tuple[Finding, ...]
    row: int | None = None
    side: int = 0
    whole_kind: bool = False
    left_out: frozenset[Finding] = frozenset()
    proposal: Proposal | None = None

    @property
    def is_group(self) -> bool:
        return len(self.card.findings) > 1

    @property
    def is_pair(self) -> bool:
        return bool(self.shown.other)

    @property
    def undecided(self) -> list[Finding]:
        pairs = zip(self.card.findings, self.outcomes, strict=True)
        return [finding for finding, outcome in pairs if outcome in UNDECIDED]

    @property
    def shown(self) -> Finding:
        """The one whose evidence and entry are in view."""
        if self.row is not None:
            return self.card.findings[self.row]
        return (self.undecided or self.card.findings)[0]

    @property
    def path(self) -> str:
        return self.shown.paths[self.side]

    @property
    def targets(self) -> list[Finding]:
        """The findings that a decision settles."""
        if self.whole_kind or self.left_out:
            members = self.alike if self.whole_kind else self.undecided
            return [each for each in members if each not in self.left_out]
        return [each for each in self.undecided if self.row is None or each == self.shown]

    @property
    def fixes(self) -> list[Fix]:
        return list(dict.fromkeys(finding.fix for finding in self.targets if finding.fix))

    @property
    def is_from_inbox(self) -> bool:
        return self.card.rule in _FROM_INBOX

    @property
    def suggests_move(self) -> bool:
        """Whether a promotion or demotion waits to be previewed."""
        return self.card.rule in (PROMOTE.name, DEMOTE.name) and self.targets == [self.shown]

    @property
    def _has_text(self) -> bool:
        """Of the files that a client loads, only Markdown that it can read is kept."""
        is_kept = self.path.lower().endswith(MARKDOWN) and self.card.rule != UNREADABLE.name
        return is_kept or not is_instruction_file(self.path)

    def outcome_of(self, finding: Finding) -> str:
        return self.outcomes[self.card.findings.index(finding)]

    def allows(self, decision: Decision) -> bool:
        targets, is_proposal = self.targets, self.is_from_inbox
        match decision:
            case "fix":
                return bool(self.fixes)
            case "snooze":
                return bool(targets)
            case "keep_left" | "keep_right" if self.proposal:
                side = int(decision == "keep_right")
                return targets == [self.shown] and side < len(self.proposal.sides)
            case "split":
                return targets == [self.shown] and kind_of(self.path) == "entry" and not is_proposal
            case "keep_left" | "keep_right" | "merge":
                return self.is_pair and targets == [self.shown]
            case "edit" | "reject" if is_proposal:
                return bool(targets) and all(map(inbox_id, targets))
            case "edit" | "reject":
                return decision == "edit" and self._has_text
            case "keep":
                return bool(targets) and not is_proposal
            case "archive" | "prune" | "retype":
                pairs = any(finding.other for finding in targets) and len(targets) > 1
                entries = all(kind_of(finding.path) == "entry" for finding in targets)
                return bool(targets) and entries and not (pairs or is_proposal)

    def renewed(self, current: Self) -> Self:
        """The `current` card. If that is still this one, the same part of it stays chosen."""
        if current.card is not self.card:
            return current
        return replace(self, outcomes=current.outcomes, alike=current.alike)

    def moved(self, step: int) -> Self:
        """Above a group's first row is the group as a whole."""
        if self.is_group:
            row = min((-1 if self.row is None else self.row) + step, len(self.card.findings) - 1)
            return replace(self, row=row if row >= 0 else None, whole_kind=False)
        return replace(self, side=1 - self.side if self.is_pair else 0, whole_kind=False)

    def toggled(self) -> Self:
        """With the member in view left out of the group, or taken back in."""
        if not self.is_group or self.shown not in self.undecided:
            return self
        row = self.card.findings.index(self.shown)
        return replace(self, row=row, left_out=self.left_out ^ {self.shown})

    def widened(self) -> Self:
        return replace(self, whole_kind=not self.whole_kind, row=None)

    def past_decided(self) -> Self:
        """On the next row that is still undecided, if one was singled out."""
        row, rows = self.row, list(map(self.card.findings.index, self.undecided))
        if row is not None and rows:
            row = next((each for each in rows if each >= row), rows[0])
        return replace(self, row=row, whole_kind=False)


def choose_cards(findings: Iterable[Finding], most: int = MAX_CARDS) -> tuple[list[Card], int]:
    """The cards, most important first, and the number of findings left for a later sweep."""
    faults = (finding for finding in findings if finding.route == "card")
    cards = list(map(card_of, _grouped(by_importance(faults))))
    per_rule: Counter[str] = Counter()
    within_share: list[int] = []
    beyond: list[int] = []
    for number, card in enumerate(cards):
        per_rule[card.rule] += 1
        (within_share if per_rule[card.rule] <= _SHARE else beyond).append(number)
    order = within_share + beyond
    left = sum(len(cards[number].findings) for number in order[most:])
    return [cards[number] for number in sorted(order[:most])], left


def card_of(findings: Sequence[Finding]) -> Card:
    first = findings[0]
    title = RULES[first.rule].title if first.rule in RULES else first.rule
    return Card(first.rule, title, first.severity, tuple(findings))


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """A pair is shown side by side and a proposal with its source, so each has its own card."""
    alike = Counter((finding.rule, finding.severity) for finding in findings if not finding.other)
    groups: list[list[Finding]] = []
    filling: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        kind = (finding.rule, finding.severity)
        if finding.other or finding.rule in _FROM_INBOX or alike[kind] < _SEVERAL:
            groups.append([finding])
        elif kind in filling and len(filling[kind]) < _GROUP:
            filling[kind].append(finding)
        else:
            filling[kind] = [finding]
            groups.append(filling[kind])
    return groups
