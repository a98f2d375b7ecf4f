"""The sections of a brief that give entries: by tier, from the index, and from other stores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from memtend.agent.brief.budget import MAX_ITEMS, Fit, Item, Part, whole_items
from memtend.agent.brief.request import BriefRequest
from memtend.agent.tiers import ALWAYS, AT_START, ON_DEMAND, ON_RELEVANCE
from memtend.agent.unreadable import refusal_of
from memtend.base.characters import counted, for_agent, shortened, utf16_length
from memtend.base.clock import long_age
from memtend.folder.entry import IN_CONFLICT, Entry
from memtend.machine.global_store import GLOBAL_PREFIX, is_copied
from memtend.store.store import Store
from memtend.sweep.relative_dates import dated_passage, dated_text, written_at
from memtend.text.dates import relative_dates
from memtend.text.markdown import Edit, regions, splice

_LONGEST_DESCRIPTION = 240
_INDEX_WEIGHT = 3
_LONGEST_LINE = 400


def always(request: BriefRequest) -> Part:
    return _tier_0(request, request.by_tier[ALWAYS])


def pinned(request: BriefRequest) -> Part:
    """Only the pinned entries, for a subagent: it follows the rules, but never meets the user."""
    return _tier_0(request, _pinned_of(request))


def active(request: BriefRequest) -> Part:
    def rank(entry: Entry) -> tuple[bool, bool, float]:
        return entry.tier is None, entry.status != "HIGH PRIORITY", -request.last_used(entry)

    items = _described(request, sorted(request.by_tier[AT_START], key=rank))
    return Part(AT_START, "Active work", 3, partial(whole_items, items))


def index_lines(request: BriefRequest) -> Part:
    file = request.index
    if file is None:
        others = [] if request.client_loads_index else request.by_tier[ON_RELEVANCE]
        items = _described(request, sorted(others, key=request.last_used, reverse=True))
        return Part(AT_START, "Other entries", _INDEX_WEIGHT, partial(whole_items, items))
    if refusal := refusal_of(file):
        items = [Item(file.path, f"{file.path} could not be read. {refusal}")]
        return Part(AT_START, "Index", _INDEX_WEIGHT, partial(whole_items, items))
    text = request.store.catalog.body(file.path)
    title, loaded = "Index", 0
    if request.client_loads_index:
        from memtend.folder.index import measure

        title, loaded = "Index lines that were cut", measure(text).loaded_end
    if file.conflicted:
        from memtend.text.diff import with_sides_named

        loaded_lines = text.count("\n", 0, loaded) + (loaded == len(text))
        text = with_sides_named(text)
        loaded = sum(len(line) + 1 for line in text.split("\n")[:loaded_lines])
    lines = _lines(request, text, loaded) if text[loaded:].strip() else []
    lines[:MAX_ITEMS] = [(n, _dated(request, file, line)) for n, line in lines[:MAX_ITEMS]]
    title = f"{title} ({file.path}, {long_age(file.modified)})"
    if file.conflicted:
        lines.insert(0, (1, f"[{file.path} is {IN_CONFLICT}.]"))
    return Part(AT_START, title, _INDEX_WEIGHT, partial(_first_lines, file.path, lines))


def project_rules(project: BriefRequest) -> Part:
    """The project's pinned entries, by full path: a role's own paths start from its folder."""
    items = _in_full(project, _pinned_of(project), f"{project.store.root}/")
    title = "The project's rules"
    return Part(ALWAYS, title, 5, partial(whole_items, items, separator="\n\n"))


def global_parts(shared: BriefRequest, own: Store | None, quick: bool) -> Iterator[Part]:
    """The global entries. No client loads their index, so those below tier 0 are described."""

    def not_copied(found: list[Entry]) -> list[Entry]:
        compared = (each for each in found[:MAX_ITEMS] if not is_copied(shared.store, each, own))
        return [*compared, *found[MAX_ITEMS:]]

    first = _pinned_of(shared) if quick else shared.by_tier[ALWAYS]
    where = for_agent(f"({GLOBAL_PREFIX} paths are in {shared.store.root})")
    items = _in_full(shared, not_copied(first), GLOBAL_PREFIX)
    yield Part(
        ALWAYS, f"True in every project {where}", 4, partial(whole_items, items, separator="\n\n")
    )
    if not quick:
        rest = shared.by_tier[AT_START] + shared.by_tier[ON_RELEVANCE]
        rest.sort(key=lambda each: (each.type != "feedback", -shared.last_used(each)))
        items = _described(shared, not_copied(rest), GLOBAL_PREFIX)
        yield Part(AT_START, f"Global memory {where}", 2, partial(whole_items, items))


def _pinned_of(request: BriefRequest) -> list[Entry]:
    return [each for each in request.by_tier[ALWAYS] if each.tier == ALWAYS]


def _in_full(request: BriefRequest, entries: list[Entry], prefix: str = "") -> list[Item]:
    """Pinned entries go first, and short before long, so that as many as possible are whole."""
    entries = sorted(entries, key=lambda each: (each.tier is None, -request.last_used(each)))
    prepared = [(entry, _whole_entry(request, entry, prefix)) for entry in entries[:MAX_ITEMS]]
    prepared.sort(key=lambda pair: (pair[0].tier is None, len(pair[1].text)))
    named = [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]
    return [item for _, item in prepared] + named


def _described(request: BriefRequest, entries: Sequence[Entry], prefix: str = "") -> list[Item]:
    lines = [
        Item(prefix + entry.path, f"- {prefix}{_label(entry)}: {_gist(request, entry)}")
        for entry in entries[:MAX_ITEMS]
    ]
    return lines + [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]


def _tier_0(request: BriefRequest, entries: list[Entry]) -> Part:
    items = _in_full(request, entries)
    return Part(ALWAYS, "Always keep in mind", 5, partial(whole_items, items, separator="\n\n"))


def _whole_entry(request: BriefRequest, entry: Entry, prefix: str) -> Item:
    path, label = prefix + entry.path, prefix + _label(entry)
    body = request.store.catalog.body(entry.path).strip()
    if problem := refusal_of(entry) or ("" if body else entry.problem):
        return Item(path, gist=f"{label} could not be read. {problem}")
    # Without a header, the description was taken from the body.
    repeats = body and (not entry.type or entry.description in body)
    description = "" if repeats else dated_passage(request.store, entry, entry.description)
    top = f"{label}: {description}".rstrip()
    gist = f"{label}: {_gist(request, entry)} [read the file for the rest]"
    return Item(path, f"{top}\n{dated_passage(request.store, entry, body)}".rstrip(), gist)


def _label(entry: Entry) -> str:
    facts = (entry.status, long_age(entry.modified), IN_CONFLICT if entry.conflicted else "")
    return f"{entry.path} ({', '.join(filter(None, facts))})"


def _gist(request: BriefRequest, entry: Entry) -> str:
    gist = shortened(entry.description or entry.name, _LONGEST_DESCRIPTION)
    return refusal_of(entry) or dated_passage(request.store, entry, gist)


def _lines(request: BriefRequest, text: str, start: int) -> list[tuple[int, str]]:
    """The lines from offset `start` on that say something, with their numbers."""
    skipped = text.count("\n", 0, start)
    text = text[start:]
    unseen = (region for region in regions(text) if region.kind != "fence")
    blanked = (Edit(at, end, "\n" * text.count("\n", at, end)) for _, at, end in unseen)
    mentions = (
        request.store.catalog.index_line(entry.path)
        for entry in request.by_tier[ON_DEMAND]
        if entry.placement in ("loaded", "cut")
    )
    retired = {mention.line for mention in mentions if mention and mention.own}
    return [
        (number, _demoted(line.rstrip()))
        for number, line in enumerate(splice(text, blanked).split("\n"), skipped + 1)
        if line.strip() and not (number in retired and line.count("](") <= 1)
    ]


def _dated(request: BriefRequest, file: Entry, line: str) -> str:
    """A line repeats its entry's "tomorrow", or else has its own."""
    if not (found := next(relative_dates(line), None)):
        return line
    for entry in request.entries:
        is_named = f"({entry.path})" in line
        if is_named and (dated := dated_passage(request.store, entry, line)) != line:
            return dated
    return dated_text(line, written_at(request.store, file, found))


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
    for line in map(for_agent, lines):
        room -= utf16_length(line)
        if room < 0:
            break
        shown.append(line)
        room -= len("\n")
    return shown
