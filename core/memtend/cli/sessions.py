"""The `sessions` group, and those of its commands that only read."""

import sys
from itertools import pairwise, takewhile
from operator import eq
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from memtend.base.characters import decode
from memtend.base.clock import iso, local_time
from memtend.base.errors import MemtendError
from memtend.cli import keeping
from memtend.cli.arguments import ENTRY, MOMENT
from memtend.cli.choosing import F, choice_in
from memtend.cli.keeping import session_json
from memtend.cli.options import Group, idle_dir_option, json_option, limit_option, with_store
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import facts_of, speaker_of, words_of
from memtend.sessions.database import as_file
from memtend.sessions.sources import position_of, source_of
from memtend.store.store import Store

commands = click.Group()

_SHORT_ID = 8
_AROUND = 6
_COLOURS = {"person": "green", "agent": "cyan"}


@commands.group(cls=Group)
@idle_dir_option
@json_option
def sessions(as_json: bool) -> None:
    """Keep, search and read the transcripts of past sessions.

    SESSION is an id, or the start of one. Secrets are masked, except by `export`.
    """


for _command in (keeping.import_, keeping.forget, keeping.status):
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
