"""Links to memory files, and mentions of them, that lead nowhere."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from memtend.folder.entry import TYPES
from memtend.folder.index_edit import remove_entries
from memtend.folder.layout import kind_of
from memtend.folder.link_syntax import Link
from memtend.folder.links import Resolver, retarget
from memtend.search.graph import written_links
from memtend.store.draft import Draft
from memtend.sweep.departures import Departure, departures
from memtend.sweep.findings import Finding, Fix, Rule, Severity
from memtend.sweep.fixes import restore_fix
from memtend.sweep.quoting import quote, quote_lines
from memtend.sweep.survey import Survey

BROKEN = Rule(
    "broken-link",
    "warning",
    "A link leads nowhere",
    "An index or entry names a memory file that was deleted, archived, renamed or never written.",
)
RULES = (BROKEN,)
AFTER_WRITE = True

_TYPED_NAME = rf"(?:{'|'.join(TYPES)})[-_]"
_EXAMPLE = r"(?i)[*{<$]|yyyy|(?:^|[-_])(?:x+|foo|bar|name|topic|slug|file|filename)\.md$"


def check(survey: Survey) -> Iterator[Finding]:
    dangling = list(_dangling(survey))
    gone = departures(survey) if dangling else {}
    past = Resolver((path, departure.name) for path, departure in gone.items())
    by_name = {index for index in survey.indexes if _lists_by_name(survey, index)}
    reported = set()
    for source, link, line in dangling:
        known = past.resolve(link, source)
        path = known or posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
        is_listed = bool(line) and (link.kind == "markdown" or source in by_name)
        is_broken = bool(known) or _is_meant_for_memory(survey, link, path, is_listed)
        if is_broken and (source, path) not in reported and not _exists(survey, link, path):
            reported.add((source, path))
            shown = path if known or line else link.target
            yield _finding(source, shown, gone.get(path), line)


def _dangling(survey: Survey) -> Iterator[tuple[str, Link, str]]:
    """(file, link, the line if it is an index's line for that link)."""
    for index in survey.indexes:
        outline = survey.outline(index)
        for block in outline.blocks:
            own = {pointer.link for pointer in block.pointers}
            for link, path in block.links:
                if not path:
                    yield index, link, outline.source(block) if link in own else ""
    judged = {entry.path for entry in survey.entries}
    for source, link in written_links(survey.store.catalog):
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
    return link.kind == "markdown" or is_listed or bool(re.match(_TYPED_NAME, name))


def _lists_by_name(survey: Survey, index: str) -> bool:
    """Whether bare file names are how this index lists its entries."""
    pointers = (pointer for block in survey.outline(index).blocks for pointer in block.pointers)
    return any(pointer.path and pointer.link.kind == "mention" for pointer in pointers)


def _exists(survey: Survey, link: Link, path: str) -> bool:
    in_project = link.kind != "wiki" and _in_project(survey, link.target)
    return in_project or os.path.lexists(survey.store.root / path)


def _in_project(survey: Survey, path: str) -> bool:
    return os.path.lexists((survey.repository or survey.store.project) / path)


def _finding(source: str, path: str, gone: Departure | None, line: str) -> Finding:
    in_index = kind_of(source) == "index"
    severity: Severity = "warning" if in_index else "hint"
    name = gone.name if gone else ""
    fix = Fix("Drop the line", partial(_drop, index=source, path=path, name=name)) if line else None
    if not gone:
        fate = "is not in the folder or its history"
    elif gone.fate == "renamed":
        fate, severity = f"is now {gone.now}", "warning"
        plan = partial(_follow, source=source, path=path, gone=gone)
        fix = Fix(f"Point to {gone.now}", plan, safe=gone.by_you)
    elif gone.by_you:
        fate = f"was {gone.fate}"
    else:
        fate, severity = "was deleted, though not by you", "warning"
        fix = restore_fix([gone.now or path], f"Restore {gone.now or path}")
    message = f"It names {quote(path)}, which {fate}."
    key = f"{path} {gone.fate if gone else ''}"
    weight = 0.4 + 0.2 * in_index + 0.1 * bool(gone)
    evidence = quote_lines([line])
    return BROKEN.finding(source, message, evidence, fix, severity=severity, key=key, weight=weight)


def _resolver_with(draft: Draft, path: str, name: str) -> Resolver:
    """A resolver of links that also knows a file which is gone."""
    return Resolver(
        [*((entry.path, entry.name) for entry in draft.catalog.entries()), (path, name)]
    )


def _drop(draft: Draft, index: str, path: str, name: str) -> None:
    if not draft.is_taken(path):
        resolver = _resolver_with(draft, path, name)
        draft.write(index, remove_entries(draft.text(index), index, resolver, [path]))


def _follow(draft: Draft, source: str, path: str, gone: Departure) -> None:
    resolver = _resolver_with(draft, path, "")
    draft.amend(source, retarget(draft.text(source), source, resolver, path, gone.now))
