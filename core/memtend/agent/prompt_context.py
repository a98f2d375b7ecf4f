"""What one prompt is given: a few parts that share one budget, or nothing."""

import sys
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.unreadable import refusal_of
from memtend.base.characters import for_agent, one_line, utf16_length
from memtend.base.clock import long_age
from memtend.base.paths import session_index_file
from memtend.base.settings import PROMPT_BUDGET
from memtend.folder.entry import Entry
from memtend.machine.global_store import GLOBAL_PREFIX, global_beside, is_copied
from memtend.machine.roles import role_subfolders
from memtend.search.hits import Hit
from memtend.search.passages import shortened_at_word
from memtend.store.standing import with_standings
from memtend.store.store import Store
from memtend.text.common_words import may_hold_relative_date
from memtend.text.words import Query, split_words

if TYPE_CHECKING:
    from memtend.entities.mentions import NamedEntities

MOST_RECALLED = 3
_SHORTEST_PASSAGE = 60
_LONGEST_POINTER = 160
_BEFORE_POINTERS = "\nRead these only if they fit the task:"
_MOST_CHOICES = 6
_FILES_SHARE = 0.25
# No entry's path starts with a slash, so a session can keep these with the paths it was given.
_FILES_GIVEN = "/files"
_ASKED = "/asked/"


class Context(NamedTuple):
    """`hits` are the entries in the text, best first, and only the first may be a passage.

    `marks` are keys for its other lines. The path of a hit from the global store starts with
    `GLOBAL_PREFIX`.
    """

    text: str = ""
    hits: tuple[Hit, ...] = ()
    marks: tuple[str, ...] = ()


def context_for(
    store: Store,
    text: str,
    *,
    cap: int = sys.maxsize,
    skip: Collection[str] = (),
    limit: int = MOST_RECALLED,
) -> Context:
    """`skip` has paths and marks that were given before. `limit` is for what recall finds.

    Reads the catalog as it is: catch up first.
    """
    budget = _budget(cap)
    if budget <= 0:
        return Context()
    prompt, roles = Query(text), role_subfolders(store)
    named = _named(store, prompt, roles)
    remarks: dict[str, str] = {}
    for mark, remark in (
        *_ambiguous_names(named, skip),
        *_earlier_files(store, prompt, skip, budget),
    ):
        if (length := utf16_length(remark) + 1) <= budget:
            remarks[mark] = remark
            budget -= length
    found = _entries(store, prompt, named, skip, limit, roles)
    with global_beside(store) as shared:
        if shared:
            found = _with_global(found, _recalled_globally(shared, store, prompt, skip), limit)
        notes, hits = _notes(store, shared, _one_passage(found, skip, limit), budget)
    return Context("\n".join(filter(None, [notes, *remarks.values()])), hits, tuple(remarks))


def global_context(
    shared: Store, text: str, *, cap: int = sys.maxsize, skip: Collection[str] = ()
) -> Context:
    """For a project that has no memory of its own."""
    hits = _recalled_globally(shared, None, Query(text), skip)
    return Context(*_notes(shared, shared, hits, _budget(cap)))


def second_context(store: Store, text: str, *, cap: int, skip: Collection[str]) -> Context:
    """For a store beside the project's, which has brought in the global one already."""
    hits = _entries(store, Query(text), None, skip, MOST_RECALLED, ())
    return Context(*_notes(store, None, _one_passage(hits, skip, MOST_RECALLED), _budget(cap)))


def _budget(cap: int) -> int:
    return min(PROMPT_BUDGET.read_or_default(), cap)


def _recalled_globally(
    shared: Store, own: Store | None, prompt: Query, skip: Collection[str]
) -> list[Hit]:
    given = {path.removeprefix(GLOBAL_PREFIX) for path in skip if path.startswith(GLOBAL_PREFIX)}
    outside = role_subfolders(shared)
    return [
        hit._replace(path=GLOBAL_PREFIX + hit.path)
        for hit in shared.recall(prompt, MOST_RECALLED, skip=given, outside=outside, catch_up=False)
        if (entry := shared.catalog.entry(hit.path)) and not is_copied(shared, entry, own)
    ]


def _with_global(own: list[Hit], shared: list[Hit], limit: int) -> list[Hit]:
    """Scores of two stores do not compare, so the best of each comes before the second best."""
    if not shared:
        return own
    return [*own[:1], *shared[:1], *own[1:], *shared[1:]][: max(limit, len(own))]


def _one_passage(hits: list[Hit], skip: Collection[str], limit: int) -> list[Hit]:
    """The first passage, and then the first few of the rest as pointers."""
    passage = [hit for hit in hits if hit.given == "passage"][:1]
    pointers = (hit._replace(given="pointer") for hit in hits if hit not in passage)
    return passage + [hit for hit in pointers if hit.is_new(skip)][: max(limit, MOST_RECALLED)]


def _named(store: Store, prompt: Query, roles: tuple[str, ...]) -> "NamedEntities | None":
    if not store.catalog.may_name_entity(prompt):
        return None
    from memtend.entities.mentions import NamedEntities

    return NamedEntities(store.catalog, prompt, roles)


def _entries(
    store: Store,
    prompt: Query,
    named: "NamedEntities | None",
    skip: Collection[str],
    limit: int,
    roles: tuple[str, ...],
) -> list[Hit]:
    """The most wanted first: who is named, what bears on the prompt, the latest about them."""
    hits = store.recall(prompt, limit, skip=skip, outside=roles, catch_up=False)
    if named:
        recalled = (hit for hit in hits if not named.is_false_lead(hit))
        hits = with_standings(store, [*named.entries(), *recalled, *named.memories(skip)])
    firsts: dict[str, Hit] = {}
    return [hit for hit in hits if firsts.setdefault(hit.path, hit) is hit and hit.is_new(skip)]


def _ambiguous_names(
    named: "NamedEntities | None", skip: Collection[str]
) -> Iterator[tuple[str, str]]:
    """A mark and a line for each name in the prompt that fits several entries."""
    for name, paths in named.paths.items() if named else ():
        if len(paths) > 1 and (mark := _ASKED + name.lower()) not in skip:
            rest = len(paths[_MOST_CHOICES:])
            choices = " or ".join(paths[:_MOST_CHOICES]) + (f" or {rest} more" if rest else "")
            advice = "Ask the user which is meant; never guess."
            yield mark, for_agent(f'"{name}" is ambiguous: it could be {choices}. {advice}')


def _earlier_files(
    store: Store, prompt: Query, skip: Collection[str], budget: int
) -> Iterator[tuple[str, str]]:
    """A mark and a line for the files that changed when this subject was last worked on."""
    if _FILES_GIVEN in skip:
        return
    if not session_index_file().exists() and not store.history.agent_sessions.any_wrote(
        store.session
    ):
        return
    from memtend.sessions.earlier_work import earlier_work

    if work := earlier_work(store, prompt):
        files = list(work.files)
        while files[1:] and len(", ".join(files)) > budget * _FILES_SHARE:
            files.pop()
        label = f"Files changed when this was last worked on ({long_age(work.ended)})"
        yield _FILES_GIVEN, for_agent(one_line(f"{label}: {', '.join(files)}"))


def _notes(
    store: Store, shared: Store | None, hits: list[Hit], budget: int
) -> tuple[str, tuple[Hit, ...]]:
    """As many of the first hits as fit."""
    heading = for_agent(
        f"Possibly relevant notes from memory in {store.root} (may be out of date):"
    )
    if shared and any(hit.path.startswith(GLOBAL_PREFIX) for hit in hits):
        where = f"{GLOBAL_PREFIX} paths are in {shared.root} and hold in every project"
        heading += for_agent(f"\n({where})")
    while hits:
        pointers = [hit for hit in hits if hit.given == "pointer"]
        lead = _BEFORE_POINTERS * bool(pointers)
        room, notes = budget - utf16_length(heading + lead), dict[Hit, str]()
        # The passage comes last, and has what the pointers leave.
        for hit in reversed(hits):
            holder = shared if shared and hit.path.startswith(GLOBAL_PREFIX) else store
            notes[hit] = _note(holder, hit, room // (len(hits) - len(notes)))
            room -= utf16_length(notes[hit])
        if all(notes.values()):
            lines = [notes[hit] for hit in hits]
            lines.insert(len(hits) - len(pointers), lead)
            return heading + "".join(lines), tuple(hits)
        hits = hits[:-1]
    return "", ()


def _note(store: Store, hit: Hit, room: int) -> str:
    """The hit's line, or nothing if too little of it would fit to be of use."""
    entry = store.catalog.entry(hit.path.removeprefix(GLOBAL_PREFIX))
    facts = ", ".join(filter(None, [hit.type, entry and long_age(entry.modified), hit.standing]))
    label = for_agent(f"\n- {hit.path} ({facts}): ")
    if entry and (refusal := refusal_of(entry)):
        note = label + refusal
        return note if utf16_length(note) <= room else ""
    text = for_agent(" | ".join(_dated(store, entry, part) for part in _parts(hit, room) if part))
    room -= utf16_length(label)
    if room < min(_SHORTEST_PASSAGE, utf16_length(text)):
        return ""
    while utf16_length(text) > room:
        text = shortened_at_word(text, len(text) * room // utf16_length(text) - 1)
    return label + text


def _parts(hit: Hit, room: int) -> list[str]:
    passage, description = one_line(hit.snippet), one_line(hit.description)
    if hit.given == "pointer":
        return [shortened_at_word(description or passage, _LONGEST_POINTER)]
    # A description is often the body's own words, less their markup.
    is_repeated = _bare(description) in _bare(passage)
    return [passage] if is_repeated else [shortened_at_word(description, room // 3), passage]


def _bare(text: str) -> str:
    return " ".join(split_words(text.lower()))


def _dated(store: Store, entry: Entry | None, passage: str) -> str:
    if not (entry and may_hold_relative_date(passage)):
        return passage
    from memtend.sweep.relative_dates import dated_passage

    return dated_passage(store, entry, passage)
