"""The index, or just the lines of it that the client cuts."""

from collections.abc import Iterable, Sequence
from functools import partial

from memtend.agent.brief.entries import described
from memtend.agent.brief.fitting import MAX_ITEMS, Fit, Item, Part, whole_items
from memtend.agent.brief.occasion import Occasion
from memtend.agent.tiers import AT_START, ON_DEMAND, ON_RELEVANCE
from memtend.agent.unreadable import refusal_of
from memtend.base.characters import counted, printable, shortened, utf16_length
from memtend.base.clock import long_age
from memtend.folder.entry import Entry
from memtend.search.recall import IN_CONFLICT
from memtend.sweep.relative_dates import dated_passage, dated_text, relative_dates, written_at
from memtend.text.markdown import Edit, regions, splice

_WEIGHT = 3
_LONGEST_LINE = 400


def index(occasion: Occasion) -> Part:
    file = occasion.index
    if file is None:
        others = [] if occasion.client_loads_index else occasion.by_tier[ON_RELEVANCE]
        items = described(occasion, sorted(others, key=occasion.last_used, reverse=True))
        return Part(AT_START, "Other entries", _WEIGHT, partial(whole_items, items))
    if refusal := refusal_of(file):
        items = [Item(file.path, f"{file.path} could not be read. {refusal}")]
        return Part(AT_START, "Index", _WEIGHT, partial(whole_items, items))
    text = occasion.store.catalog.body(file.path)
    title, loaded = "Index", 0
    if occasion.client_loads_index:
        from memtend.folder.index import measure

        title, loaded = "Index lines that were cut", measure(text).loaded_end
    if file.conflicted:
        from memtend.text.diff import with_sides_named

        loaded_lines = text.count("\n", 0, loaded) + (loaded == len(text))
        text = with_sides_named(text)
        loaded = sum(len(line) + 1 for line in text.split("\n")[:loaded_lines])
    lines = _lines(occasion, text, loaded) if text[loaded:].strip() else []
    lines[:MAX_ITEMS] = [(n, _dated(occasion, file, line)) for n, line in lines[:MAX_ITEMS]]
    title = f"{title} ({file.path}, {long_age(file.modified)})"
    if file.conflicted:
        lines.insert(0, (1, f"[{file.path} is {IN_CONFLICT}.]"))
    return Part(AT_START, title, _WEIGHT, partial(_first_lines, file.path, lines))


def _lines(occasion: Occasion, text: str, start: int) -> list[tuple[int, str]]:
    """The lines from offset `start` on that say something, with their numbers."""
    skipped = text.count("\n", 0, start)
    text = text[start:]
    unseen = (region for region in regions(text) if region.kind != "fence")
    blanked = (Edit(at, end, "\n" * text.count("\n", at, end)) for _, at, end in unseen)
    mentions = (
        occasion.store.catalog.index_line(entry.path)
        for entry in occasion.by_tier[ON_DEMAND]
        if entry.placement in ("loaded", "cut")
    )
    retired = {mention.line for mention in mentions if mention and mention.own}
    return [
        (number, _demoted(line.rstrip()))
        for number, line in enumerate(splice(text, blanked).split("\n"), skipped + 1)
        if line.strip() and not (number in retired and line.count("](") <= 1)
    ]


def _dated(occasion: Occasion, file: Entry, line: str) -> str:
    """A line repeats its entry's "tomorrow", or else has its own."""
    if not (found := next(relative_dates(line), None)):
        return line
    for entry in occasion.entries:
        is_named = f"({entry.path})" in line
        if is_named and (dated := dated_passage(occasion.store, entry, line)) != line:
            return dated
    return dated_text(line, written_at(occasion.store, file, found))


def _demoted(line: str) -> str:
    """A heading of the index should not look like one of the brief."""
    return f"### {line.lstrip('# ')}" if line.startswith(("# ", "## ")) else line


def _first_lines(path: str, lines: Sequence[tuple[int, str]], room: int) -> Fit:
    if len(shown := _fitting((line for _, line in lines), room)) == len(lines):
        return Fit("\n".join(shown))
    shown = _fitting((shortened(line, _LONGEST_LINE) for _, line in lines), room)
    if len(shown) == len(lines):
        return Fit("\n".join(shown), partly=[path])
    while shown:
        rest = counted(len(lines) - len(shown), "more line")
        text = "\n".join([*shown, f"… [{rest} in {path}, from line {lines[len(shown)][0]}]"])
        if utf16_length(text) <= room and not shown[-1].startswith("#"):
            return Fit(text, partly=[path])
        shown.pop()
    return Fit(left=[path])


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    shown = []
    for line in map(printable, lines):
        room -= utf16_length(line)
        if room < 0:
            break
        shown.append(line)
        room -= len("\n")
    return shown
