"""The `audit` command."""

import os
import sys
from typing import Any

import click

from memtend.audit import trail
from memtend.audit.record import EVERYONE, MAIN, Note, Record, decisions_from, slug
from memtend.audit.trail import find_file, load, read_trail, text_of
from memtend.audit.writer import add_record
from memtend.base.characters import counted
from memtend.base.clock import iso
from memtend.cli.options import MOMENT, Group, json_option, limit_option, with_store
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.cli.store_choice import store_options
from memtend.store.store import Store

commands = click.Group()

_since_option = click.option("--since", type=MOMENT, help="Only records since TIME, such as 2w.")


@commands.group(cls=Group)
@store_options
@json_option
def audit(as_json: bool) -> None:
    """Read and add to the trail of what agents did.

    RECORD is DAY/FILE as `audit list` gives it, or the file's name alone.
    """


@audit.command()
@click.option("--agent", default=MAIN, metavar="NAME", help=f"Who did it. The default is {MAIN}.")
@click.option("--activity", default="", help="The piece of work, in a few words.")
@click.option("--summary", default="", help="What happened.")
@click.option("--action", "actions", multiple=True, help="A thing done. May be repeated.")
@click.option("--decision", default="", help="What was chosen.")
@click.option("--option", "options", multiple=True, help="Another choice. May be repeated.")
@click.option("--why", default="", help="The reason for the decision.")
@click.option("--data", multiple=True, help="A figure or finding. May be repeated.")
@click.option(
    "--file", "files", metavar="PATH", multiple=True, help="A file written. May be repeated."
)
@click.option("--note", "message", default="", help="A note for another agent's next brief.")
@click.option("--to", default=EVERYONE, metavar="NAME", help="Its addressee. The default is all.")
@with_store
@json_option
def add(
    store: Store,
    decision: str,
    options: tuple[str, ...],
    why: str,
    message: str,
    to: str,
    as_json: bool,
    **parts: Any,
) -> None:
    """Add to today's record of an agent and activity.

    JSON: the record, as in `audit list`.
    """
    record = add_record(
        store,
        session=os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
        decisions=decisions_from(decision, options, why),
        notes=(Note(to, message),) if message.strip() else (),
        **parts,
    )
    if as_json:
        print_json(_json(record))
    else:
        say(f"Recorded in {record.reference}.")


@audit.command("list")
@click.option("--agent", metavar="NAME", help="Only this agent's records.")
@_since_option
@click.option("--until", type=MOMENT, help="Only records before TIME.")
@limit_option(None)
@with_store
@json_option
def list_(store: Store, agent: str | None, limit: int | None, as_json: bool, **span: Any) -> None:
    """List the records, newest first.

    JSON: [{reference, time, agent, activity, session, summary, actions, commands, errors,
    decisions: [{text, options, why}], data, files, notes: [{to, text}], automatic, parent}]
    """
    found = read_trail(store, **span)
    chosen = [each for each in found.records if not agent or slug(each.agent) == slug(agent)]
    records = chosen[::-1][:limit]
    for reference, message in found.problems:
        note(f"Skipped {reference}: {message}")
    if as_json:
        print_json(list(map(_json, records)))
    elif records:
        print_table([Cell(each.reference, "yellow"), Cell(_tally(each))] for each in records)
    else:
        note("No audit records. Hooks write them after `memtend setup`, as does `audit add`.")


@audit.command()
@click.argument("record")
@with_store
@json_option
def show(store: Store, record: str, as_json: bool) -> None:
    """Print a record, with any secret masked.

    JSON: the record, as in `audit list`, with its `text` and the absolute path of its `file`.
    """
    file = find_file(store, record)
    if as_json:
        print_json(_json(load(file)) | {"text": text_of(file), "file": file.path})
    else:
        say(text_of(file).rstrip())


@audit.command()
@click.option("--fix", is_flag=True, help="Give a header to the records that have none.")
@_since_option
@with_store
@json_option
def validate(store: Store, fix: bool, since: float | None, as_json: bool) -> None:
    """Check the records' structure and completeness. Exit 1 if there is an error.

    JSON: [{rule, severity, reference, message, fixable}]
    """
    for reference in trail.fix(store, since) if fix else ():
        note(f"Gave {reference} a header.")
    flaws = trail.validate(store, since)
    if as_json:
        print_json([flaw._asdict() for flaw in flaws])
    else:
        for flaw in flaws:
            colour = "red" if flaw.severity == "error" else ""
            say(f"{flaw.severity:5}  {flaw.reference}: {flaw.message}", colour)
        if fixable := sum(flaw.fixable for flaw in flaws):
            note(f"`memtend audit validate --fix` mends {fixable:,} of these.")
        elif not flaws:
            say("The audit trail is in order.")
    if any(flaw.severity == "error" for flaw in flaws):
        sys.exit(1)


def _json(record: Record) -> dict[str, object]:
    return record._asdict() | {
        "time": iso(record.time),
        "decisions": [decision._asdict() for decision in record.decisions],
        "notes": [each._asdict() for each in record.notes],
    }


def _tally(record: Record) -> str:
    parts = {
        "decision": record.decisions,
        "note": record.notes,
        "file": record.files,
        "command": record.commands,
        "error": record.errors,
    }
    counts = (counted(len(items), noun) for noun, items in parts.items() if items)
    return ", ".join(counts) or record.summary
