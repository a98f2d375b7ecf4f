"""The section of a brief that gives what the client has not loaded of the index."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from memtend.agent.brief.budget import MAX_ITEMS, Fit, Item, Part, whole_items
from memtend.agent.brief.entries import active_entries
from memtend.agent.brief.request import BriefRequest
from memtend.agent.tiers import ALWAYS, AT_START, ON_DEMAND
from memtend.agent.unreadable import refusal_of
from memtend.base.characters import counted, for_agent, one_line, shortened, utf16_length
from memtend.base.clock import long_age
from memtend.folder.entry import IN_CONFLICT, Entry
from memtend.sweep.relative_dates import dated_passage, dated_text, written_at
from memtend.text.dates import day_in, relative_dates
from memtend.text.markdown import Edit, regions, splice

_WEIGHT = 4
_LONGEST_LINE = 400
# Below and above every `Worth`.
_GIVEN_ALREADY, _STANDING_RULE = -1, 9


class _Line(NamedTuple):
    """`above` has the headings that it stands under, and `entries` those that it lists."""

    number: int
    text: str
    above: tuple["_Line", ...] = ()
    entries: Sequence[Entry] = ()

    @property
    def level(self) -> int:
        """Of a heading, or else 0."""
        marks = self.text.startswith("#") and re.match(r"#{1,6}(?=\s)", self.text)
        return len(marks[0]) if marks else 0


def index_lines(request: BriefRequest) -> Part:
    if (file := request.index) is None:
        return Part(AT_START, "Index", _WEIGHT, partial(whole_items, []))
    if refusal := refusal_of(file):
        items = [Item(file.path, f"{file.path} could not be read. {refusal}")]
        return Part(AT_START, "Index", _WEIGHT, partial(whole_items, items))
    text = request.store.catalog.body(file.path)
    if request.store.history.locks.all():
        from memtend.store.locks import with_locked_lines

        text = with_locked_lines(request.store, file.path, text)
    title, loaded = "Index", 0
    if request.client_loads_index:
        from memtend.folder.index import measure

        title, loaded = "Index lines that were cut", measure(text).loaded_end
    if file.conflicted:
        from memtend.text.diff import with_sides_named

        loaded_lines = text.count("\n", 0, loaded) + (loaded == len(text))
        text = with_sides_named(text)
        loaded = sum(len(line) + 1 for line in text.split("\n")[:loaded_lines])
    lines = list(_lines(request, text, loaded)) if text[loaded:].strip() else []
    if file.conflicted:
        lines.insert(0, _Line(0, f"[{file.path} is {IN_CONFLICT}.]"))
    title = f"{title} ({file.path}, {long_age(file.modified)})"
    return Part(AT_START, title, _WEIGHT, _Excerpt(request, file, lines).fit)


def _lines(request: BriefRequest, text: str, start: int) -> Iterator[_Line]:
    """The lines from offset `start` on that say something."""
    skipped = text.count("\n", 0, start)
    text = text[start:]
    unseen = (region for region in regions(text) if region.kind != "fence")
    blanked = (Edit(at, end, "\n" * text.count("\n", at, end)) for _, at, end in unseen)
    numbers = request.store.catalog.index_line_numbers()
    listed: dict[int, list[Entry]] = {}
    for entry in request.entries:
        listed.setdefault(numbers.get(entry.path, 0), []).append(entry)
    retired = {entry.path for entry in request.by_tier[ON_DEMAND]}
    above: tuple[_Line, ...] = ()
    for number, written in enumerate(splice(text, blanked).split("\n"), skipped + 1):
        entries = listed.get(number, ())
        # Most lines of a long index list an entry, and are cleaned only if they are shown.
        line = _Line(number, (written if entries else for_agent(written)).rstrip(), above, entries)
        # A rule of dashes says nothing, and would make a heading of the line above it.
        if not line.text.strip(" \t-=") or _is_retired(request, line, retired):
            continue
        if level := line.level:
            line = line._replace(above=tuple(each for each in above if each.level < level))
            above = (*line.above, line)
        yield line


def _is_retired(request: BriefRequest, line: _Line, retired: set[str]) -> bool:
    paths = (entry.path for entry in line.entries if entry.path in retired)
    is_own = any(request.store.catalog.hook_of(path) is not None for path in paths)
    return is_own and line.text.count("](") <= 1


class _Excerpt:
    """All the lines if they fit, and else the best of them, in the order of the index."""

    def __init__(self, request: BriefRequest, file: Entry, lines: list[_Line]) -> None:
        self._request = request
        self._file = file
        self._lines = lines
        self._shown: dict[int, str] = {}
        self._ranked: list[_Line] = []

    def fit(self, room: int) -> Fit:
        path, lines = self._file.path, self._lines
        if sum(len(line.text) for line in lines[: 4 * MAX_ITEMS]) <= room:
            whole = [self._text(line) for line in lines]
            if utf16_length(text := "\n".join(whole)) <= room:
                return Fit(text, pieces=whole)
        self._ranked = self._ranked or self._best_first()
        chosen: dict[int, str] = {}
        room -= utf16_length(self._rest(len(lines), lines[-1].number)) if lines else 0
        for line in self._ranked:
            new = {
                each.number: shortened(self._text(each), _LONGEST_LINE)
                for each in (*line.above, line)
                if each.number not in chosen
            }
            if (room := room - sum(utf16_length(each) + 1 for each in new.values())) < 0:
                break
            chosen |= new
        if not chosen:
            return Fit(left=[path] if lines else [])
        shown = [chosen[number] for number in sorted(chosen)]
        rest = [line.number for line in lines if line.number not in chosen]
        closing = [self._rest(len(rest), rest[0])] if rest else []
        return Fit("\n".join([*shown, *closing]), partly=[path], pieces=shown)

    def _rest(self, count: int, first: int) -> str:
        return f"… [{counted(count, 'more line')} in {self._file.path}, from line {first}]"

    def _best_first(self) -> list[_Line]:
        """Rules go first, and last the logs and the entries that the brief gives anyway."""
        from memtend.sweep.index_parts import Worth, worth_of_text

        request = self._request
        given = {each.path for each in (*request.by_tier[ALWAYS], *active_entries(request))}
        of_listing = cache(partial(worth_of_text, text="", is_listing=True))

        def worth(line: _Line) -> int:
            section = tuple(each.text.lstrip("# ") for each in line.above)
            if not line.number:
                return _STANDING_RULE
            if not line.entries:
                return worth_of_text(section, line.text)
            if all(entry.path in given for entry in line.entries):
                return _GIVEN_ALREADY
            if any(entry.type in ("user", "feedback") for entry in line.entries):
                return _STANDING_RULE
            return Worth.PASSING if day_in(line.entries[0].path) else of_listing(section)

        ranked: list[tuple[int, _Line]] = []
        for line in self._lines:
            if not line.level:
                is_detail = ranked and line.text[0].isspace() and not line.entries
                ranked.append((ranked[-1][0] if is_detail else worth(line), line))
        return [line for _, line in sorted(ranked, key=lambda pair: -pair[0])]

    def _text(self, line: _Line) -> str:
        if line.number not in self._shown:
            # A heading of the index should not look like one of the brief.
            text = re.sub(r"^\s*#{1,2}\s+", "### ", for_agent(self._dated(line)))
            self._shown[line.number] = " ".join([*text.splitlines(), *self._disputes(line)])
        return self._shown[line.number]

    def _disputes(self, line: _Line) -> Iterator[str]:
        for entry in line.entries:
            if words := self._request.disputes.get(entry.path):
                whose = f"{entry.path}: " if line.entries[1:] else ""
                yield one_line(for_agent(f"[{whose}{words}]"))

    def _dated(self, line: _Line) -> str:
        """A line repeats its entry's "tomorrow", or else has its own."""
        store = self._request.store
        if not (found := next(relative_dates(line.text), None)):
            return line.text
        for entry in line.entries:
            if (dated := dated_passage(store, entry, line.text)) != line.text:
                return dated
        return dated_text(line.text, written_at(store, self._file, found))
