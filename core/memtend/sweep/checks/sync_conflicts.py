"""Texts that two machines changed in different ways, as left by a sync, git or a cloud drive."""

from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted, newline_of, split_lines
from memtend.folder.header import read_header
from memtend.folder.layout import kind_of, original_of
from memtend.history.syncs import Conflict, line_in, read_state, unsettled_conflicts
from memtend.store import index_lines
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, quote, quote_lines
from memtend.sweep.survey import Survey
from memtend.text.diff import hunks, marked_conflicts, union

SYNC_CONFLICT = Rule(
    "sync-conflict",
    "warning",
    "Changed on two machines",
    "A sync kept two different changes to one text: in a copy, or between conflict markers.",
)
RULES = (SYNC_CONFLICT,)

_SHOWN = 3


def check(survey: Survey) -> Iterator[Finding]:
    yield from _met_by_sync(survey)
    yield from (_copied(survey, copy.path) for copy in survey.copies)
    for file in (*survey.entries, *survey.documents):
        if file.conflicted and (conflicts := marked_conflicts(survey.text(file.path))):
            yield _marked(file.path, conflicts)


def open_conflicts(survey: Survey) -> list[Conflict]:
    history = survey.store.history
    return unsettled_conflicts(history, read_state(history))


def _marked(path: str, conflicts: list[tuple[str, str]]) -> Finding:
    """There is no fix, since only the person knows which side holds."""
    evidence = [
        f"{label}: {line}"
        for sides in conflicts[:_SHOWN]
        for label, side in zip(("one side", "the other"), sides, strict=True)
        for line in quote_lines(side.split("\n"))[:_SHOWN] or ("(nothing)",)
    ]
    message = (
        f"It has the markers of {counted(len(conflicts), 'sync conflict')}: "
        "edit it to keep what holds."
    )
    return SYNC_CONFLICT.finding(path, message, tuple(evidence), key="".join(evidence), weight=1.0)


def _copied(survey: Survey, copy: str) -> Finding:
    path = original_of(copy)
    plan = partial(_take_in, path=path, copy=copy)
    if not survey.store.catalog.entry(path):
        message = f"A sync conflict left this copy of {path}, which is gone."
        return SYNC_CONFLICT.finding(copy, message, fix=Fix(f"Rename it to {path}", plan))
    return SYNC_CONFLICT.finding(
        path,
        f"A sync conflict left a second version of it, {copy}.",
        (*_only_in(survey, path, copy), *_only_in(survey, copy, path)),
        Fix("Merge them, keeping the lines of both", plan, action="merge"),
        other=copy,
        weight=1.0,
    )


def _take_in(draft: Draft, path: str, copy: str) -> None:
    if (theirs := draft.read(copy)) is None:
        return
    if (ours := draft.read(path)) is None:
        draft.move(copy, path)
    else:
        merged = union(ours, theirs, once=True) if kind_of(path) == "index" else _both(ours, theirs)
        newest = max(draft.modified_ns(each) or 0 for each in (path, copy))
        draft.write(path, merged, modified_ns=newest or None)
        draft.write(copy, None)
    index_lines.unlist(draft, [copy])
    draft.describe("merge", [copy], f"into {path}")


def _both(ours: str, theirs: str) -> str:
    """A header holds one value for a key. So ours stay, and their description joins the body."""
    mine, other = read_header(ours), read_header(theirs)
    top, their_top = ours.removesuffix(mine.body), theirs.removesuffix(other.body)
    body = union(mine.body, other.body)
    if not (mine.blocks and other.blocks):
        return (their_top if other.blocks else top) + body
    newline = newline_of(ours)
    lines, their_lines = ([x.rstrip("\r\n") for x in split_lines(t)] for t in (top, their_top))
    for hunk in reversed(hunks(lines, their_lines)):
        if hunk.start == hunk.end:
            lines[hunk.start : hunk.end] = their_lines[hunk.new_start : hunk.new_end]
    wider = "".join(line + newline for line in lines)
    header = read_header(wider)
    if header.problem or any(header.get(k) != mine.get(k) for k in mine.fields if mine.get(k)):
        wider = top
    description = other.get("description")
    if description not in wider and description not in body:
        body = f"{body.rstrip()}{newline * 2}{description}{newline}"
    return wider + body


def _met_by_sync(survey: Survey) -> Iterator[Finding]:
    for path, copy, line in open_conflicts(survey):
        if not survey.judges(path):
            continue
        if copy:
            kept = f"this machine's text is in {copy}, so merge the two or remove one"
            evidence = (*_only_in(survey, path, copy), *_only_in(survey, copy, path))
        else:
            kept = "it now has both texts, so reword or remove this line"
            evidence = (quote(line_in(survey.text(path), line) or ""),)
        yield SYNC_CONFLICT.finding(
            path,
            f"A sync met conflicting changes from two machines: {kept}.",
            evidence=evidence,
            other=copy,
            key=line,
            weight=1.0,
        )


def _only_in(survey: Survey, path: str, other: str) -> list[str]:
    shared = set(survey.text(other).splitlines())
    own = (line for line in survey.text(path).splitlines() if line not in shared)
    return [quote(f"{path}: {line}") for line in own if not line.startswith("name:")][:_SHOWN]
