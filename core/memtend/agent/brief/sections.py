"""The sections of a brief, and what they are made from."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path

from memtend.agent.auto_notes import FILES, pending_notes
from memtend.agent.brief.budget import MAX_ITEMS, Fit, Item, Part, excerpts, whole_items
from memtend.agent.handoff import Handoff, is_ahead, read_handoff, write_fields
from memtend.agent.instructions import is_plain_layout, standing_instructions
from memtend.agent.journal import latest_observations
from memtend.agent.tiers import ALWAYS, AT_START, ON_DEMAND, ON_RELEVANCE, TIERS, tier_of
from memtend.agent.unreadable import refusal_of
from memtend.audit.notes import waiting_notes
from memtend.base.characters import counted, printable, shortened, utf16_length
from memtend.base.clock import DAY, HOUR, WEEK, long_age
from memtend.base.errors import MemtendError
from memtend.base.settings import AUDIT_ENABLED, mistakes
from memtend.folder.discovery import is_memory_off, locate
from memtend.folder.entry import Entry
from memtend.folder.handoff_notes import Note
from memtend.folder.layout import HANDOFF, INDEX, JOURNAL, main_index
from memtend.history.agent_sessions import session_label
from memtend.machine.global_store import GLOBAL_PREFIX, is_copied
from memtend.machine.roles import other_parts_of, role_subfolders
from memtend.search.recall import IN_CONFLICT
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.sweep.relative_dates import dated_passage, dated_text, written_at
from memtend.text.dates import relative_dates
from memtend.text.markdown import Edit, regions, splice

TITLE = "# Memory (memtend)"

_ADVICE = (
    (2 * WEEK, "Much may have moved: check the project's state before trusting what follows."),
    (DAY, "Open with a short recap of where things stand."),
    (HOUR, "Pick up where it left off."),
)
_CARRY_ON = "Carry on."
_MOST_PARTS = 2


_LONGEST_DESCRIPTION = 240


_WEIGHT = 3
_LONGEST_LINE = 400


_OBSERVATIONS = 3


_MOST_NOTES = 3
# Assumed of a session that no hook has seen.
_SESSION_LENGTH = 8 * HOUR


AUDIT_NOTES = "Notes for you"
_GIST = 120


class BriefRequest:
    """The store and the session that a brief is for.

    `source` is why the context begins, as the client says it; `agent` is a subagent's type.
    """

    def __init__(self, store: "Store", client: str, source: str, session: str, agent: str) -> None:
        self.store = store
        self.client = client
        self.source = source
        self.session = session
        self.agent = agent
        roles = role_subfolders(store, for_role=bool(agent))
        self.entries = [
            each
            for each in store.catalog.entries()
            if not (each.withheld or each.path.startswith(roles))
        ]
        self.documents = store.catalog.documents()
        self._tallies = store.history.usage.tallies()
        self.by_tier: dict[int, list[Entry]] = {tier: [] for tier in TIERS}
        for entry in self.entries:
            self.by_tier[tier_of(entry, self.last_used(entry))].append(entry)

    def last_used(self, entry: Entry) -> float:
        tally = self._tallies.get(entry.path)
        return max(entry.modified, tally.last_used) if tally else entry.modified

    @cached_property
    def index(self) -> Entry | None:
        by_path = {each.path: each for each in self.documents}
        return by_path.get(main_index(by_path) or "")

    @cached_property
    def other_parts(self) -> list[Path]:
        """The same role's other stores in this project."""
        return other_parts_of(self.store)

    @cached_property
    def is_client_memory(self) -> bool:
        """Whether the client itself loads this folder and teaches the agent to keep it."""
        if self.client != "claude":
            return False
        project = self.store.project
        return resolved(locate(project).default) == self.store.root and not is_memory_off(project)

    @property
    def client_loads_index(self) -> bool:
        """Claude Code writes a missing `MEMORY.md` itself, but `index.md` means nothing to it."""
        return self.is_client_memory and (self.index is None or self.index.path == INDEX)


def heading(occasion: BriefRequest) -> str:
    more = " and ".join(map(str, occasion.other_parts[:_MOST_PARTS]))
    elsewhere = f"\nThis role has more memory in {more}. Read that too." if more else ""
    return f"{TITLE}\nPaths are in {occasion.store.root}{elsewhere}"


def time_sense(occasion: BriefRequest, *, is_whole: bool) -> str:
    """Of a memory that is not whole, it would mislead to say that it is new, or to carry on."""
    now = time.strftime("It is %A %Y-%m-%d, %H:%M.")
    if not is_whole:
        return now
    if occasion.source == "compact":
        return f"{now} This session was just compacted. {_CARRY_ON}"
    visits = occasion.store.history.agent_sessions.recent(2)
    if visits and occasion.source == "resume" and visits[0].session == occasion.session:
        event, moment = "This session was last active", visits[0].active
    elif last := next((each for each in visits if each.session != occasion.session), None):
        event, moment = "The last session was", last.active
    elif files := occasion.entries + occasion.documents:
        event, moment = "Memory last changed", max(file.modified for file in files)
    else:
        return now if occasion.other_parts else f"{now} Nothing is saved yet."
    gap = time.time() - moment
    advice = next((advice for least, advice in _ADVICE if gap >= least), _CARRY_ON)
    return f"{now} {event} {long_age(moment)}. {advice}"


def always(occasion: BriefRequest) -> Part:
    return _tier_0(occasion, occasion.by_tier[ALWAYS])


def pinned(occasion: BriefRequest) -> Part:
    """Only the pinned entries, for a subagent: it follows the rules, but never meets the user."""
    return _tier_0(occasion, pinned_of(occasion))


def pinned_of(occasion: BriefRequest) -> list[Entry]:
    return [each for each in occasion.by_tier[ALWAYS] if each.tier == ALWAYS]


def _tier_0(occasion: BriefRequest, entries: list[Entry]) -> Part:
    items = in_full(occasion, entries)
    return Part(ALWAYS, "Always keep in mind", 5, partial(whole_items, items, separator="\n\n"))


def in_full(occasion: BriefRequest, entries: list[Entry], prefix: str = "") -> list[Item]:
    """Pinned entries go first, and short before long, so that as many as possible are whole."""
    entries = sorted(entries, key=lambda each: (each.tier is None, -occasion.last_used(each)))
    prepared = [(entry, _in_full(occasion, entry, prefix)) for entry in entries[:MAX_ITEMS]]
    prepared.sort(key=lambda pair: (pair[0].tier is None, len(pair[1].text)))
    named = [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]
    return [item for _, item in prepared] + named


def active(occasion: BriefRequest) -> Part:
    def rank(entry: Entry) -> tuple[bool, bool, float]:
        return entry.tier is None, entry.status != "HIGH PRIORITY", -occasion.last_used(entry)

    items = described(occasion, sorted(occasion.by_tier[AT_START], key=rank))
    return Part(AT_START, "Active work", 3, partial(whole_items, items))


def described(occasion: BriefRequest, entries: Sequence[Entry], prefix: str = "") -> list[Item]:
    lines = [
        Item(prefix + entry.path, f"- {prefix}{_label(entry)}: {_gist(occasion, entry)}")
        for entry in entries[:MAX_ITEMS]
    ]
    return lines + [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]


def _in_full(occasion: BriefRequest, entry: Entry, prefix: str) -> Item:
    path, label = prefix + entry.path, prefix + _label(entry)
    body = occasion.store.catalog.body(entry.path).strip()
    if problem := refusal_of(entry) or ("" if body else entry.problem):
        return Item(path, gist=f"{label} could not be read. {problem}")
    # Without a header, the description was taken from the body.
    repeats = body and (not entry.type or entry.description in body)
    description = "" if repeats else dated_passage(occasion.store, entry, entry.description)
    top = f"{label}: {description}".rstrip()
    gist = f"{label}: {_gist(occasion, entry)} [read the file for the rest]"
    return Item(path, f"{top}\n{dated_passage(occasion.store, entry, body)}".rstrip(), gist)


def _label(entry: Entry) -> str:
    facts = (entry.status, long_age(entry.modified), IN_CONFLICT if entry.conflicted else "")
    return f"{entry.path} ({', '.join(filter(None, facts))})"


def _gist(occasion: BriefRequest, entry: Entry) -> str:
    gist = shortened(entry.description or entry.name, _LONGEST_DESCRIPTION)
    return refusal_of(entry) or dated_passage(occasion.store, entry, gist)


def index_lines(occasion: BriefRequest) -> Part:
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


def _lines(occasion: BriefRequest, text: str, start: int) -> list[tuple[int, str]]:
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


def _dated(occasion: BriefRequest, file: Entry, line: str) -> str:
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


def project_rules(project: BriefRequest) -> Part:
    """The project's pinned entries, by full path: a role's own paths start from its folder."""
    items = in_full(project, pinned_of(project), f"{project.store.root}/")
    title = "The project's rules"
    return Part(ALWAYS, title, 5, partial(whole_items, items, separator="\n\n"))


def global_parts(shared: BriefRequest, own: Store | None, quick: bool) -> Iterator[Part]:
    """The global entries. No client loads their index, so those below tier 0 are described."""

    def not_copied(found: list[Entry]) -> list[Entry]:
        compared = (each for each in found[:MAX_ITEMS] if not is_copied(shared.store, each, own))
        return [*compared, *found[MAX_ITEMS:]]

    first = pinned_of(shared) if quick else shared.by_tier[ALWAYS]
    where = printable(f"({GLOBAL_PREFIX} paths are in {shared.store.root})")
    items = in_full(shared, not_copied(first), GLOBAL_PREFIX)
    yield Part(
        ALWAYS, f"True in every project {where}", 4, partial(whole_items, items, separator="\n\n")
    )
    if not quick:
        rest = shared.by_tier[AT_START] + shared.by_tier[ON_RELEVANCE]
        rest.sort(key=lambda each: (each.type != "feedback", -shared.last_used(each)))
        items = described(shared, not_copied(rest), GLOBAL_PREFIX)
        yield Part(AT_START, f"Global memory {where}", 2, partial(whole_items, items))


def instructions(occasion: BriefRequest) -> Part:
    plain = is_plain_layout(occasion.index.path if occasion.index else None)
    text = standing_instructions(plain=plain, taught=occasion.client_loads_index)
    items = [Item("`memtend prompt`", text)] if text else []
    return Part(ALWAYS, "Keeping this memory", 4, partial(excerpts, items))


def journal(occasion: BriefRequest) -> Part:
    items = [
        Item(JOURNAL, f"- {long_age(moment)}: {text}")
        for moment, text in latest_observations(occasion.store, _OBSERVATIONS)
    ]
    return Part(AT_START, f"Your notes on yourself ({JOURNAL})", 2, partial(excerpts, items))


def handoff(occasion: BriefRequest) -> Part:
    try:
        log = read_handoff(occasion.store)
    except MemtendError as error:
        return Part(AT_START, "Handoff", 4, partial(excerpts, [Item(HANDOFF, str(error))]))
    starts = {
        session_label(visit.session): visit.started
        for visit in occasion.store.history.agent_sessions.recent(50)
    }
    current = _current(log.notes, starts)
    dated = [(note.time, _text(note)) for note in current]
    if log.free_text and not _is_followed_up(log, starts):
        newer = takewhile(lambda note: note.time >= int(log.edited), current)
        dated.insert(len(list(newer)), (int(log.edited), log.free_text))
    items = [
        Item(log.path, f"{log.path} ({_age(moment)}):\n{dated_text(text, moment)}")
        for moment, text in dated
    ]
    if len(dated) < len(log.notes) + bool(log.free_text):
        items.append(Item(log.path, f"Earlier notes are in {log.path}."))
    return Part(AT_START, "Handoff", 4, partial(excerpts, items, separator="\n\n"))


def automatic(occasion: BriefRequest) -> Part:
    """The latest note, and the latest of a session that changed files."""
    notes = pending_notes(occasion.store)
    if occasion.source == "resume":
        notes = [note for note in notes if note.session != session_label(occasion.session)]
    with_files = [note for note in notes if f"\n- **{FILES}:**" in f"\n{note.text}"]
    items = [
        Item("`memtend handoff`", f"Automatic note ({long_age(note.time)}):\n{note.text}")
        for note in dict.fromkeys(notes[:1] + with_files[:1])
    ]

    title = "Sessions that left no handoff"
    return Part(AT_START, title, 2, partial(excerpts, items, separator="\n\n"))


def _current(notes: list[Note], starts: dict[str, float]) -> list[Note]:
    """The newest, those left while its session ran, and the last that says what is next."""
    if not notes:
        return []
    newest = notes[0]
    started = starts.get(newest.session, newest.time - _SESSION_LENGTH)
    alongside = (note for note in notes[1:_MOST_NOTES] if int(started) <= note.time <= newest.time)
    current = [newest, *alongside]
    planning = [note for note in notes if note.fields.get("Next")]
    return current + [note for note in planning[:1] if note not in current]


def _is_followed_up(log: Handoff, starts: dict[str, float]) -> bool:
    """Whether a session that was given the free text has since said what is next."""
    return any(
        starts.get(note.session, 0.0) > log.edited and note.fields.get("Next") for note in log.notes
    )


def _age(moment: float) -> str:
    return "dated in the future" if is_ahead(moment) else long_age(moment)


def _text(note: Note) -> str:
    """What is next goes first, since a long note loses its end."""
    return write_fields({"Next": ""} | note.fields)


def audit_notes(occasion: BriefRequest) -> Part:
    items = []
    for key, record, text in waiting_notes(occasion.store, occasion.agent) if _is_on() else ():
        top = f"- From {shortened(record.agent, 40)}, {long_age(record.time)}:"
        gist = f"{top} {shortened(text, _GIST)} [`memtend audit show {record.reference}`]"
        items.append(Item(key, f"{top} {text}", gist))
    return Part(AT_START, AUDIT_NOTES, 4, partial(whole_items, items[:MAX_ITEMS]))


def audit_reminder(occasion: BriefRequest) -> Part:
    name = f", as agent {shortened(occasion.agent, 40)}" if occasion.agent else ""
    text = (
        "When you choose between options or have a note for another agent, "
        f"call `audit` (or `memtend audit add`){name}."
    )
    items = [Item("`memtend audit add`", text)] if _is_on() else []
    return Part(AT_START, "Audit trail", 5, partial(whole_items, items))


def _is_on() -> bool:
    return not any(each.stops_keeping for each in mistakes()) and AUDIT_ENABLED.read()
