"""An index that is near or past what the agent loads."""

import posixpath
from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted
from memtend.folder.index import MAX_LINES, MAX_UNITS, Extent, measure
from memtend.folder.layout import INDEX
from memtend.sweep.findings import Finding, Fix, Rule, quote_lines
from memtend.sweep.fit import fit
from memtend.sweep.overflow import has_room
from memtend.sweep.survey import Survey

CUT = Rule(
    "index-cut",
    "error",
    "The agent does not load the whole index",
    f"The index is past {MAX_LINES} lines or {MAX_UNITS:,} characters, so its end is not loaded.",
)
NEARLY_FULL = Rule(
    "index-nearly-full",
    "warning",
    "The index is nearly full",
    "The index is at 80% of a limit, where the client tells the agent to rewrite it.",
)
RULES = (CUT, NEARLY_FULL)
AFTER_WRITE = True

_NAMED_IN_MESSAGE = 10


def check(survey: Survey) -> Iterator[Finding]:
    for index in survey.indexes:
        # A role's agent loads the index of its subfolder, under the same limits.
        if index != survey.main_index and posixpath.basename(index) != INDEX:
            continue
        extent = measure(survey.text(index))
        fix = Fix("Fit the index", partial(fit, index=index), action="index")
        if extent.fraction > 1:
            yield _cut(survey, index, extent, fix)
        elif not has_room(extent):
            message = f"The index is {extent.fraction:.0%} full: {_size(extent)}."
            step = f"{int(extent.fraction * 10)}"
            yield NEARLY_FULL.finding(index, message, fix=fix, key=step, weight=0.8)


def _cut(survey: Survey, index: str, extent: Extent, fix: Fix) -> Finding:
    outline = survey.outline(index)
    end = extent.loaded_end - len(outline.bom)
    links = [(link, path) for block in outline.blocks for link, path in block.links if path]
    loaded = {index} | {path for link, path in links if link.end <= end}
    lost = list(dict.fromkeys(path for _, path in links if path not in loaded))
    if lost:
        more = ", …" * (len(lost) > _NAMED_IN_MESSAGE)
        names = ", ".join(lost[:_NAMED_IN_MESSAGE]) + more
        unseen = f"{counted(len(lost), 'entry', 'entries')} ({names})"
    else:
        line = outline.text.count("\n", 0, end + 1) + 1
        unseen = f"its text from line {line} on"
    message = f"The index has {_size(extent)}, so the agent never sees {unseen}."
    evidence = tuple(lost) or quote_lines(outline.text[end:].splitlines())
    key = " ".join(sorted(lost))
    return CUT.finding(index, message, evidence, fix, key=key, weight=1)


def _size(extent: Extent) -> str:
    if extent.lines / MAX_LINES >= extent.units / MAX_UNITS:
        return f"{extent.lines:,} lines of {MAX_LINES}"
    return f"{extent.units:,} characters of {MAX_UNITS:,}"
