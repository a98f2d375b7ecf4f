"""Taking what was forgotten out of the syntheses: their kept state, and their reports."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from memtend.base.characters import decode, split_lines
from memtend.base.database import Database
from memtend.base.errors import NewerFormatError
from memtend.history.reports import literal, read_report, report_files, write_report

_GONE = "(forgotten)"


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
    """Reword or blank a sighting that lost a quote. Returns each old text with its replacement."""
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
