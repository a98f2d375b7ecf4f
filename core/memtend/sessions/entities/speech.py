"""What was said in archived sessions, read from their search index."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

from memtend.sessions.archive import Sessions
from memtend.sessions.entities.linking import is_about, name_query
from memtend.sessions.entities.mentions import Name
from memtend.sessions.finding.schema import SPAN, passage_range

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
