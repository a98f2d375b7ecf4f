"""Past sessions: list, search, filter, import and forget."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from textual import on
from textual.app import App
from textual.content import Content

from memtend.base.characters import counted
from memtend.base.clock import parse_moment
from memtend.base.errors import MemtendError
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import ImportReport, SessionInfo
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.screens.conversation import ConversationScreen, SessionPreview
from memtend_tui.screens.tabs import Tab
from memtend_tui.untrusted import plain
from memtend_tui.watcher import Progressed
from memtend_tui.widgets.bars import CELLS, meter, offer
from memtend_tui.widgets.dialogs import Ask, Choose, Confirm
from memtend_tui.widgets.lists import Item

_MOST_HITS = 50
_FILES_NAMED = 8
_DATES = "a date such as 2026-01-31, or an age such as 2w"
_ABOUT_IMPORT = (
    "This copies the transcripts of Claude Code, Codex and Gemini, for all projects, into a "
    "folder that only you can read. The copies are exact: any secret that was pasted into a "
    "session is in them, though it is never shown."
)


class Filters(NamedTuple):
    """All as they were typed. An empty one lets everything through."""

    project: str = ""
    since: str = ""
    until: str = ""
    file: str = ""

    def __str__(self) -> str:
        narrowed = zip(("since", "before", "wrote"), self[1:], strict=True)
        labels = [f"{word} {value}" for word, value in narrowed if value]
        return " · ".join([PurePath(self.project).name or "all projects", *labels])


class Found(NamedTuple):
    """`moment` is the record that matched the search."""

    info: SessionInfo
    moment: str = ""


def find(query: str, filters: Filters) -> list[Item[Found]]:
    if not Sessions.exists():
        return []
    limits: dict[str, Any] = {
        "project": filters.project or None,
        "since": parse_moment(filters.since) if filters.since else None,
        "until": parse_moment(filters.until) if filters.until else None,
        "file": filters.file or None,
    }
    with Sessions.open() as sessions:
        if not query.strip():
            return [_item(Found(info), filters) for info in sessions.list(**limits)]
        hits = sessions.search(query, _MOST_HITS, **limits)
        return [
            _item(Found(info, hit.uuid), filters, hit.snippet)
            for hit in hits
            if (info := sessions.register.get(hit.session))
        ]


def session_tag(info: SessionInfo) -> str:
    return f"↳ {info.agent or 'subagent'}" if info.parent else info.kind


def count_by_project() -> Counter[str]:
    if not Sessions.exists():
        return Counter()
    with Sessions.open() as sessions:
        return Counter(info.project for info in sessions.list())


async def ask_filters(app: App[Any], filters: Filters) -> Filters:
    """Raises MemtendError for a date that is none."""
    menu = [("p", "project"), ("s", "since"), ("b", "before"), ("f", "file"), ("c", "clear")]
    match await app.push_screen_wait(Choose("Filter sessions", menu)):
        case "p":
            projects = [
                (project, f"{PurePath(project).name}  ({count:,})")
                for project, count in (await run(count_by_project)).most_common()
                if project
            ]
            chosen = await app.push_screen_wait(Choose("Project", [("*", "all"), *projects]))
            return filters._replace(project="" if chosen == "*" else chosen or filters.project)
        case "s":
            return filters._replace(since=await _ask_date(app, "Since", filters.since))
        case "b":
            return filters._replace(until=await _ask_date(app, "Before", filters.until))
        case "f":
            file = await app.push_screen_wait(Ask("Sessions that wrote this file", filters.file))
            return filters._replace(file=filters.file if file is None else file)
        case "c":
            return Filters(filters.project)
    return filters


async def _ask_date(app: App[Any], word: str, before: str) -> str:
    if answer := await app.push_screen_wait(Ask(f"{word}: {_DATES}", before)):
        parse_moment(answer)
    return before if answer is None else answer


def _item(found: Found, filters: Filters, snippet: str = "") -> Item[Found]:
    info = found.info
    names = [file.replace("\\", "/").rpartition("/")[2] for file in info.files[:_FILES_NAMED]]
    files = (
        f"{counted(len(info.files), 'file')}: {', '.join(names)}" if names[1:] else "".join(names)
    )
    project = "" if filters.project else info.project.replace("\\", "/").rpartition("/")[2]
    tag = " · ".join(filter(None, [project, "" if snippet else session_tag(info)]))
    return Item(found, info.title, tag, snippet or files, info.ended)


class SessionsScreen(Tab[Found]):
    BINDINGS = bindings_for("sessions")
    OPENS = "read_session"
    TAB = "sessions"
    SOUGHT = "words that were said"

    def __init__(self, store: Store) -> None:
        self._session_preview = SessionPreview()
        super().__init__(store, self._session_preview)
        self._filters = Filters(str(store.project))
        self._importing = self._searching = self._read_when_found = False

    def on_mount(self) -> None:
        self.search()

    def preview(self, value: Found) -> None:
        self._session_preview.look_at(value.info.session, value.moment, self.items.lit)

    def allows(self, action: str) -> bool | None:
        return action not in ("read_session", "forget_session") or bool(self.items.rows) or None

    def action_read_session(self) -> None:
        if found := self.items.current:
            self.app.push_screen(
                ConversationScreen(found.info.session, found.moment, self.items.lit)
            )

    def action_all_projects(self) -> None:
        project = "" if self._filters.project else str(self.store.project)
        self._filters = self._filters._replace(project=project)
        self.search()

    @job()
    async def action_filter_sessions(self) -> None:
        self._filters = await ask_filters(self.app, self._filters)
        self.search()

    @job("Importing")
    async def action_import_sessions(self) -> None:
        question = Confirm("Import your transcripts?", _ABOUT_IMPORT)
        if not self._importing and await self.app.push_screen_wait(question):
            await self._import()

    @job()
    async def action_forget_session(self) -> None:
        if found := self.items.current:
            question = Confirm(
                f"Forget “{plain(found.info.title)}” for good?",
                "This erases the session and its subagents, and it is not imported again. "
                "It cannot be undone.",
            )
            if await self.app.push_screen_wait(question):
                self._forget(found.info.session)

    def search(self) -> None:
        self._searching = True
        self._find(self.typed.value)

    def narrowed(self, items: Sequence[Item[Found]], query: str) -> Sequence[Item[Found]]:
        """They are the archive's answer to the query already."""
        return items

    async def open_found(self) -> None:
        self._read_when_found = self._searching
        if not self._searching:
            self.action_read_session()

    @on(Progressed)
    def _show_progress(self, message: Progressed) -> None:
        message.stop()
        if self._importing:
            bar = meter(message.done / max(message.total, 1), CELLS, "$accent")
            self.show_news(bar + f" importing {message.done:,} of {message.total:,}")

    @job("Searching", replaces=True)
    async def _find(self, query: str) -> None:
        await asyncio.sleep(DEBOUNCE_SECONDS if query else 0)
        try:
            items = await run(find, query, self._filters)
            kept = len(items) or (await run(count_by_project)).total()
        except MemtendError as error:
            self.show([], Content.styled(plain(str(error)), "$error"))
            return
        self.listing.border_title = Content(plain(f"Sessions · {self._filters}"))
        self.listing.border_subtitle = counted(len(items), "session") if items else ""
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
        def work() -> ImportReport:
            with Sessions.open() as sessions:
                return sessions.import_files(progress=report_progress)

        def report_progress(done: int, total: int) -> None:
            self.post_message(Progressed(done, total))

        self._importing = True
        self.say("Looking for transcripts…", "$text-muted")
        try:
            report = await run(work)
        finally:
            self._importing = False
        self.say(_outcome(report), "$warning" if report.problems else "$success")
        self.search()

    @job("Erasing", writes=True)
    async def _forget(self, session: str) -> None:
        def work() -> list[str]:
            with Sessions.open() as sessions:
                return sessions.forget(session)

        copies = await run(work)
        remains = f" Copies remain: {'; '.join(copies)}" if copies else ""
        self.say(f"✓ Forgot the session.{remains}", "$warning" if copies else "$success")
        self.search()


def _outcome(report: ImportReport) -> str:
    if not (report.sessions or report.unchanged or report.skipped or report.problems):
        return "No transcripts in the usual places. `memtend sessions import PATH` takes others."
    news = (
        f"✓ {counted(len(report.sessions), 'session')} new or grown, {report.unchanged:,} unchanged"
    )
    left_out = f", {counted(report.skipped.total(), 'file')} left out" if report.skipped else ""
    return " ".join([f"{news}{left_out}.", *report.problems[:1]])
