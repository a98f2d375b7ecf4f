"""What session search asks of the model. Whatever goes wrong, it is left with keywords."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError, MemtendError
from memtend.search.semantic.meaning import readable_gist
from memtend.search.semantic.status import is_ready

if TYPE_CHECKING:
    from memtend.sessions.search.vectors import Question


def pending(database: Database) -> list[int]:
    """The sessions that lack vectors, the newest first. None do while no model is set up."""
    if not is_ready():
        return []
    select = "SELECT id FROM sessions WHERE id NOT IN (SELECT id FROM vectors) ORDER BY ended DESC"
    return [id for (id,) in database.rows(select)]


def embed_pending(database: Database, progress: Callable[[int, int], None] | None) -> int:
    """Returns how many sessions gained vectors."""
    ids = pending(database)
    if ids:
        with _or_keywords():
            from memtend.sessions.search.vectors import embed_sessions

            embed_sessions(database, ids, progress)
    return len(set(ids) - set(pending(database)))


def understand(database: Database, text: str) -> "Question | None":
    """The question as a vector. None if there is no model, or nothing to compare it with."""
    if (
        is_ready()
        and (gist := readable_gist(text))
        and database.value("SELECT 1 FROM vectors LIMIT 1")
    ):
        with _or_keywords():
            from memtend.sessions.search.vectors import Question

            return Question(database, gist)
    return None


@contextmanager
def _or_keywords() -> Iterator[None]:
    try:
        yield
    except DamagedDatabaseError:
        raise
    except (ImportError, MemtendError, ValueError):
        return
