"""Which sessions are listed, and the questions that narrow them down."""

from collections import Counter
from pathlib import PurePath
from typing import Any, NamedTuple

from textual.app import App

from memtend.base.characters import counted
from memtend.base.clock import parse_moment
from memtend.sessions.archive import Sessions
from memtend.sessions.records import SessionInfo
from memtend_tui.screens.dialogs import Ask, Choose
from memtend_tui.widgets.items import Item

_MOST_HITS = 50
_FILES_NAMED = 8
_DATES = "a date such as 2026-01-31, or an age such as 2w"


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
                for project, count in count_by_project().most_common()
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
