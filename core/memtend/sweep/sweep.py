"""One sweep: its cards, where the person is among them, and what they decide."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, cast

from memtend.base.errors import MemtendError
from memtend.folder.layout import kind_of
from memtend.history.decisions import Step, Subject
from memtend.history.records import Operation
from memtend.inbox.edits import draft_proposal, find_proposal
from memtend.inbox.inbox import Inbox, draft_entry
from memtend.store import archive, rename
from memtend.store.draft import Draft
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.cards import (
    MAX_CARDS,
    UNDECIDED,
    Card,
    Decision,
    OpenCard,
    card_of,
    choose_cards,
)
from memtend.sweep.checks import index_size
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.checks.proposed_edits import PROPOSAL, inbox_id, proposal_id
from memtend.sweep.checks.sync_conflicts import SYNC_CONFLICT
from memtend.sweep.findings import Finding, Severity
from memtend.sweep.ledger import (
    REJECTED,
    Ledger,
    Remedy,
    Result,
    Summary,
    act,
    figures_of,
    suggested_fixes,
)
from memtend.sweep.merge import merge, prefer_copy, supersede
from memtend.sweep.runner import RULES, Report, digest, run_checks, subject_of
from memtend.sweep.schedule import SNOOZE
from memtend.sweep.split import split

_NO_CARD = -1
# The message of a stand-in, and the way to tell one from a real finding.
_EARLIER = "Dealt with earlier in this sweep."


class Sweep:
    """`position` moves on once its card has no open finding. Past the last, `card` is None.

    An outcome is "" while open; `kept`, `snoozed`, `skipped`, `rejected`; the action performed,
    such as `prune` or `fix`; `changed` if its file changed meanwhile; or `gone` with its entry.
    """

    def __init__(self, store: Store, report: Report, most: int = MAX_CARDS) -> None:
        self._store = store
        self._opened = time.time()
        self._versions = dict(report.versions)
        self._ledger = Ledger(store, figures_of(store, report))
        self._changed: set[Finding] = set()
        live = {_identity(finding): finding for finding in report.findings}
        past: dict[int, dict[Subject, Finding]] = {}
        for step in self._ledger.steps:
            is_moot = step.outcome == "skipped" and step.subject not in live
            if step.card != _NO_CARD and not is_moot:
                finding = live.pop(step.subject, None) or _stand_in(step)
                past.setdefault(step.card, {}).setdefault(step.subject, finding)
        fresh, self.remaining = choose_cards(live.values(), max(most - len(past), 0))
        self.cards = [card_of([*past[number].values()]) for number in sorted(past)] + fresh
        self.position = len(past)
        # Cards keep their numbers in the ledger, though each resumption chooses the rest anew.
        first = max(past, default=_NO_CARD) + 1
        self._numbers = [*sorted(past), *range(first, first + len(fresh))]
        self._read_ledger()

    @classmethod
    def open(cls, store: Store, report: Report, most: int = MAX_CARDS) -> Self:
        """Resume the unfinished sweep, or start one, of at `most` so many cards."""
        return cls(store, report, most)

    @property
    def card(self) -> Card | None:
        return self.cards[self.position] if self.position < len(self.cards) else None

    def outcome_of(self, finding: Finding) -> str:
        outcome = self._outcomes.get(_identity(finding), "")
        if outcome not in UNDECIDED:
            return outcome
        heads = self._store.history.heads
        checked = (path for path in finding.entry_paths if self._versions.get(path))
        if not all(heads.get(path).present for path in checked):
            return "gone"
        return "changed" if finding in self._changed else outcome

    def outcome(self, card: Card) -> str:
        """The commonest outcome among its findings. Empty while any is open."""
        outcomes = Counter(map(self.outcome_of, card.findings))
        return "" if "" in outcomes else outcomes.most_common(1)[0][0]

    def open_findings(self, card: Card) -> list[Finding]:
        """The findings that can still be decided, skipped ones included."""
        return [each for each in card.findings if self.outcome_of(each) in UNDECIDED]

    def open_card(self) -> OpenCard | None:
        if not (card := self.card):
            return None
        outcomes = tuple(map(self.outcome_of, card.findings))
        alike = tuple(self.of_kind(card))
        id = proposal_id(card.findings[0])
        proposal = find_proposal(self._store.history, id) if id else None
        return OpenCard(card, outcomes, alike, proposal=proposal)

    def add_proposals(self, *, first: bool = False) -> int:
        """Give a card to each proposal that has none, after the current card or else `first`.

        Returns how many there are.
        """
        paths = {proposal.path for proposal in Inbox(self._store).edits()}
        report = run_checks(self._store, only=paths) if paths else Report([])
        known = {_identity(finding) for card in self.cards for finding in card.findings}
        proposed = (each for each in report.findings if each.rule == PROPOSAL.name)
        new = [card_of([each]) for each in proposed if _identity(each) not in known]
        for path in {card.findings[0].path for card in new}:
            # The proposal is about the present text. The older cards may not be.
            if self._versions.get(path) != report.versions[path]:
                waiting = (each for card in self.cards for each in card.findings)
                self._changed.update(each for each in waiting if path in each.entry_paths)
                self._versions[path] = report.versions[path]
        at = self.position + bool(self.card and not first)
        number = max(self._numbers, default=_NO_CARD) + 1
        self.cards[at:at] = new
        self._numbers[at:at] = range(number, number + len(new))
        return len(new)

    def decide(self, card: OpenCard, decision: Decision, *, type: str = "") -> Result:
        """Any decision that needs no text. Of a pair, only the chosen side is acted on.

        The members that were left out are skipped.
        """
        result = self._decide(card, decision, type)
        is_here = card.left_out and self.card is card.card
        if is_here and {*self.open_findings(card.card)} <= card.left_out:
            self.skip()
        return result

    def _decide(self, card: OpenCard, decision: Decision, type: str) -> Result:
        if not card.allows(decision):
            raise MemtendError("That does not apply to this card.")
        targets = card.targets
        if any(self._outcomes.get(_identity(each), "") not in UNDECIDED for each in targets):
            raise MemtendError("That card has been decided already.")
        match decision:
            case "fix":
                fixable = [finding for finding in targets if finding.fix]
                return self.apply_fixes(fixable, "accept" if card.proposal else "fix")
            case "keep" | "snooze" | "reject":
                verdicts = {"keep": self.keep, "snooze": self.snooze, "reject": self.reject}
                return verdicts[decision](targets)
            case "keep_left" | "keep_right" if card.proposal:
                return self.choose(card.shown, int(decision == "keep_right"))
            case "keep_left" | "keep_right":
                return self.perform("supersede", _keeping(card.shown, decision), targets)
            case "archive" | "prune" | "retype" if card.is_pair:
                return self.perform(decision, _changing([card.path], decision, type), targets)
            case "archive" | "prune" | "retype":
                return self.change(targets, decision, type)
            case "edit" | "merge" | "split":
                raise MemtendError(f"To {decision} takes more than a key.")

    def merge(self, card: OpenCard, text: str) -> Operation:
        """Make the pair one entry with this text, at the chosen side's path."""
        plan = partial(merge, keep=card.path, drop=card.shown.paths[1 - card.side], text=text)
        result = self.perform("merge", plan, [card.shown])
        if not result.operation:
            raise MemtendError(f"{' and '.join(result.skipped)} changed during the sweep.")
        return result.operation

    def split(self, card: OpenCard, at: Sequence[int] = ()) -> Result:
        """Split the entry in view at these lines, or at its headings. That settles its finding."""
        return self.perform("split", partial(split, reference=card.path, at=at), [card.shown])

    def accept(self, finding: Finding, text: str, type: str) -> Result:
        """Accept a candidate in other words."""
        plan = partial(draft_entry, id=candidate_id(finding), text=text, type=type)
        return self.perform("accept", plan, [finding])

    def accept_edited(self, finding: Finding, texts: Mapping[str, str]) -> Result:
        """Accept a proposed edit, with these whole files in place of its `proposed_texts`."""
        plan = partial(draft_proposal, id=inbox_id(finding), texts=texts)
        return self.perform("accept", plan, [finding])

    def choose(self, finding: Finding, side: int) -> Result:
        """Say which quotation of a proposal is right, as `Inbox.choose` does."""
        id = inbox_id(finding)
        if operation := Inbox(self._store).choose(id, side):
            return self._settle("accept", [finding], Result(operation, [], [finding]))
        return self._settle(REJECTED, [finding], Result(None, [], [finding]), {finding: id})

    def fit(self, plan: Plan) -> Result:
        """Fitting the index settles every finding about its size."""
        rules = {rule.name for rule in index_size.RULES}
        return self.perform("fit", plan, self._open_of_rules(rules))

    def of_kind(self, card: Card) -> list[Finding]:
        return self._open_of_rules({card.rule})

    def back(self) -> None:
        earlier = (n for n in reversed(range(self.position)) if not self._dropped_out(n))
        self.position = next(earlier, self.position)

    def skip(self) -> None:
        if card := self.card:
            self._note("skipped", [each for each in card.findings if not self.outcome_of(each)])
            self.position += 1
            self._move_on()

    def keep(self, findings: Sequence[Finding]) -> Result:
        return self._silence("kept", findings, self._store.history.decisions.keep)

    def snooze(self, findings: Sequence[Finding]) -> Result:
        reviews, until = self._store.history.decisions, time.time() + SNOOZE
        return self._silence("snoozed", findings, lambda subject: reviews.snooze(subject, until))

    def reject(self, findings: Sequence[Finding]) -> Result:
        """Turn down these candidates or proposed edits for good."""
        ids = {finding: inbox_id(finding) for finding in findings}
        with self._store.history.database.transaction():
            for id in ids.values():
                Inbox(self._store).reject(id)
            return self._settle(REJECTED, findings, Result(None, [], findings), ids)

    def change(self, findings: Sequence[Finding], how: Decision, type: str = "") -> Result:
        """Archive, prune or retype the entries of these findings."""

        def remedy(draft: Draft, fresh: Sequence[Finding]) -> dict[Finding, str]:
            _changing([finding.path for finding in fresh], how, type)(draft)
            return {}

        return self._act(how, findings, remedy)

    def apply_fixes(self, findings: Sequence[Finding], action: str = "fix") -> Result:
        return self._act(action, findings, suggested_fixes)

    def perform(self, action: str, plan: Plan, findings: Sequence[Finding] = ()) -> Result:
        """Carry out a plan that settles these findings, unless one of their entries changed."""
        if not findings:
            operation = self._store.perform(action, plan)
            return self._settle(action, [], Result(operation if operation.id else None, []))

        def remedy(draft: Draft, fresh: Sequence[Finding]) -> dict[Finding, str]:
            if len(fresh) < len(findings):
                return dict.fromkeys(fresh, "It goes with an entry that has changed.")
            plan(draft)
            return {}

        return self._act(action, findings, remedy)

    def record(self, operation: Operation) -> None:
        """Count an edit as part of the sweep. It settles this card's findings on that file."""
        if operation.id:
            waiting = self.open_findings(self.card) if self.card else []
            done = [each for each in waiting if set(each.paths) & set(operation.paths[:1])]
            self._settle(operation.action, done, Result(operation, [], done))

    def undo(self) -> Operation | None:
        """Take back the last decision on this card or, if there is none, on any; go to its card."""
        decided = [step for step in self._ledger.steps if step.outcome != "skipped"]
        if not decided:
            raise MemtendError("There is nothing to undo in this sweep.")
        here = self._numbers[self.position] if self.card else None
        last = next((step for step in reversed(decided) if step.card == here), decided[-1])
        operation = self._ledger.undo(last)
        self._reopen(operation)
        together = {step.card for step in decided if step.turn == last.turn}
        if here not in together:
            positions = (n for n, number in enumerate(self._numbers) if number in together)
            self.position = next(positions, self.position)
        return operation

    def undo_all(self) -> Result:
        """Take back the whole sweep, also a finished one, keeping what others did since."""
        result = self._ledger.undo_all()
        self._reopen(result.operation)
        self.position = 0
        self._move_on()
        return result

    def summary(self) -> Summary:
        """Runs the checks again, so it takes as long as they do."""
        report = run_checks(self._store)
        silenced = self._still_silenced(report)
        after = figures_of(self._store, replace(report, findings=[*report.findings, *silenced]))
        outcomes = (self.outcome_of(finding) for card in self.cards for finding in card.findings)
        return Summary(
            self._ledger.before,
            after,
            Counter(filter(None, outcomes)),
            len(silenced),
            corrected=len({step.subject for step in self._ledger.steps if _corrects(step)}),
            confirmed=len(self._confirmed()),
        )

    def finish(self) -> None:
        self._ledger.finish()

    def _confirmed(self) -> set[str]:
        """The entries kept on a card, or confirmed in any other way while the sweep was open."""
        kept = {step.subject.path for step in self._ledger.steps if step.outcome == "kept"}
        confirmed = self._store.history.decisions.confirmed().items()
        paths = kept | {path for path, moment in confirmed if moment >= self._opened}
        return {path for path in paths if kind_of(path) == "entry"}

    def _open_of_rules(self, rules: set[str]) -> list[Finding]:
        cards = (card for card in self.cards if card.rule in rules)
        return [finding for card in cards for finding in self.open_findings(card)]

    def _still_silenced(self, report: Report) -> list[Finding]:
        """What was kept or snoozed is missing from the report, though nothing fixed it."""
        quiet = {each for each, outcome in self._outcomes.items() if outcome in ("kept", "snoozed")}
        quiet -= set(map(_identity, report.findings))
        found = run_checks(self._store, include_quiet=True).findings if quiet else []
        return [finding for finding in found if _identity(finding) in quiet]

    def _silence(
        self, outcome: str, findings: Sequence[Finding], verdict: Callable[[Subject], int]
    ) -> Result:
        result = act(self._store, outcome, findings, self._versions, lambda *_: {})
        with self._store.history.database.transaction():
            reviews = {each: verdict(subject_of(each, self._versions)) for each in result.done}
            return self._settle(outcome, findings, result, reviews)

    def _act(self, action: str, findings: Sequence[Finding], remedy: Remedy) -> Result:
        result = act(self._store, action, findings, self._versions, remedy)
        return self._settle(action, findings, result)

    def _settle(
        self,
        outcome: str,
        findings: Sequence[Finding],
        result: Result,
        reviews: dict[Finding, int] | None = None,
    ) -> Result:
        self._changed.update(each for each in findings if {*each.paths} & {*result.skipped})
        self._note(outcome, result.done, result.operation, reviews)
        self._follow(result.operation)
        self._move_on()
        return result

    def _note(
        self,
        outcome: str,
        findings: Iterable[Finding],
        operation: Operation | None = None,
        reviews: dict[Finding, int] | None = None,
    ) -> None:
        """Write a step to the ledger for each finding, or one for an operation with none."""
        cards = zip(self._numbers, self.cards, strict=True)
        numbers = {finding: number for number, card in cards for finding in card.findings}
        blank = Step(_NO_CARD, outcome, "", Subject(""), operation.id if operation else 0)
        steps = [
            blank._replace(
                card=numbers.get(finding, _NO_CARD),
                severity=finding.severity,
                subject=_identity(finding),
                review=reviews[finding] if reviews else 0,
            )
            for finding in findings
        ]
        self._ledger.add(steps or ([blank] if operation else []))
        self._read_ledger()

    def _read_ledger(self) -> None:
        self._outcomes = {step.subject: step.outcome for step in self._ledger.steps}

    def _follow(self, operation: Operation | None) -> None:
        """Accept the versions that the sweep wrote itself, unless someone else wrote in between."""
        for change in self._store.history.of_operation(operation.id) if operation else ():
            if change.after and change.before == self._versions.get(change.path):
                self._versions[change.path] = change.after

    def _reopen(self, undoing: Operation | None) -> None:
        """After an undo, check again for any stand-in that is open: it has no evidence or fix."""
        self._follow(undoing)
        self._read_ledger()
        reopened = (each for card in self.cards for each in self.open_findings(card))
        if paths := {path for f in reopened if f.message == _EARLIER for path in f.paths}:
            report = run_checks(self._store, only=paths)
            live = {_identity(finding): finding for finding in report.findings}
            self._versions.update({path: report.versions[path] for path in paths})
            self.cards = [
                card_of([live.get(_identity(each), each) for each in card.findings])
                for card in self.cards
            ]

    def _move_on(self) -> None:
        while self.card and not self.open_findings(self.card):
            self.position += 1

    def _dropped_out(self, position: int) -> bool:
        return all(self.outcome_of(each) == "gone" for each in self.cards[position].findings)


def _corrects(step: Step) -> bool:
    rule = RULES.get(step.subject.rule)
    return bool(rule and rule.disputes and step.operation) and step.outcome not in (
        "retype",
        "split",
    )


def _keeping(pair: Finding, side: Decision) -> Plan:
    if side == "keep_left":
        return partial(supersede, keep=pair.path, drop=pair.other)
    if pair.rule == SYNC_CONFLICT.name:
        return partial(prefer_copy, original=pair.path, copy=pair.other)
    return partial(supersede, keep=pair.other, drop=pair.path)


def _changing(paths: list[str], how: Decision, type: str) -> Plan:
    if how == "retype":
        return lambda draft: rename.retype(draft, paths, type, follow=False)
    return lambda draft: (archive.archive if how == "archive" else archive.prune)(draft, paths)


def _identity(finding: Finding) -> Subject:
    """What the ledger knows a finding by. A stand-in's key is a digest already."""
    mark = finding.key if finding.message == _EARLIER else digest(finding.key)
    return Subject(finding.path, finding.rule, finding.other, mark)


def _stand_in(step: Step) -> Finding:
    """Stands in for a finding that the checks no longer report."""
    path, rule, other, mark = step.subject
    return Finding(rule, cast(Severity, step.severity), path, _EARLIER, other=other, key=mark)
