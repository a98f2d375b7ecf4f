"""The card on show, and which part of it the next key is about."""

from memtend.sweep.findings import Finding
from memtend.sweep.runner import RULES
from memtend.sweep.sweep import Sweep


class OpenCard:
    """`row` is the finding of a group that is singled out. `side` is the chosen one of a pair."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.card = sweep.cards[sweep.position]
        self.row: int | None = None
        self.side = 0
        self.whole_kind = False

    @property
    def is_group(self) -> bool:
        return len(self.card.findings) > 1

    @property
    def is_pair(self) -> bool:
        return bool(self.shown.other)

    @property
    def keeps_by_default(self) -> bool:
        return self.card.rule in RULES and RULES[self.card.rule].only_asks

    @property
    def shown(self) -> Finding:
        """The one whose evidence and entry are in view."""
        if self.row is not None:
            return self.card.findings[self.row]
        return (self.sweep.open_findings(self.card) or self.card.findings)[0]

    @property
    def path(self) -> str:
        return self.shown.paths[self.side]

    @property
    def targets(self) -> list[Finding]:
        if self.whole_kind:
            return self.sweep.of_kind(self.card)
        waiting = self.sweep.open_findings(self.card)
        return waiting if self.row is None else [each for each in waiting if each == self.shown]

    def move(self, step: int) -> None:
        """Above a group's first row is the group as a whole."""
        self.whole_kind = False
        if self.is_group:
            row = min((-1 if self.row is None else self.row) + step, len(self.card.findings) - 1)
            self.row = row if row >= 0 else None
        elif self.is_pair:
            self.side = 1 - self.side

    def widen(self) -> None:
        self.whole_kind, self.row = not self.whole_kind, None

    def move_past_decided(self) -> None:
        self.whole_kind = False
        if self.row is not None and (waiting := self.sweep.open_findings(self.card)):
            rows = [self.card.findings.index(finding) for finding in waiting]
            self.row = next((row for row in rows if row >= self.row), rows[0])
