"""The `sessions` commands."""

import sys
from collections import Counter
from itertools import pairwise, takewhile
from operator import eq
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from memtend.base.characters import counted, decode
from memtend.base.clock import iso, local_time
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.cli.options import (
    ENTRY,
    MOMENT,
    Group,
    idle_dir_option,
    json_option,
    limit_option,
    with_store,
    yes_option,
)
from memtend.cli.output import (
    Cell,
    confirm,
    note,
    print_json,
    print_table,
    progress_bar,
    report_forgotten,
    say,
)
from memtend.cli.store_choice import F, choice_in
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import ImportReport, SessionInfo, facts_of, speaker_of, words_of
from memtend.sessions.database import as_file
from memtend.sessions.forget import forget_quoted, is_only_quoted
from memtend.sessions.policy import client_retention_days, is_keeping, read_policy
from memtend.sessions.sources import position_of, source_of
from memtend.store.store import Store

_CAUSES_NAMED = 8


commands = click.Group()

_SHORT_ID = 8
_AROUND = 6
_COLOURS = {"person": "green", "agent": "cyan"}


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
    policy = read_policy(only_to_show=True)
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
    policy = read_policy(only_to_show=True)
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


@commands.group(cls=Group)
@idle_dir_option
@json_option
def sessions(as_json: bool) -> None:
    """Keep, search and read the transcripts of past sessions.

    SESSION is an id, or the start of one. Secrets are masked, except by `export`.
    """


for _command in (import_, forget, status):
    sessions.add_command(_command)


def _filters(command: F) -> F:
    for option in (
        click.option("--file", metavar="PATH", help="Only sessions that wrote this file."),
        click.option("--until", type=MOMENT, help="Only sessions begun by TIME."),
        click.option("--since", type=MOMENT, help="Only sessions active since TIME, such as 2w."),
        click.option(
            "--project",
            type=click.Path(path_type=Path),
            metavar="DIR",
            default=lambda: choice_in(click.get_current_context()).project,
            help="Only sessions of this project; `.` is the present one.",
        ),
    ):
        command = option(command)
    return command


@sessions.command("list")
@_filters
@limit_option(None)
@idle_dir_option
@json_option
def list_(as_json: bool, **filters: Any) -> None:
    """List the kept sessions of all projects, newest first.

    JSON: [{session, client, project, cwd, title, kind, started, ended, files, parent, agent,
    prompts, size}]
    """
    if not Sessions.exists():
        _nothing(as_json)
        return
    with Sessions.open() as archive:
        found, short = archive.list(**filters), _short_ids(archive)
    if not found:
        _nothing(as_json)
    elif as_json:
        print_json(list(map(session_json, found)))
    else:
        print_table(
            [
                Cell(short.get(info.session, info.session), "yellow"),
                Cell(local_time(info.ended), "dim"),
                Cell(Path(info.project).name),
                Cell("subagent" if info.parent else info.kind, "dim"),
                Cell(info.title),
            ]
            for info in found
        )


@sessions.command()
@click.argument("text", nargs=-1, required=True)
@_filters
@limit_option(10)
@idle_dir_option
@json_option
def search(text: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Search the kept sessions of all projects: one result for each, best first.

    JSON: [{session, title, project, time, uuid, snippet, score}]
    """
    if not Sessions.exists():
        _nothing(as_json)
        return
    with Sessions.open() as archive:
        hits, short = archive.search(" ".join(text), **filters), _short_ids(archive)
    if not hits:
        _nothing(as_json)
    elif as_json:
        print_json([hit._asdict() | {"time": iso(hit.time)} for hit in hits])
    else:
        for hit in hits:
            name = Cell(short.get(hit.session, hit.session), "yellow")
            place = Cell(f"{local_time(hit.time)}  {Path(hit.project).name}", "dim")
            print_table([[name, place, Cell(hit.title)]])
            say(f"  {hit.snippet}")


@sessions.command()
@click.argument("session")
@idle_dir_option
@json_option
def show(session: str, as_json: bool) -> None:
    """Print a session as a conversation. SESSION#UUID gives the turns around that record.

    JSON: {session, title, uuid, turns: [{role, text, time, uuid, tool, files, error}]}
    """
    name, _, uuid = session.partition("#")
    _show(name, uuid, as_json)


@sessions.command()
@click.argument("entry", type=ENTRY)
@with_store
@json_option
def source(store: Store, entry: str, as_json: bool) -> None:
    """Print the moment that an entry came from.

    JSON: {session, title, uuid, turns: [{role, text, time, uuid, tool, files, error}]}
    """
    path = store.entry(entry).path
    if not (found := source_of(store, path)):
        raise MemtendError(
            f"No kept session is known to be the source of {path}. "
            "Run `memtend sessions import`, or look for it with `memtend sessions search`."
        )
    _show(*found, as_json)


@sessions.command()
@click.argument("session")
@idle_dir_option
def export(session: str) -> None:
    """Print a transcript's original bytes, secrets and all."""
    with Sessions.open() as archive:
        chunks = archive.export(session)
        if sys.stdout.isatty():
            for line in as_file(chunks):
                say(decode(line.rstrip(b"\r\n")))
        else:
            for chunk in chunks:
                click.echo(chunk, nl=False)


def _show(session: str, uuid: str, as_json: bool) -> None:
    with Sessions.open() as archive:
        info, conversation = archive.info(session), archive.conversation(session)
    turns = conversation.turns
    if uuid:
        position = position_of(conversation, uuid)
        turns = turns[max(position - _AROUND, 0) : position + _AROUND + 1]
    if as_json:
        listed = [
            turn._asdict() | {"time": iso(turn.time) if turn.time else None} for turn in turns
        ]
        print_json({"session": info.session, "title": info.title, "uuid": uuid, "turns": listed})
        return
    say(info.title)
    say(f"{info.session} · {facts_of(info)}", "dim")
    for turn in turns:
        mark = "▶ " if uuid and turn.uuid == uuid else ""
        when = f"  {local_time(turn.time)}" if turn.time and turn.role == "person" else ""
        say(f"\n{mark}{speaker_of(turn)}{when}", _COLOURS.get(turn.role, "dim"))
        say(indent(words_of(turn), "  "), "" if turn.role in _COLOURS else "dim")


def _short_ids(archive: Sessions) -> dict[str, str]:
    """The shortest starts that tell the sessions apart."""
    names = sorted(archive.register.sizes())
    shared = [0, *(sum(takewhile(bool, map(eq, *pair))) for pair in pairwise(names)), 0]
    return {
        name: name[: max(_SHORT_ID, max(neighbours) + 1)]
        for name, neighbours in zip(names, pairwise(shared), strict=False)
    }


def _nothing(as_json: bool) -> None:
    if as_json:
        print_json([])
    else:
        note("No sessions found. `memtend sessions import` takes in new ones.")
