"""Past sessions: list, search, filter, import and forget."""

import asyncio
from functools import partial

from textual import on, work
from textual.content import Content
from textual.widgets import Input

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.sessions.archive import Sessions
from memtend.sessions.records import ImportReport
from memtend.store.store import Store
from memtend_tui.actions import bindings_for, ids_in
from memtend_tui.background import DEBOUNCE_SECONDS, in_background
from memtend_tui.bars.keys import offer
from memtend_tui.following import Progressed
from memtend_tui.screens.browser import Browser
from memtend_tui.screens.dialogs import Confirm
from memtend_tui.sessions.conversation import ConversationScreen
from memtend_tui.sessions.filters import Filters, Found, ask_filters, count_by_project, find
from memtend_tui.sessions.preview import SessionPreview
from memtend_tui.showing import plain
from memtend_tui.widgets.jump_input import JumpInput
from memtend_tui.widgets.meter import CELLS, meter

_OWN_ACTIONS = ids_in("sessions", "browser", "list", "screen")
_ABOUT_IMPORT = (
    "This copies the transcripts of Claude Code, Codex and Gemini, for all projects, into a "
    "folder that only you can read. The copies are exact: any secret that was pasted into a "
    "session is in them, though it is never shown."
)


class SessionsScreen(Browser[Found]):
    BINDINGS = bindings_for("sessions")
    OPENS = "read_session"

    def __init__(self, store: Store) -> None:
        self._session_preview = SessionPreview()
        super().__init__(store, self._session_preview)
        self._filters = Filters(str(store.project))
        self._query = JumpInput("words that were said")
        self._query.display = False
        self._importing = self._searching = self._read_when_found = False

    def on_mount(self) -> None:
        self.listing.mount(self._query, before=0)
        self._list()

    def preview(self, value: Found) -> None:
        self._session_preview.look_at(value.info.session, value.moment, self.items.lit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.focused is self._query:
            return action not in _OWN_ACTIONS
        return action not in ("read_session", "forget_session") or bool(self.items.rows) or None

    def action_read_session(self) -> None:
        if found := self.items.current:
            self.app.push_screen(
                ConversationScreen(found.info.session, found.moment, self.items.lit)
            )

    def action_search_sessions(self) -> None:
        self.say("")
        self._query.display = True
        self.set_focus(self._query)

    def action_all_projects(self) -> None:
        project = "" if self._filters.project else str(self.store.project)
        self._filters = self._filters._replace(project=project)
        self._list()

    @work
    async def action_filter_sessions(self) -> None:
        try:
            self._filters = await ask_filters(self.app, self._filters)
        except MemtendError as error:
            self.say(str(error), "$error")
        else:
            self.say("")
            self._list()

    @work
    async def action_import_sessions(self) -> None:
        question = Confirm("Import your transcripts?", _ABOUT_IMPORT)
        if not self._importing and await self.app.push_screen_wait(question):
            await self._import()

    @work
    async def action_forget_session(self) -> None:
        if found := self.items.current:
            question = Confirm(
                f"Forget “{plain(found.info.title)}” for good?",
                "This erases the session and its subagents, and it is not imported again. "
                "It cannot be undone.",
            )
            if await self.app.push_screen_wait(question):
                await self._forget(found.info.session)

    def action_close(self) -> None:
        if self._query.display:
            self._drop_search()
        else:
            self.dismiss()

    @on(Input.Changed)
    def _list(self) -> None:
        self._searching = True
        self._find(self._query.value)

    @on(JumpInput.Stepped)
    def _step(self, message: JumpInput.Stepped) -> None:
        self.items.move_by(message.rows)

    @on(JumpInput.Accepted)
    def _accept_search(self) -> None:
        self.set_focus(None)
        self._read_when_found = self._searching
        if not self._searching:
            self.action_read_session()

    @on(JumpInput.Cancelled)
    def _drop_search(self) -> None:
        self.set_focus(None)
        self._query.display = False
        self._query.value = ""

    @on(Progressed)
    def _show_progress(self, message: Progressed) -> None:
        message.stop()
        if self._importing:
            bar = meter(message.done / max(message.total, 1), CELLS, "$accent")
            self.show_news(bar + f" importing {message.done:,} of {message.total:,}")

    @work(exclusive=True, group="find")
    async def _find(self, query: str) -> None:
        await asyncio.sleep(DEBOUNCE_SECONDS if query else 0)
        try:
            items = await in_background(partial(find, query, self._filters))
            kept = len(items) or (await in_background(count_by_project)).total()
        except MemtendError as error:
            self.show([], Content.styled(plain(str(error)), "$error"))
            return
        self.listing.border_title = Content(plain(f"Sessions · {self._filters}"))
        self.listing.border_subtitle = counted(len(items), "session") if items else ""
        self.items.lit = query
        self.show(items, self._why_none(kept), position=0)
        if self._read_when_found:
            self.action_read_session()
        self._searching = self._read_when_found = False

    def _why_none(self, kept: int) -> Content:
        if not kept:
            return Content.assemble(
                ("No sessions are kept yet.\n\n", "bold $foreground"),
                "Clients delete their transcripts, Claude Code after 30 days. memtend can keep "
                "them, to search, to read and to propose memories from.\n\n",
                offer(self.app, "import_sessions", "imports the ones on this machine."),
            )
        offers = [offer(self.app, "filter_sessions", "changes the filter.")]
        if self._filters.project:
            offers.insert(0, offer(self.app, "all_projects", "looks in all projects."))
        lead = f"Nothing matches here. The archive holds {counted(kept, 'session')}.\n"
        return Content("\n").join([Content(lead), *offers])

    async def _import(self) -> None:
        def run() -> ImportReport:
            with Sessions.open() as sessions:
                return sessions.import_files(progress=report_progress)

        def report_progress(done: int, total: int) -> None:
            self.post_message(Progressed(done, total))

        self._importing = True
        self.say("Looking for transcripts…", "$text-muted")
        try:
            report = await in_background(run)
        except MemtendError as error:
            self.say(str(error), "$error")
        else:
            self.say(_outcome(report), "$warning" if report.problems else "$success")
        self._importing = False
        self._list()

    async def _forget(self, session: str) -> None:
        def run() -> list[str]:
            with Sessions.open() as sessions:
                return sessions.forget(session)

        self.say("Erasing…", "$text-muted")
        try:
            copies = await in_background(run)
        except MemtendError as error:
            self.say(str(error), "$error")
        else:
            remains = f" Copies remain: {'; '.join(copies)}" if copies else ""
            self.say(f"✓ Forgot the session.{remains}", "$warning" if copies else "$success")
        self._list()


def _outcome(report: ImportReport) -> str:
    if not (report.sessions or report.unchanged or report.skipped or report.problems):
        return "No transcripts in the usual places. `memtend sessions import PATH` takes others."
    news = (
        f"✓ {counted(len(report.sessions), 'session')} new or grown, {report.unchanged:,} unchanged"
    )
    left_out = f", {counted(report.skipped.total(), 'file')} left out" if report.skipped else ""
    return " ".join([f"{news}{left_out}.", *report.problems[:1]])
