"""Taking a file's past out of history for good, with all that quotes it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from memtend.base.characters import decode, encode, split_lines
from memtend.base.database import Database
from memtend.base.errors import NewerFormatError
from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.history.reports import literal, read_report, report_files, write_report
from memtend.history.spool import Spool

# SQL: whether adding the entry, by a row's `change`, was not taken back. The log is asked, so every
# way to undo or redo counts. An entry that was pruned or moved still counts.
STILL_ADDED = """(
    SELECT later.after IS NOT NULL OR later.action NOT IN ('undo', 'revert', 'rewind')
    FROM changes AS added JOIN changes AS later ON later.path = added.path
    WHERE added.id = change AND later.id >= added.id
        AND (later.after IS NULL OR later.after = added.after)
    ORDER BY later.id DESC LIMIT 1
)"""
_ERASE = """UPDATE candidates
    SET verdict = 'erased', text = '', passage = '', why = '', entities = '[]' WHERE """


_GONE = "(forgotten)"


_USED_BLOBS = """
    SELECT before FROM changes UNION SELECT after FROM changes UNION SELECT blob FROM heads
"""


def erase_accepted(database: Database, changes: Iterable[int]) -> None:
    """Erase the candidates that became an entry by one of these changes."""
    database.run_many(_ERASE + "change = ?", ((change,) for change in changes))


def erase_caught(database: Database, session: str) -> None:
    """Erase the candidates that quote this session, and any model's error about it."""
    database.run(_ERASE + "session = ?", session)
    database.run("UPDATE bookmarks SET problem = '' WHERE session = ?", session)


def erase_session_quotes(database: Database, session: str) -> None:
    """Erase the session's quotes. A pattern that others show too stays, in their words."""
    _erase_citations(database, "session = ?", session)


def erase_entry_quotes(database: Database, path: str, changes: Collection[int]) -> None:
    """Erase the entry's quotes, and the topics that were about it or were made into it."""
    for topic, entry, change in database.rows("SELECT id, entry, change FROM topics"):
        if entry == path or change in changes:
            _erase_citations(database, "topic = ?", topic)
            database.run("UPDATE topics SET entry = '', change = NULL WHERE id = ?", topic)
            database.run("UPDATE sightings SET follow_up = '' WHERE topic = ?", topic)
    _erase_citations(database, "source = 'entry' AND reference = ?", path)


def reports_naming(home: Path, name: str) -> list[str]:
    """A phrase for each report that still has `name`, in the person's notes or a newer format."""
    files = report_files(home)
    return [f"the report {file}" for file in files if name in decode(file.read_bytes())]


def _erase_citations(database: Database, condition: str, value: object) -> None:
    cited = database.rows(f"SELECT topic, week, reference FROM citations WHERE {condition}", value)
    if not cited:
        return
    database.run(f"DELETE FROM citations WHERE {condition}", value)
    wordings: dict[str, str] = {}
    for topic, week in {(topic, week) for topic, week, _ in cited}:
        wordings |= _reword(database, topic, week)
    _rewrite_reports(database, {reference for _, _, reference in cited}, wordings)


def _reword(database: Database, topic: int, week: str) -> dict[str, str]:
    """Reword or blank a week's topic that lost a quote. Returns the new text for each old one."""
    key = "topic = ? AND week = ?"
    [(text, steps, is_quoted)] = database.rows(
        f"SELECT text, steps, confidence > 0 AND NOT by_model FROM sightings WHERE {key}",
        topic,
        week,
    )
    quote = database.value(f"SELECT quote FROM citations WHERE {key} ORDER BY time", topic, week)
    if not (quote and is_quoted):
        blank = "text = '', steps = '', subject = '', found = 0, advised = 0"
        database.run(f"UPDATE sightings SET {blank} WHERE {key}", topic, week)
        return dict.fromkeys(filter(None, [text, *steps.splitlines()]), _GONE)
    if steps:
        return {}
    database.run(f"UPDATE sightings SET text = ? WHERE {key}", quote, topic, week)
    return {text: quote}


def _rewrite_reports(database: Database, references: set[str], wordings: Mapping[str, str]) -> None:
    for file in report_files(database.path.parent):
        with suppress(NewerFormatError):
            before, notes = read_report(file)
            ours = "".join(
                line
                for line in split_lines(before)
                if not (line.startswith("  - ") and any(f" {r}`" in line for r in references))
            )
            for old in sorted(wordings, key=len, reverse=True):
                ours = ours.replace(literal(old), literal(wordings[old]))
            if ours != before:
                write_report(file, ours, notes)


def erase(
    history: History, changes: Collection[Change], without_entry: Callable[[str, bytes], bytes]
) -> list[str]:
    """Delete these changes, and pass every version of every index through `without_entry`.

    The caller then scrubs the database. Returns the other files that hold, or once held, one of
    the same texts.
    """
    database = history.database
    _erase_from_spool(history.spool, max(changes).path, without_entry)
    with database.transaction():
        database.run_many(
            "DELETE FROM undo_steps WHERE ? IN (operation, latest)",
            ((change.operation,) for change in changes),
        )
        database.run_many("DELETE FROM changes WHERE id = ?", ((change.id,) for change in changes))
        erase_accepted(database, [change.id for change in changes])
        erase_entry_quotes(database, max(changes).path, {change.id for change in changes})
        history.turns.erase_leading_to(changes)
        history.usage.erase(max(changes).path)
        history.decisions.erase(max(changes).path)
        history.news.erase({change.path for change in changes})
        history.locks.remove([max(changes).path])
        history.guards.remove(max(changes).path)
        history.sweeps.erase({change.path for change in changes})
        history.verifications.erase({change.path for change in changes})
        for path in history.heads.paths():
            if kind_of(path) == "index":
                _rewrite_versions(history, path, without_entry)
        revision = history.heads.revision
        if kind_of(path := max(changes).path) == "instructions":
            # The file stays, and the next look finds it as if for the first time.
            database.run("DELETE FROM heads WHERE path = ?", path)
        database.run(
            """DELETE FROM heads WHERE blob IS NULL AND problem = ''
            AND path NOT IN (SELECT path FROM changes UNION SELECT moved_from FROM changes)"""
        )
        used = {blob for (blob,) in database.rows(_USED_BLOBS)}
        history.blobs.erase({blob for (blob,) in database.rows("SELECT id FROM blobs")} - used)
        _move_past(history, revision)
    shared = {change.after for change in changes if change.after in used} - {None}
    holders = (database.rows("SELECT path FROM changes WHERE after = ?", blob) for blob in shared)
    return sorted({path for rows in holders for (path,) in rows})


def _move_past(history: History, revision: int) -> None:
    """Keep a mark from coming round again, although the newest head may be gone."""
    run = history.database.run
    newest = "SELECT path FROM heads ORDER BY revision DESC LIMIT 1"
    run(f"UPDATE heads SET revision = ? WHERE path = ({newest})", revision + 1)
    if not history.heads.revision:
        run("UPDATE facts SET value = lower(hex(randomblob(8))) WHERE name = 'epoch'")


def _rewrite_versions(history: History, path: str, rewrite: Callable[[str, bytes], bytes]) -> None:
    database = history.database
    rows = database.rows("SELECT id, before, after FROM changes WHERE path = ? ORDER BY id", path)
    replacements: dict[int | None, int | None] = {None: None}
    previous = None
    for change, before, after in rows:
        for blob in (before, after):
            if blob not in replacements:
                old = history.blobs.get(blob)
                new = rewrite(path, old)
                previous = blob if new == old else history.blobs.put(new, previous)
                replacements[blob] = previous
        if (replaced := (replacements[before], replacements[after])) != (before, after):
            database.run("UPDATE changes SET before = ?, after = ? WHERE id = ?", *replaced, change)
    database.run("DELETE FROM changes WHERE path = ? AND before = after AND moved_from = ''", path)


def _erase_from_spool(spool: Spool, path: str, rewrite: Callable[[str, bytes], bytes]) -> None:
    for name in spool.names():
        save = spool.get(name)
        if save is None or save.path == path:
            spool.remove([name])
        elif save.text and kind_of(save.path) == "index":
            text = decode(rewrite(save.path, encode(save.text)))
            if text != save.text:
                spool.put(save._replace(text=text, added=save.added and ""), name)
