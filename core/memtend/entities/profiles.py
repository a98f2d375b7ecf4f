"""The entities of a store, and all that is known of one."""

import json
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from memtend.base.errors import EntryNotFoundError, MemtendError
from memtend.entities.mentions import (
    Name,
    is_about,
    key_of,
    linked,
    name_query,
    names_around,
    names_near,
    own_names,
)
from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.schema import path_of
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import SessionInfo
from memtend.sessions.search.schema import SPAN, passage_range
from memtend.store.store import Store
from memtend.text.words import Query

# A longer request is mostly something pasted.
_PASSAGES_TYPED = 2


def sessions_about(sessions: Sessions, path: str, names: list[Name], own: list[str]) -> set[str]:
    """The sessions in which the person or the agent spoke of the entity at `path`."""
    if not own:
        return set()
    sessions.level_index()
    with sessions.index.database() as database:
        rows = database.rows(
            "SELECT session, text FROM passages "
            f"JOIN sessions ON sessions.id = passages.id / {SPAN} "
            "WHERE role IN ('person', 'agent') AND "
            "passages.id IN (SELECT rowid FROM passage_words WHERE passage_words MATCH ?)",
            name_query(own),
        )
    found: set[str] = set()
    for session, text in rows:
        if session not in found and is_about(path, text, names):
            found.add(session)
    return found


def typed(sessions: Sessions, session: str) -> Iterator[str]:
    """The start of each thing that the person said, masked."""
    with sessions.index.database() as database:
        id = database.value("SELECT id FROM sessions WHERE session = ?", session) or 0
        rows = database.rows(
            "SELECT uuid, text FROM passages WHERE id BETWEEN ? AND ? AND role = 'person'",
            *passage_range(id),
        )
    for _, passages in groupby(rows, key=itemgetter(0)):
        yield "".join(text for _, text in islice(passages, _PASSAGES_TYPED))


class Entity(NamedTuple):
    """`kind` is person, project or organisation."""

    path: str
    name: str
    kind: str
    aliases: tuple[str, ...] = ()


class Profile(NamedTuple):
    """Both lists have the latest first. `last_seen` is 0 if it never came up."""

    memories: list[Entry]
    sessions: list[SessionInfo]
    last_seen: float


def entities(store: Store) -> list[Entity]:
    """In the order of their names."""
    store.catch_up()
    rows = store.catalog.rows(
        "SELECT path, entities.name, entities.kind, aliases FROM entities JOIN files USING (id)"
    )
    found = (
        Entity(path_of(path), name, kind, tuple(json.loads(aliases)))
        for path, name, kind, aliases in rows
    )
    return sorted(found, key=lambda entity: (key_of(entity.name), entity.path))


def find_entity(store: Store, reference: str) -> Entity:
    """By its path, or by any name that it answers to."""
    known = {entity.path: entity for entity in entities(store)}
    if reference in known:
        return known[reference]
    paths = answering_to(store.catalog, reference) or [
        entry.path for entry in store.catalog.lookup(reference) if entry.path in known
    ]
    if not paths:
        raise EntryNotFoundError(
            f"No person, project or organisation is called {reference!r}. "
            "`memtend entities` lists them."
        )
    if len(paths) > 1:
        raise MemtendError(f"{reference!r} could be {' or '.join(paths)}. Give the path.")
    return known[paths[0]]


def answering_to(catalog: Catalog, name: str) -> list[str]:
    words = key_of(name).split()
    return sorted(known.path for known in names_near(catalog, Query(name)) if known.words == words)


def profile(store: Store, path: str) -> Profile:
    store.catch_up()
    catalog = store.catalog
    linking = (catalog.entry(source) for source in catalog.backlinks(path) if source != path)
    entries = {*linked(catalog, path), *filter(None, linking)}
    memories = sorted(entries, key=lambda entry: (-entry.modified, entry.path))
    sessions = _sessions(store, path) if Sessions.exists() else []
    moments = [entry.modified for entry in memories] + [info.ended for info in sessions]
    return Profile(memories, sessions, max([store.history.usage.tally(path).last_used, *moments]))


def _sessions(store: Store, path: str) -> list[SessionInfo]:
    names = names_around(store.catalog, path)
    with Sessions.open() as sessions:
        about = sessions_about(sessions, path, names, own_names(names, path))
        return [info for info in sessions.list(project=store.project) if info.session in about]
