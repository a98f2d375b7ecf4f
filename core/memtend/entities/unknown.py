"""Names that keep coming up and match nothing, and the three things to do about one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.characters import one_line, printable
from memtend.base.errors import MemtendError
from memtend.entities.mentions import key_of, text_of
from memtend.entities.profiles import answering_to, find_entity, typed
from memtend.folder.header_edit import add_to_list
from memtend.history.records import Operation
from memtend.search.entities import FOLDERS, KINDS
from memtend.search.passages import best_passage
from memtend.sessions.archive import Sessions
from memtend.store.draft import Draft
from memtend.store.edits import add
from memtend.store.store import Store
from memtend.text.names import Sighting, sightings
from memtend.text.secrets import mask
from memtend.text.words import split_words

_LEAST_PLACES = 3
_RECENT_SESSIONS = 300
_EXAMPLE_LENGTH = 120
# A tool that is named a hundred times will once be said to "want" something.
_LEAST_CUED_SHARE = 0.1


class Unknown(NamedTuple):
    """`count` is how many memories and prompts have it."""

    name: str
    count: int  # type: ignore[assignment]  # hides tuple.count, which nobody needs
    example: str


def unknown_names(store: Store) -> list[Unknown]:
    """The most frequent first."""
    seen: dict[str, list[Sighting]] = defaultdict(list)
    in_lower_case: dict[str, int] = defaultdict(int)
    for text in _texts(store):
        cued_last = sorted(sightings(text), key=lambda sighting: sighting.is_cued)
        for key, sighting in {key_of(each.name): each for each in cued_last}.items():
            seen[key].append(sighting)
        for word in set(split_words(text)):
            in_lower_case[word] += word.islower()
    _join_first_names(seen)
    ignored = {key for (key,) in store.history.database.rows("SELECT key FROM ignored_names")}
    found = [
        _unknown(places)
        for key, places in seen.items()
        if len(places) >= max(_LEAST_PLACES, in_lower_case[key])
        and sum(place.is_cued for place in places) >= len(places) * _LEAST_CUED_SHARE
        and not all(place.is_doubtful for place in places)
        and key not in ignored
        and not answering_to(store.catalog, key)
    ]
    return sorted(found, key=lambda unknown: (-unknown.count, unknown.name))


def link_name(store: Store, name: str, path: str) -> Operation:
    """Make `name` an alias of an entity."""
    name, entity = _checked(name), find_entity(store, path)
    if entity.path in answering_to(store.catalog, name):
        raise MemtendError(f"{entity.path} already answers to {name!r}.")

    def plan(draft: Draft) -> None:
        draft.amend(entity.path, add_to_list(draft.text(entity.path), "aliases", name))
        draft.describe(f"link {name} to", [entity.path])

    return store.perform("edit", plan)


def create_entity(store: Store, name: str, kind: str) -> Operation:
    """Write an entry for it, in the subfolder for its kind if the store has one."""
    name = _checked(name)
    if kind not in KINDS:
        raise MemtendError(f"{kind!r} is not a kind. Give one of: {', '.join(KINDS)}.")
    folders = (each.name for each in store.root.iterdir() if each.is_dir())
    subfolder = next((folder for folder in folders if FOLDERS.get(folder.lower()) == kind), "")

    def plan(draft: Draft) -> None:
        add(
            draft,
            type="project" if kind == "project" else "reference",
            name=name,
            description=f"{'Who' if kind == 'person' else 'What'} {name} is",
            body="",
            metadata={"entity": kind},
            subfolder=subfolder,
        )

    return store.perform("add", plan)


def ignore_name(store: Store, name: str) -> None:
    key = key_of(_checked(name))
    store.history.database.run("INSERT OR IGNORE INTO ignored_names VALUES (?)", key)


def heed_name(store: Store, name: str) -> None:
    """Stop ignoring it."""
    store.history.database.run("DELETE FROM ignored_names WHERE key = ?", key_of(_checked(name)))


def _checked(name: str) -> str:
    if len(key_of(name)) <= 1:
        raise MemtendError("Give a name of at least two letters.")
    return one_line(printable(name).replace(",", " "))


def _texts(store: Store) -> Iterator[str]:
    yield from (text_of(store.catalog, entry) for entry in store.entries())
    if Sessions.exists():
        with Sessions.open() as sessions:
            sessions.level_index()
            recent = sessions.list(project=store.project, limit=_RECENT_SESSIONS)
            # A prompt that is sent again and again counts once.
            yield from dict.fromkeys(t for info in recent for t in typed(sessions, info.session))


def _join_first_names(seen: dict[str, list[Sighting]]) -> None:
    """Count "Priya" as "Priya Nair", if there is no other Priya."""
    full_names = defaultdict(list)
    for key in seen:
        if " " in key:
            full_names[key.partition(" ")[0]].append(key)
    for first, keys in full_names.items():
        if first in seen and len(keys) == 1 and len(seen[keys[0]]) > 1:
            seen[keys[0]] += seen.pop(first)


def _unknown(places: list[Sighting]) -> Unknown:
    telling = max(places, key=lambda place: place.is_cued)
    example = best_passage(mask(telling.line), split_words(telling.name), _EXAMPLE_LENGTH)
    return Unknown(places[0].name, len(places), one_line(example))
