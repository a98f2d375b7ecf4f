"""Review: what agents did, what a week of it shows, and what to do about that."""

import asyncio
import time
from functools import partial
from typing import Any, Literal, get_args

from textual.app import App, ComposeResult
from textual.content import Content
from textual.widgets import Static

from memtend.audit.record import Record
from memtend.audit.trail import read_record, read_trail
from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.store.store import Store
from memtend.synthesis.procedures import export_skill, make_procedure
from memtend.synthesis.recommendations import (
    Recommendation,
    recommendations,
    set_state,
    state_restorer,
)
from memtend.synthesis.synthesis import synthesize, weeks
from memtend.synthesis.topics import ENOUGH_SESSIONS, State
from memtend.synthesis.week import Week
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.browser import Undo
from memtend_tui.screens.conversation import ConversationScreen
from memtend_tui.screens.evidence import EvidenceScreen
from memtend_tui.screens.review_rows import (
    Row,
    advice_text,
    queue_items,
    synthesis_items,
    trail_items,
    without_header,
)
from memtend_tui.screens.tabs import Tab
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import clickable, offer
from memtend_tui.widgets.reader import Reader

View = Literal["trail", "synthesis", "queue"]
VIEWS: tuple[View, ...] = get_args(View)
TITLES: dict[View, str] = {"trail": "Trail", "synthesis": "Synthesis", "queue": "Recommendations"}
_WORDS: dict[View, tuple[str, str]] = {
    "trail": (
        "No records in this week.",
        "Once `memtend setup` has connected your agent, each session that does real work leaves "
        "one: what happened, what was decided, and notes for other agents.",
    ),
    "synthesis": (
        "This week has no synthesis yet.",
        "A synthesis reads the week's records, sessions and commits, and finds what repeats "
        "and what memory lacks. It changes no memory.",
    ),
    "queue": (
        "Nothing is recommended.",
        f"When a synthesis finds the same correction, decision, routine or error in "
        f"{ENOUGH_SESSIONS} sessions, it is offered here, to become a standard procedure.",
    ),
}
_STATE_AFTER: dict[str, State] = {
    "accept_advice": "accepted",
    "finish_advice": "done",
    "dismiss_advice": "dismissed",
    "reopen_advice": "open",
}
_IN_QUEUE = (*_STATE_AFTER, "make_procedure", "export_skill", "undo_answer")


class ReviewBar(Static):
    ALLOW_SELECT = False
    DEFAULT_CSS = "ReviewBar { height: 1; padding: 0 1; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.auto_links = False

    def show(self, current: View, week: Week | None) -> None:
        parts = [self._key("next_view"), *(self._tab(view, view == current) for view in VIEWS)]
        if week:
            earlier, later = (self._key(id) for id in ("earlier_week", "later_week"))
            parts.append(Content.assemble("  ", earlier, f" {week.label} ", later))
        self.update(Content(" ").join(parts))

    def _tab(self, view: View, chosen: bool) -> Content:
        look = "bold reverse $primary" if chosen else "$text-muted"
        return clickable(Content.styled(f" {TITLES[view]} ", look), f"screen.show_{view}")

    def _key(self, id: str) -> Content:
        return clickable(Content.styled(key_for(self.app, id), "bold $accent"), f"screen.{id}")


def why_empty(app: App[Any], view: View) -> Content:
    headline, explanation = _WORDS[view]
    offers = [offer(app, "synthesize", "synthesizes this week.")] * (view != "trail")
    offers += [offer(app, "earlier_week", "goes to the week before.")] * (view != "queue")
    lead = Content.assemble((headline, "bold $foreground"), f"\n\n{explanation}\n")
    return Content("\n").join([lead, *offers])


class ReviewScreen(Tab[Row]):
    BINDINGS = bindings_for("review", "answers")
    OPENS = "open_row"
    TAB = "review"

    def __init__(self, store: Store, *, synthesizing: bool = False) -> None:
        super().__init__(store, Reader())
        self._bar = ReviewBar()
        self._view: View = "synthesis"
        self._weeks: dict[View, Week] = dict.fromkeys(("trail", "synthesis"), _this_week())
        self._previewed: Row | None = None
        self._followed: int | None = None
        self._from_top = False
        self._starts_synthesizing = synthesizing
        self._is_synthesizing = False

    def compose(self) -> ComposeResult:
        tabs, *rest = super().compose()
        yield from (tabs, self._bar, *rest)

    @job("Reading", holds_keys=True)
    async def on_mount(self) -> None:
        self.detail.border_subtitle = Content(f"{key_for(self.app, 'detail_down')} scrolls")
        if self._starts_synthesizing:
            self.action_synthesize()
        else:
            self._weeks["synthesis"] = max(await run(weeks, self.store), default=_this_week())
            self._switch("synthesis")

    def reload(self) -> None:
        if self._view != "trail":
            self._list()

    def preview(self, value: Row) -> None:
        if value == self._previewed:  # Or each write to memory would scroll it back to the top.
            return
        self._previewed = value
        self._describe(value)

    def allows(self, action: str) -> bool | None:
        row = self.items.current
        if action in ("earlier_week", "later_week"):
            return self._view in self._weeks
        if action == "open_row":
            return bool(row and (row.session if isinstance(row, Record) else row.evidence)) or None
        if action in _IN_QUEUE and not isinstance(row, Recommendation):
            return False
        if action in _STATE_AFTER and isinstance(row, Recommendation):
            return row.state != _STATE_AFTER[action] or None
        return True

    def why_not(self, id: str) -> str:
        if id not in _IN_QUEUE:
            return ""
        return (
            "it is so already" if self._view == "queue" and self.items.rows else "only for advice"
        )

    def action_show_trail(self) -> None:
        self._switch("trail")

    def action_show_synthesis(self) -> None:
        self._switch("synthesis")

    def action_show_queue(self) -> None:
        self._switch("queue")

    def action_next_view(self) -> None:
        self._switch(VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)])

    def action_earlier_week(self) -> None:
        self._weeks[self._view] = self._weeks[self._view].previous
        self._switch(self._view)

    def action_later_week(self) -> None:
        self._weeks[self._view] = min(self._weeks[self._view].shifted(1), _this_week())
        self._switch(self._view)

    def action_open_row(self) -> None:
        if isinstance(row := self.items.current, Record):
            self.app.push_screen(ConversationScreen(row.session))
        elif row:
            claim = self.items.rows[self.items.cursor].title
            self.app.push_screen(EvidenceScreen(self.store, claim, row.evidence))

    def action_synthesize(self) -> None:
        self._weeks["synthesis"] = week = self._weeks.get(self._view, _this_week())
        if not self._is_synthesizing:
            self._is_synthesizing = True
            self._switch("synthesis")
            self._synthesize(week)

    def action_accept_advice(self) -> None:
        self._decide("accepted")

    def action_finish_advice(self) -> None:
        self._decide("done")

    def action_dismiss_advice(self) -> None:
        self._decide("dismissed")

    def action_reopen_advice(self) -> None:
        self._decide("open")

    def action_make_procedure(self) -> None:
        if isinstance(advice := self.items.current, Recommendation):
            # It moves among the done ones, and may be wanted as a skill next.
            def follow() -> None:
                self._followed = advice.id

            self.write(partial(make_procedure, self.store, advice.id), follow)

    @job("Writing the skill", writes=True)
    async def action_export_skill(self) -> None:
        if not isinstance(advice := self.items.current, Recommendation):
            return
        if not advice.procedure:
            key = key_for(self.app, "make_procedure")
            self.say(f"A skill is made of a procedure. {key} makes one of a pattern.", "$warning")
            return
        skill = await run(export_skill, self.store, advice.procedure)
        self.say(f"✓ wrote {skill.relative_to(self.store.project)}")

    def _decide(self, state: State) -> None:
        if isinstance(advice := self.items.current, Recommendation):

            def mark() -> Undo:
                restore = state_restorer(self.store, advice.id)
                set_state(self.store, advice.id, state)
                return restore

            self.decide(f"mark #{advice.id} as {state}", mark)

    def _switch(self, view: View) -> None:
        self._view = view
        self._bar.show(view, self._weeks.get(view))
        self.listing.border_title, self.listing.border_subtitle = TITLES[view], ""
        if not self._is_synthesizing:
            self.say("")
        if view == "trail":
            self.show([], Content("Reading…"))
            self._read_trail(self._weeks[view])
        else:
            self._from_top = True
            self._list()

    @job("Reading", replaces=True, holds_keys=True)
    async def _list(self) -> None:
        """The next key waits, so that it acts on what the last one left."""
        view, position = self._view, None
        try:
            if view == "queue":
                advice = await run(recommendations, self.store)
                waiting = sum(each.state == "open" for each in advice)
                self.listing.border_subtitle = f"{waiting:,} open" if advice else ""
                items = queue_items(advice)
            else:
                items = await run(synthesis_items, self.store, self._weeks["synthesis"])
        except MemtendError as error:  # The rows of the view before must not stay.
            self.show([], Content.styled(plain(str(error)), "$error"))
            return
        if view != self._view:
            return
        ids = [None if each.heading else getattr(each.value, "id", None) for each in items]
        if self._from_top:
            position = 0
        elif self._followed and self._followed in ids:
            position = ids.index(self._followed)
        self._followed, self._from_top = None, False
        self.show(items, why_empty(self.app, view), position)

    @job(replaces=True)
    async def _describe(self, row: Row) -> None:
        if isinstance(row, Record):
            await asyncio.sleep(DEBOUNCE_SECONDS)
            title = row.reference
            try:
                text = without_header(await run(read_record, self.store, title))
            except MemtendError as error:
                text = str(error)
        elif isinstance(row, Recommendation):
            title, text = f"#{row.id} · {row.state}", advice_text(row)
        else:
            title, text = row.title, row.text
        self.detail.border_title = Content(plain(title))
        self.detail.show(text)

    @job("Reading the trail", replaces=True)
    async def _read_trail(self, week: Week) -> None:
        trail = await run(read_trail, self.store, week.start, week.end)
        if self._view == "trail":
            self.listing.border_subtitle = counted(len(trail.records), "record")
            self.show(trail_items(trail), why_empty(self.app, "trail"), position=0)

    @job()
    async def _synthesize(self, week: Week) -> None:
        self.say(f"Synthesizing {week.label}…", "$text-muted")
        try:
            found = await run(synthesize, self.store, week)
        except (MemtendError, OSError):
            self.say("")
            raise
        finally:
            self._is_synthesizing = False
        tally = f"{counted(len(found.patterns), 'pattern')}, {counted(len(found.gaps), 'gap')}"
        self.say(f"✓ {week.label}: {tally}")
        self.reload()


def _this_week() -> Week:
    return Week.of(time.time())
