"""Links to memory files, and mentions of them, that lead nowhere."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import counted
from memtend.folder.entry import TYPES
from memtend.folder.index_edit import remove_entries
from memtend.folder.index_outline import Outline
from memtend.folder.layout import kind_of, stem_of
from memtend.folder.link_syntax import Link, find_links
from memtend.folder.links import Resolver, retarget
from memtend.folder.owners import SERENA
from memtend.store.draft import Draft
from memtend.sweep.findings import (
    Finding,
    Fix,
    Rule,
    Severity,
    line_at,
    quote,
    quote_lines,
    restore_fix,
)
from memtend.sweep.survey import Departure, Survey, departures
from memtend.text.dates import day_in
from memtend.text.markdown import Edit

BROKEN = Rule(
    "broken-link",
    "warning",
    "A link leads nowhere",
    "An index or entry names a memory file that was deleted, archived, renamed or never written.",
    disputes=True,
)
RULES = (BROKEN,)
AFTER_WRITE = True

TYPED_NAME = rf"(?:{'|'.join(TYPES)})[-_]"
_EXAMPLE = r"(?i)[*{<$]|yyyy|(?:^|[-_])(?:x+|foo|bar|name|topic|slug|file|filename)\.md$"
# Serena writes this one itself, with made-up links as examples.
_SERENAS_MANUAL = "memory_maintenance.md"
# An index line with this much beside its link states a fact, rather than pointing to one.
_SHORTEST_FACT = 60
_NAMED_IN_MESSAGE = 3

_Remedy = Literal["follow", "restore", "drop", "unlink", ""]


class _Break(NamedTuple):
    """`line` is the index's own line for the file, if it has one."""

    path: str
    gone: Departure | None
    line: str
    remedy: _Remedy


def check(survey: Survey) -> Iterator[Finding]:
    dangling = list(_dangling(survey))
    gone = departures(survey) if dangling else {}
    past = Resolver((path, departure.name) for path, departure in gone.items())
    by_name = {index for index in survey.indexes if _lists_by_name(survey, index)}
    reported = set()
    alike: defaultdict[tuple[str, _Remedy], list[_Break]] = defaultdict(list)
    for source, link, line in dangling:
        known = past.resolve(link, source)
        if link.from_top:
            if known or _is_missing_in_serena(survey, source, link.target):
                departure = gone.get(link.target)
                broken = _Break(link.target, departure, "", _remedy(link, departure, ""))
                found = _finding(source, [broken], _line_naming(survey, source, link))
                # Without an index, these links are how the agent finds its way.
                yield replace(found, severity="warning")
            continue
        path = known or posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
        is_listed = bool(line) and (link.kind == "markdown" or source in by_name)
        is_broken = bool(known) or _is_meant_for_memory(survey, link, path, is_listed)
        if is_broken and (source, path) not in reported and not _exists(survey, link, path):
            reported.add((source, path))
            shown = path if known or line else link.target
            broken = _Break(shown, gone.get(path), line, _remedy(link, gone.get(path), line))
            if kind_of(source) == "index" and broken.remedy != "follow":
                alike[source, broken.remedy].append(broken)
            else:
                found = _finding(source, [broken], _line_naming(survey, source, link))
                # A name in prose that was never a file here may be one somewhere else.
                is_proven = known or link.kind != "mention"
                yield found if is_proven else replace(found, route="verify")
    for (index, _), breaks in alike.items():
        yield _finding(index, breaks)


def _dangling(survey: Survey) -> Iterator[tuple[str, Link, str]]:
    """(file, link, the line if it is an index's line for that link)."""
    for index in survey.indexes:
        outline = survey.outline(index)
        for number, block in enumerate(outline.blocks):
            own = {pointer.link for pointer in block.pointers}
            for link, path in block.links:
                if not path:
                    end = outline.end_with_details(number) if link in own else block.start
                    yield index, link, outline.text[block.start : end]
    judged = {entry.path for entry in survey.entries}
    for source, link in survey.store.catalog.written_links():
        if source in judged and not survey.resolver.resolve(link, source):
            yield source, link, ""


def _is_meant_for_memory(survey: Survey, link: Link, path: str, is_listed: bool) -> bool:
    """Whether a link to a file that never existed was meant to lead to an entry.

    A wikilink does not count, since the agent is taught that it may come before its entry.
    """
    folder, name = posixpath.split(path)
    if link.kind == "wiki" or not name.lower().endswith(".md") or re.search(_EXAMPLE, name):
        return False
    if path.startswith(("../", "/", "~", ".")) or ":" in path or name[:-3].isupper():
        return False
    if link.kind == "markdown" and is_listed:
        return not folder or not _in_project(survey, folder)
    if folder and not survey.store.history.heads.any_under(folder):
        return False
    return link.kind == "markdown" or is_listed or bool(re.match(TYPED_NAME, name))


def _is_missing_in_serena(survey: Survey, source: str, path: str) -> bool:
    if survey.owner != SERENA or source == _SERENAS_MANUAL or re.search(_EXAMPLE, path):
        return False
    root = Path.home() / ".serena/memories" if path.startswith("global/") else survey.store.root
    # Global memories may be on a colleague's machine only.
    return os.path.isdir(root) and not os.path.lexists(root / path)


def _lists_by_name(survey: Survey, index: str) -> bool:
    """Whether bare file names are how this index lists its entries."""
    pointers = (pointer for block in survey.outline(index).blocks for pointer in block.pointers)
    return any(pointer.path and pointer.link.kind == "mention" for pointer in pointers)


def _exists(survey: Survey, link: Link, path: str) -> bool:
    in_project = link.kind != "wiki" and _in_project(survey, link.target)
    return in_project or os.path.lexists(survey.store.root / path)


def _in_project(survey: Survey, path: str) -> bool:
    return os.path.lexists((survey.repository or survey.store.project) / path)


def _remedy(link: Link, gone: Departure | None, line: str) -> _Remedy:
    if gone and gone.fate == "renamed":
        return "follow"
    if gone and not gone.by_you:
        return "restore"
    if not line:
        return ""
    # With no file in history either, the line is all that is left of what was learnt.
    is_last_trace = not gone and len(line) - (link.end - link.start) >= _SHORTEST_FACT
    return "unlink" if is_last_trace and not day_in(link.target) else "drop"


def _line_naming(survey: Survey, source: str, link: Link) -> str:
    text = survey.text(source)
    return next((line_at(text, x.start) for x in find_links(text) if x.target == link.target), "")


def _finding(source: str, breaks: list[_Break], line: str = "") -> Finding:
    """Several breaks are of one index, and have one remedy."""
    path, gone, _, remedy = breaks[0]
    in_index = kind_of(source) == "index"
    severity: Severity = "warning" if in_index or remedy in ("follow", "restore") else "hint"
    if len(breaks) == 1:
        message = f"It names {quote(path)}, which {_fate(gone)}."
    else:
        names = ", ".join(quote(each.path) for each in breaks[:_NAMED_IN_MESSAGE])
        more = ", …" * (len(breaks) > _NAMED_IN_MESSAGE)
        fate = "someone else deleted" if remedy == "restore" else "are not in the folder"
        message = f"It names {counted(len(breaks), 'file')} that {fate}: {names}{more}"
        message += "" if more else "."
    key = " ".join(sorted(f"{each.path} {each.gone.fate if each.gone else ''}" for each in breaks))
    weight = 0.4 + 0.2 * in_index + 0.1 * bool(gone)
    evidence, fix = quote_lines(each.line or line for each in breaks), _fix(source, breaks)
    return BROKEN.finding(source, message, evidence, fix, severity=severity, key=key, weight=weight)


def _fate(gone: Departure | None) -> str:
    if not gone:
        return "is not in the folder or its history"
    if gone.fate == "renamed":
        return f"is now {gone.now}"
    return f"was {gone.fate}" if gone.by_you else "was deleted, though not by you"


def _fix(source: str, breaks: list[_Break]) -> Fix | None:
    path, gone, _, remedy = breaks[0]
    plural = "s" * (len(breaks) > 1)
    names = {each.path: each.gone.name if each.gone else "" for each in breaks}
    if gone and remedy == "follow":
        plan = partial(_follow, source=source, path=path, gone=gone)
        return Fix(
            f"Point to {gone.now}",
            plan,
            gone.by_you,
            "index" if kind_of(source) == "index" else "edit",
        )
    if remedy == "restore":
        paths = [each.gone.now or each.path for each in breaks if each.gone]
        return restore_fix(paths, "Restore them all" if plural else f"Restore {paths[0]}")
    if remedy == "drop":
        return Fix(
            f"Drop the line{plural}", partial(_drop, index=source, names=names), action="index"
        )
    if remedy == "unlink":
        label = f"Drop the link{plural} and keep the words"
        return Fix(label, partial(_unlink, index=source, names=names), action="index")
    return None


def _resolver_with(draft: Draft, names: dict[str, str]) -> Resolver:
    """A resolver of links that also knows files which are gone, given their names by path."""
    known = ((entry.path, entry.name) for entry in draft.catalog.entries())
    return Resolver([*known, *names.items()])


def _drop(draft: Draft, index: str, names: dict[str, str]) -> None:
    if missing := [path for path in names if not draft.is_taken(path)]:
        resolver = _resolver_with(draft, names)
        draft.write(index, remove_entries(draft.text(index), index, resolver, missing))


def _unlink(draft: Draft, index: str, names: dict[str, str]) -> None:
    outline = Outline(draft.text(index), index, _resolver_with(draft, names))
    edits = [
        Edit(link.start, link.end, link.label.removesuffix(".md") or stem_of(link.target))
        for block in outline.blocks
        for link, path in block.links
        if path and path in names and not draft.is_taken(path)
    ]
    draft.write(index, outline.edited(edits))


def _follow(draft: Draft, source: str, path: str, gone: Departure) -> None:
    resolver = _resolver_with(draft, {path: ""})
    draft.amend(source, retarget(draft.text(source), source, resolver, path, gone.now))
