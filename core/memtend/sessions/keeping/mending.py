"""Making what was salvaged of a damaged archive agree with itself again."""

from contextlib import suppress

from memtend.base.characters import counted
from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError
from memtend.sessions.keeping.chunks import read_chunks
from memtend.sessions.keeping.register import Register


def mend(database: Database) -> list[str]:
    """Drop each session that is no longer whole. Returns a phrase for the loss, if any."""
    register = Register(database)
    sizes = register.sizes()
    spoiled = [session for session in sizes if not _is_whole(database, session, sizes[session])]
    for session in spoiled:
        register.remove(session)
    database.run("DELETE FROM chunks WHERE session NOT IN (SELECT session FROM sessions)")
    # So that the next import reads every transcript, and takes in again what was lost.
    database.run("DELETE FROM sightings")
    loss = f"{counted(len(spoiled), 'kept session')}, which `sessions import` may find again"
    return [loss] if spoiled else []


def _is_whole(database: Database, session: str, size: int) -> bool:
    with suppress(DamagedDatabaseError):
        return sum(map(len, read_chunks(database, session))) == size
    return False
