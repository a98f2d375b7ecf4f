"""The commands `list` and `show`."""

import sys

import click

from memtend.base.clock import iso, long_age, short_age
from memtend.cli.options import (
    ANY_ENTRY,
    NUMBER,
    json_option,
    limit_option,
    with_filter,
    with_store,
)
from memtend.cli.output import (
    FOLDER_GONE,
    Cell,
    entry_json,
    note,
    print_file,
    print_json,
    print_table,
    type_cell,
)
from memtend.cli.store_choice import stranded_hints
from memtend.folder.entry import Entry
from memtend.folder.layout import is_instruction_file
from memtend.machine.roles import without_role_notes
from memtend.search.hits import Filter
from memtend.store.index_lines import lacking_a_line
from memtend.store.instruction_files import as_entry
from memtend.store.references import find_instruction_file
from memtend.store.store import Store

commands = click.Group()

_PLACEMENT_MARKS = {"cut": "not loaded", "unindexed": "unindexed"}


@commands.command("list")
@with_store
@with_filter
@limit_option(None)
@json_option
def list_entries(store: Store, where: Filter, limit: int | None, as_json: bool) -> None:
    """List the entries, in the order of the index.

    JSON: [{path, name, description, type, indexed, status, modified, problem, link, locked}]
    """
    entries = list(filter(where.matches, store.entries(archived=where.archived)))
    entries = (entries if where.archived else without_role_notes(store.root, entries))[:limit]
    locks = store.history.locks.all()
    if as_json:
        print_json([entry_json(entry) | {"locked": entry.path in locks} for entry in entries])
    elif entries:
        lacking = {entry.path for entry in lacking_a_line(store.catalog, entries)}
        print_table(_row(each, each.path in locks, each.path in lacking) for each in entries)
    elif not store.root.exists():
        note(FOLDER_GONE)
    elif where != Filter():
        note("No entry fits these filters.")
    else:
        note("\n".join(["No entries.", *stranded_hints(click.get_current_context(), store.root)]))


@commands.command()
@click.argument("entry", type=ANY_ENTRY)
@with_store
@click.option("--version", type=NUMBER, metavar="ID", help="An earlier version, from `log`.")
@json_option
def show(store: Store, entry: str, version: int | None, as_json: bool) -> None:
    """Print an entry, the index, the handoff or an instruction file.

    A pipe gets the exact bytes. On a terminal, control characters are shown as symbols, and a note
    says when the entry was last confirmed. In JSON, `confirmed` is null if it never was.

    JSON: [{path, name, description, type, indexed, status, modified, problem, link, text,
    confirmed}]
    """
    text = store.read(entry, version)
    if not as_json:
        print_file(text)
        if not (version is None and sys.stdout.isatty()):
            return
    shown = _as_it_is(store, entry) if version is None else _as_it_was(store, version, text)
    moment = store.history.decisions.confirmed().get(shown.path) if version is None else None
    if as_json:
        print_json([entry_json(shown) | {"text": text, "confirmed": moment and iso(moment)}])
    elif moment:
        note(f"Confirmed {long_age(moment)}.")


def _row(entry: Entry, is_locked: bool, lacks_line: bool) -> list[Cell]:
    is_marked = not entry.archived and (entry.indexed or lacks_line)
    placement = _PLACEMENT_MARKS.get(entry.placement, "") if is_marked else ""
    link = entry.target and f"{'unseen ' * entry.withheld}link to {entry.target}"
    marks = "".join(
        f"[{mark}] " for mark in (link, "locked" * is_locked, placement, entry.status) if mark
    )
    return [
        type_cell(entry.type),
        Cell(short_age(entry.modified), "dim"),
        Cell(entry.path),
        Cell(marks + (entry.problem or entry.description), "red" if entry.problem else "dim"),
    ]


def _as_it_is(store: Store, reference: str) -> Entry:
    path = find_instruction_file(store.history, reference)
    return as_entry(store, path) if path else store.entry(reference)


def _as_it_was(store: Store, version: int, text: str) -> Entry:
    from memtend.base.characters import encode
    from memtend.folder.entry import FileState
    from memtend.folder.parser import parse_entry

    change = store.history.change(version)
    if is_instruction_file(change.path):
        return as_entry(store, change.path)._replace(modified=change.time)
    entry = parse_entry(FileState(change.path, encode(text), modified=change.time)).entry
    today = store.catalog.entry(change.path)
    return entry._replace(placement=today.placement) if today else entry
