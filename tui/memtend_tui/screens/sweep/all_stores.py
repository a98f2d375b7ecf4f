"""One sweep over every store, with no more cards than a sweep of one."""

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.machine.places import Place, open_place
from memtend.sweep.cards import MAX_CARDS
from memtend.sweep.runner import check_everywhere
from memtend.sweep.schedule import sweeping_order
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.screens.store_picker import known_stores, learn_other_rules
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.screens.sweep.screen import CheckedStore, SweepScreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar


class AllStoresSweep(Subscreen[None]):
    """Shows between two stores, and at the end."""

    BINDINGS = bindings_for("all_stores")
    DEFAULT_CSS = """
    AllStoresSweep > .pane { align: center middle; }
    AllStoresSweep #progress { width: 66; max-width: 100%; padding: 0 1; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._text = Static(id="progress")
        self._lines: list[Content] = []
        self._tidy = 0
        self._cards_left = MAX_CARDS

    def compose(self) -> ComposeResult:
        with Container(classes="pane") as pane:
            pane.border_title = "Sweep of every store"
            yield self._text
        yield KeyBar()

    def on_mount(self) -> None:
        self._sweep_each()

    def action_leave_tour(self) -> None:
        self.dismiss()

    @job("Checking")
    async def _sweep_each(self) -> None:
        self._say(Content.styled("Looking for stores…", "$text-muted"))
        await run(learn_other_rules, self.app)
        waiting = sweeping_order(await run(known_stores, self.app))
        while waiting and self._cards_left > 0:
            place = waiting.pop(0)
            self._say(Content.styled(f"Checking {plain(place.label)}…", "$text-muted"))
            if not await self._sweep(place):
                self.dismiss()
                return
        if self._tidy:
            self._lines.append(Content(f"{counted(self._tidy, 'store')} needed no decision."))
        if waiting:
            rest = counted(len(waiting), "more store")
            self._lines.append(Content(f"That is {MAX_CARDS} cards. {rest} can wait."))
        self._say(Content.styled("✓ Sweep done.", "bold $success"))

    async def _sweep(self, place: Place) -> bool:
        """False if the person left in the middle."""
        checked = await run(lambda: list(check_everywhere([place], self._pass_over)))
        for _, report in checked:
            if not report.findings:
                self._tidy += 1
                continue
            with await run(open_place, place) as store:
                screen = SweepScreen(store, CheckedStore(place.label, report, self._cards_left))
                await self.app.push_screen_wait(screen)
            if screen.was_left:
                return False
            self._cards_left -= screen.card_count
            cards = counted(screen.card_count, "card")
            self._lines.append(Content.assemble(plain(place.label), (f"  {cards}", "$text-muted")))
        return True

    def _pass_over(self, place: Place, cause: str) -> None:
        self._lines.append(Content.styled(plain(f"Passed over {place.label}: {cause}"), "$warning"))

    def _say(self, headline: Content) -> None:
        self._text.update(Content("\n").join([headline, Content(), *self._lines]))
