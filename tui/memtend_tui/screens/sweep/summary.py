"""The sweep's progress line, and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.sweep.ledger import Figures, Summary
from memtend.sweep.overflow import TARGET
from memtend_tui.actions import bindings_for
from memtend_tui.screens.sweep.card import outcome_label
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import index_meter, offer

_GAP = "  "
_DOTS = {
    "": ("○", "$text-muted"),
    "skipped": ("○", "$warning"),
    "changed": ("○", "$warning"),
}


class Progress(NamedTuple):
    """`outcomes` has one for each card. `fraction` is how full the index is, if any."""

    position: int = 0
    outcomes: tuple[str, ...] = ()
    fraction: float | None = None


class SweepBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "SweepBar { height: 1; padding: 0 1; color: $text-muted; text-wrap: nowrap; }"

    def __init__(self, label: str) -> None:
        super().__init__()
        self._label = Content.styled(f"{plain(label)}{_GAP}" if label else "", "$secondary")
        self._place = self._dots = self._meter = Content()

    def show(self, progress: Progress) -> None:
        position, outcomes, index = progress
        self._meter = Content() if index is None else index_meter(index)
        if (index or 0) >= TARGET:
            self._meter += Content(_GAP) + offer(self.app, "sweep_fit", "fit it")
        if outcomes:
            dots = [_DOTS.get(outcome, ("●", "$success")) for outcome in outcomes]
            place = "done"
            if position < len(outcomes):
                place, dots[position] = f"{position + 1} of {len(outcomes)}", ("◆", "$accent")
            self._place = Content.styled(place, "$foreground")
            self._dots = Content.assemble(*dots)
        self.refresh()

    def render(self) -> Content:
        room = max(self.size.width - self._meter.cell_length, 0)
        left = Content.assemble(("sweep", "bold $primary"), _GAP, self._label, self._place, _GAP)
        if left.cell_length + self._dots.cell_length < room:
            left += self._dots
        return left.truncate(room, pad=True) + self._meter


class Ending(VerticalScroll):
    BINDINGS = bindings_for("ending")
    DEFAULT_CSS = """
    Ending {
        align: center middle;
        Static { width: 66; max-width: 100%; padding: 0 1; }
    }
    """

    @dataclass
    class Finished(Message):
        was_left: bool = False
        to_synthesis: bool = False

    def __init__(self, *, one_of_several: bool) -> None:
        super().__init__(classes="pane")
        self._one_of_several = one_of_several
        self._text = Static()
        self._can_undo = self._can_finish = False

    def compose(self) -> ComposeResult:
        yield self._text

    def wait(self, text: str) -> None:
        self._can_undo = self._can_finish = False
        self._say([Content.styled(plain(text), "$text-muted")])

    def show_clean(self, entries: int, suspects: int, skipped: Sequence[str]) -> None:
        self._can_finish = True
        checked = f"{counted(entries, 'entry', 'entries')} checked, and nothing needs a decision."
        headline = Content.assemble(("✓ All tidy.\n", "bold $success"), checked)
        onward = self._next_step() if self._one_of_several else Content()
        self._say([headline, self._to_verify(suspects), onward, _not_checked(skipped)])

    def show_summary(self, summary: Summary, suspects: int, skipped: Sequence[str]) -> None:
        self._can_undo = self._can_finish = True
        done = sorted(summary.outcomes.items(), key=lambda item: -item[1])
        tally = " · ".join(f"{count:,} {outcome_label(outcome)}" for outcome, count in done)
        headline = "✓ This store is done.\n" if self._one_of_several else "✓ Sweep done.\n"
        next_steps = [
            Content(_remainder(summary)),
            self._to_verify(suspects),
            *self._offers(summary),
        ]
        self._say(
            [
                Content.assemble((headline, "bold $success"), tally),
                _for_the_agent(summary),
                _table(summary.before, summary.after),
                Content("\n").join(filter(None, next_steps)),
                _not_checked(skipped),
            ]
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "finish":
            return self._can_finish
        if action == "to_synthesis":
            return self._can_undo and not self._one_of_several
        if action == "scroll_left":  # Its key goes back a card.
            return False
        return action != "undo_sweep" or self._can_undo

    def action_finish(self) -> None:
        self.post_message(self.Finished())

    def action_to_synthesis(self) -> None:
        self.post_message(self.Finished(to_synthesis=True))

    async def action_undo_sweep(self) -> None:
        await self.run_action("screen.undo_whole")

    def _offers(self, summary: Summary) -> list[Content]:
        """What is worth doing next."""
        if summary.after.fraction < TARGET:
            return [self._next_step()]
        fit = offer(self.app, "sweep_fit", "fits the index, which is still too full.")
        return [fit, self._next_step()]

    def _to_verify(self, suspects: int) -> Content:
        entries = counted(suspects, "entry", "entries")
        text = f"has your agent verify: {entries} may be out of date."
        return offer(self.app, "verify", text) if suspects else Content()

    def _next_step(self) -> Content:
        if self._one_of_several:
            return offer(self.app, "finish", "goes on to the next store.")
        return offer(
            self.app, "to_synthesis", "synthesizes this week: what repeats, what is missing."
        )

    def _say(self, paragraphs: Sequence[Content]) -> None:
        self._text.update(Content("\n\n").join(filter(None, paragraphs)))
        self.refresh_bindings()


def _for_the_agent(summary: Summary) -> Content:
    changes = [Content(f"  {phrase}") for phrase in summary.for_the_agent()]
    return Content("\n").join(
        [Content.styled("For the agent", "bold"), *changes] if changes else []
    )


def _table(before: Figures, after: Figures) -> Content:
    rows = [
        ("entries", before.entries, after.entries, ","),
        ("index", before.fraction, after.fraction, ".0%"),
        ("not loaded", before.cut, after.cut, ","),
        ("errors", before.errors, after.errors, ","),
        ("warnings", before.warnings, after.warnings, ","),
        ("hints", before.hints, after.hints, ","),
    ]
    lines = [Content.styled(f"{'before':>20}{'after':>10}", "$text-muted")]
    for label, old, new, form in rows:
        if old or new:
            style = "bold $success" if new < old and label != "entries" else "bold"
            lines.append(
                Content.assemble(f"{label:<12}{old:>8{form}}   →", (f"{new:>6{form}}", style))
            )
    return Content("\n").join(lines)


def _remainder(summary: Summary) -> str:
    after, silenced = summary.after, summary.silenced
    lines = [f"Kept or snoozed, not fixed: {counted(silenced, 'finding')}."] if silenced else []
    if left := after.errors + after.warnings + after.hints - silenced:
        lines.append(f"Left for another sweep: {counted(left, 'finding')}.")
    else:
        lines.append(f"Nothing {'else ' * bool(silenced)}is left. See you in a week.")
    return "\n".join(lines)


def _not_checked(skipped: Sequence[str]) -> Content:
    return Content.styled("\n".join(map(plain, skipped)), "$warning")
