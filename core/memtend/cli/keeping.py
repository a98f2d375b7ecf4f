"""The commands `sessions import`, `sessions forget` and `sessions status`."""

from collections import Counter
from pathlib import Path

import click

from memtend.base.characters import counted
from memtend.base.clock import iso
from memtend.base.paths import abbreviate
from memtend.cli.asking import confirm
from memtend.cli.options import idle_dir_option, json_option, yes_option
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.cli.progress import progress_bar
from memtend.cli.reports import report_forgotten
from memtend.sessions.archive import Sessions
from memtend.sessions.forget import forget_quoted, is_only_quoted
from memtend.sessions.policy import client_retention_days, is_keeping, read_policy
from memtend.sessions.records import ImportReport, SessionInfo

_CAUSES_NAMED = 8


@click.command("import")
@click.argument("paths", type=click.Path(path_type=Path), nargs=-1, metavar="[PATH]...")
@idle_dir_option
@json_option
def import_(paths: tuple[Path, ...], as_json: bool) -> None:
    """Keep the transcripts in these files and folders, or else those of all three clients.

    It takes only what is new, and is safe to repeat or interrupt. What it leaves out is counted
    on stderr. The result has the sessions that are new or have grown.

    JSON: [{session, client, project, cwd, title, kind, started, ended, files, parent, agent,
    prompts, size}]
    """
    with Sessions.open() as sessions:
        with progress_bar("Importing") as progress:
            report = sessions.import_files(paths, progress)
        if sessions.index.count_pending():
            with progress_bar("Embedding") as progress:
                sessions.index.embed_pending(progress)
        taken = [info for name in report.sessions if (info := sessions.register.get(name))]
    if as_json:
        print_json(list(map(session_json, taken)))
    else:
        say(f"{counted(len(taken), 'session')} new or grown, {report.unchanged:,} unchanged.")
        _show_status()
    for info in taken:
        if (first := info.session.rpartition("~")[0]) and info.session[-1].isdigit():
            note(f"{info.session} has the id of {first} but other contents. Both are kept.")
    _note_leftovers(report)


@click.command()
@click.argument("session")
@yes_option
@idle_dir_option
@json_option
def forget(session: str, yes: bool, as_json: bool) -> None:
    """Erase a session and its subagents for good. It is never imported again.

    Its passages in the inbox, its automatic note and its automatic audit record go too; entries
    that came of it stay. Afterwards, it names the places that still hold a copy. If its
    transcript is not kept, give the whole id.

    JSON: {session, copies}
    """
    with Sessions.open() as sessions:
        if is_only_quoted(sessions, session):
            if not yes:
                confirm(f"Erase all that is kept of session {session}? This cannot be undone.")
            copies = forget_quoted(sessions, session)
        else:
            info = sessions.info(session)
            session = info.session
            if not yes:
                held = counted(len(sessions.register.family(session)), "transcript")
                confirm(f"Erase “{info.title}” ({session}, {held})? This cannot be undone.")
            copies = sessions.forget(session)
    if as_json:
        print_json({"session": session, "copies": copies})
    else:
        report_forgotten(f"session {session}", copies)


@click.command()
@idle_dir_option
@json_option
def status(as_json: bool) -> None:
    """Show how much is kept, and for how long.

    Sizes are in bytes. A `retention_days` of 0 is for ever.

    JSON: {sessions, size, original_size, keep, retention_days, client_retention_days, excluded}
    """
    if not as_json:
        _show_status()
        return
    policy = read_policy()
    count, size, original_size = _holdings()
    print_json(
        {
            "sessions": count,
            "size": size,
            "original_size": original_size,
            "keep": is_keeping(),
            "retention_days": policy.retention_days,
            "client_retention_days": client_retention_days(Path.cwd()),
            "excluded": list(map(str, policy.excluded)),
        }
    )


def session_json(info: SessionInfo) -> dict[str, object]:
    return info._asdict() | {"started": iso(info.started), "ended": iso(info.ended)}


def _holdings() -> tuple[int, int, int]:
    """How many sessions, their bytes on disk, and those of the originals."""
    if not Sessions.exists():
        return 0, 0, 0
    with Sessions.open() as sessions:
        sizes = sessions.register.sizes()
        return len(sizes), sessions.size(), sum(sizes.values())


def _show_status() -> None:
    policy = read_policy()
    count, size, original_size = _holdings()
    days = policy.retention_days
    rows = {
        "Kept": f"{counted(count, 'session')}: {_megabytes(original_size)} of transcripts, "
        f"{_megabytes(size)} on disk",
        "Retention": f"{counted(days, 'day')} after a session ends" if days else "for ever",
        "Originals": "Claude Code deletes them after "
        f"{counted(client_retention_days(Path.cwd()), 'day')} (cleanupPeriodDays)",
        "Hooks": "keep new sessions"
        if is_keeping()
        else "keep nothing until `memtend setup CLIENT --keep-sessions`",
        "Excluded": ", ".join(map(abbreviate, policy.excluded)),
    }
    print_table([Cell(label, "dim"), Cell(text)] for label, text in rows.items() if text)


def _note_leftovers(report: ImportReport) -> None:
    if report.skipped:
        note(f"Files left out: {_tally(report.skipped)}.")
    if report.records:
        note(f"Records kept but not understood: {_tally(report.records)}.")
    if report.expired:
        note(f"Erased as past the retention: {counted(report.expired, 'session')}.")
    for problem in report.problems:
        note(problem)


def _tally(causes: Counter[str]) -> str:
    named = [f"{cause} ({count:,})" for cause, count in causes.most_common(_CAUSES_NAMED)]
    unnamed = len(causes) - len(named)
    return ", ".join(named) + (f" and {counted(unnamed, 'other kind')}" if unnamed else "")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
