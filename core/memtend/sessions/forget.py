"""Taking sessions out for good: when asked to, or when they pass the retention."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memtend.base.characters import encode
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import abbreviate
from memtend.folder.layout import AUDIT
from memtend.history.agent_sessions import note_file
from memtend.history.audits import Audits
from memtend.history.erasure import erase_caught, erase_session_quotes, reports_naming
from memtend.history.history import History
from memtend.sessions.conversation import SessionInfo
from memtend.sessions.database import Storage
from memtend.store.registry import Registry

# This file exists from the start of an erasure until its text has left the free pages too.
_UNSCRUBBED = "sessions.erasing"
_QUOTED = """SELECT 1 FROM visits WHERE session = ?1
    UNION SELECT 1 FROM candidates WHERE session = ?1 AND verdict != 'erased'"""


def forget(sessions: Storage, session: str) -> list[str]:
    """Erase a kept session and its subagents. Returns a phrase for each copy that remains."""
    database, register = sessions.database, sessions.register
    with database.transaction():
        family = register.family(session)
        paths = dict.fromkeys(register.path(info.session) for info in family)
        forks = register.select(
            "opening = (SELECT opening FROM sessions WHERE session = ?)", session
        )
        database.run("INSERT OR IGNORE INTO forgotten VALUES (?)", register.origin(session))
        database.run_many("DELETE FROM sightings WHERE path = ?", ((bytes(p),) for p in paths))
        _erase_audit_records(sessions, [info.session for info in family])
        _remove(sessions, family)
    _scrub(sessions)
    return [
        *(f"the client's own {abbreviate(path)}" for path in paths if path.exists()),
        *(f"session {fork.session}, a fork of it" for fork in forks if fork not in family),
        *_files_naming(sessions, session),
    ]


def is_only_quoted(sessions: Storage, session: str) -> bool:
    """Whether a store has something from the session, though its transcript is not kept."""
    if not session or sessions.register.get(session):
        return False
    found = [
        Audits(history.database).references(session) or history.database.value(_QUOTED, session)
        for _, history in _stores(sessions)
    ]
    return any(found)


def forget_quoted(sessions: Storage, session: str) -> list[str]:
    """Erase what stores hold of a session that is not kept. Returns the copies that remain."""
    sessions.database.run("INSERT OR IGNORE INTO forgotten VALUES (?)", session)
    _erase_audit_records(sessions, [session])
    _erase_from_stores(sessions, [session])
    original = "the client's own transcript, unless the client has deleted it"
    return [original, *_files_naming(sessions, session)]


def expire(sessions: Storage, horizon: float) -> int:
    """Erase the sessions that ended before `horizon`. A longer retention takes them in again."""
    _expire_prompts(sessions, horizon)
    if not (old := sessions.register.select("ended < ?", horizon)):
        return 0
    with sessions.database.transaction():
        sessions.database.run("DELETE FROM sightings WHERE ended > 0 AND ended < ?", horizon)
        _remove(sessions, old)
    _scrub(sessions)
    return len(old)


def finish_erasing(sessions: Storage) -> None:
    """Clear the free pages that an interrupted erasure left text in."""
    if (sessions.home / _UNSCRUBBED).exists():
        for _, history in _stores(sessions):
            history.database.scrub()
        _scrub(sessions)


def _expire_prompts(sessions: Storage, horizon: float) -> None:
    """Live keeps these also of sessions whose transcripts were never kept."""
    for _, history in _stores(sessions) if horizon > 0 else ():
        history.turns.expire(horizon)
        if history.database.value("SELECT changes()"):
            history.database.scrub()


def _files_naming(sessions: Storage, session: str) -> Iterator[str]:
    """The reports and records that name it in someone's own words, which memtend never erases."""
    for home, _ in _stores(sessions):
        yield from reports_naming(home, session)
        for file in sorted((home / AUDIT).glob("*/*.md")):
            if file.is_file() and encode(session) in file.read_bytes():
                yield f"the audit record {file}"


def _remove(sessions: Storage, doomed: Sequence[SessionInfo]) -> None:
    """Erase them everywhere, from the archive last, so that an interrupted call can be repeated."""
    names = [info.session for info in doomed]
    (sessions.home / _UNSCRUBBED).touch()
    _erase_from_stores(sessions, names)
    for name in names:
        with suppress(DamagedDatabaseError):  # A damaged index has emptied itself.
            sessions.index.remove(name)
        sessions.register.remove(name)


def _scrub(sessions: Storage) -> None:
    with suppress(DamagedDatabaseError):
        sessions.index.scrub()
    sessions.database.scrub()
    (sessions.home / _UNSCRUBBED).unlink(missing_ok=True)


def _erase_audit_records(sessions: Storage, names: Sequence[str]) -> None:
    """Only `forget` does this: audit records outlive the retention of transcripts."""
    for home, history in _stores(sessions):
        with history.database.transaction():
            for name in names:
                Audits(history.database).forget(home, name)


def _erase_from_stores(sessions: Storage, names: Sequence[str]) -> None:
    for home, history in _stores(sessions):
        database = history.database
        with database.transaction():
            for name in names:
                history.agent_sessions.erase(name)
                erase_caught(database, name)
                erase_session_quotes(database, name)
                note_file(home, name).unlink(missing_ok=True)
            changed = database.value("SELECT total_changes()")
        if changed:
            database.scrub()


def _stores(sessions: Storage) -> Iterator[tuple[Path, History]]:
    registry = Registry(sessions.home)
    with registry.database:
        homes = [registry.home_of(registration) for registration in registry.all()]
    for home in homes:
        history = History(home / "history.db")
        with history.database:
            yield home, history
