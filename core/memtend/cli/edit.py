"""The commands that start a store, and that add, change and remove entries."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memtend.base.characters import decode
from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import abbreviate
from memtend.base.person import require_person
from memtend.cli.options import ANY_ENTRY, ENTRY, TYPE, json_option, with_store, yes_option
from memtend.cli.output import (
    confirm,
    note,
    offer,
    print_json,
    report_forgotten,
    report_operation,
    say,
    someone_is_there,
)
from memtend.cli.store_choice import choice_in, open_store, store_options
from memtend.folder.entry import TYPES
from memtend.folder.layout import is_instruction_file
from memtend.folder.scan import MAX_FILE_BYTES
from memtend.history.records import Operation
from memtend.store.instruction_files import as_entry
from memtend.store.references import find_instruction_file, find_path
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.store.new_store import Layout

commands = click.Group()


_entries_argument = click.argument(
    "entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY..."
)


@commands.command()
@with_store
@click.option("--type", type=TYPE, required=True, help="user, feedback, project or reference.")
@click.option("--name", required=True, help="A short name. The file is named after it.")
@click.option("--description", required=True, help="One line, which also goes into the index.")
@click.option("--when", multiple=True, metavar="PHRASE", help="When it applies. May be repeated.")
@click.option(
    "--command",
    "commands",
    multiple=True,
    metavar="PATTERN",
    help="A command that brings it up, such as 'git stash*'. May be repeated.",
)
@click.option(
    "--file",
    "files",
    multiple=True,
    metavar="GLOB",
    help="Files that bring it up, such as 'db/**'. May be repeated.",
)
@json_option
def add(
    store: Store, type: str, name: str, description: str, as_json: bool, **lists: tuple[str, ...]
) -> None:
    """Add an entry and its index line. The body is read from stdin.

    JSON: {path}
    """
    from memtend.folder.cues import checked_cues

    cues = checked_cues(**lists)
    if sys.stdin.isatty():
        end = "Ctrl+Z and Enter" if os.name == "nt" else "Ctrl+D"
        note(f"Type the body, then {end} on an empty line. Ctrl+C cancels.")
    body = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(body) > MAX_FILE_BYTES:
        raise MemtendError(
            f"The body on stdin is larger than the limit of {MAX_FILE_BYTES >> 20} MB. "
            "Nothing was added."
        )
    entry = store.add(
        type=type, name=name, description=description, body=decode(body), metadata=cues
    )
    _note_unusual(type)
    if as_json:
        print_json({"path": entry.path})
    else:
        say(f"Done: add {entry.path}")


@commands.command()
@click.argument("entry", type=ENTRY)
@with_store
@click.option("--description", help="Set the description instead of opening an editor.")
@click.option(
    "--index/--no-index",
    default=None,
    help="Whether a new description also goes into the index line. A terminal asks.",
)
@click.option("--yes", is_flag=True, help="Save without asking, even if that breaks the header.")
@json_option
def edit(
    store: Store, entry: str, description: str | None, index: bool | None, yes: bool, as_json: bool
) -> None:
    """Edit an entry in $VISUAL or $EDITOR, or set its description.

    If the agent changes the entry meanwhile, the two sets of changes are merged.

    JSON: {changed, action, summary, paths}
    """
    from memtend.store.editor import BrokenHeaderError, chosen_editor, edit_outside

    file = description is None and find_instruction_file(store.history, entry)
    before = as_entry(store, file) if file else store.entry(entry)
    if description is not None:
        follow = before.indexed and _wants_index_line(index)
        report_operation(store.describe(before.path, description, index=follow), as_json)
        return
    if not (chosen_editor() or someone_is_there()):
        raise MemtendError(
            "There is no terminal to edit in. Give --description, set EDITOR to a program that "
            f"needs none, or change {store.root / before.path} directly."
        )
    try:
        operation = edit_outside(store, before.path, force=yes)
    except BrokenHeaderError as error:
        note(str(error))
        confirm("Save it anyway?")
        operation = store.save(before.path, error.text, base=error.base)
    after = before if file else store.entry(before.path)
    redescribed = after.description not in ("", before.description)
    if redescribed and after.indexed and _wants_index_line(index):
        operation = _joined(operation, store.set_index_hook(after.path, after.description))
    report_operation(operation, as_json)


_instructions_option = click.option(
    "--instructions/--no-instructions",
    default=None,
    help="Whether instruction files that name the entry follow too. A terminal asks.",
)


@commands.command()
@click.argument("entry", type=ENTRY)
@click.argument("new_name")
@with_store
@_instructions_option
@json_option
def rename(
    store: Store, entry: str, new_name: str, instructions: bool | None, as_json: bool
) -> None:
    """Rename an entry. Its index line and the links to it follow.

    JSON: {changed, action, summary, paths}
    """
    from memtend.machine.instruction_edits.citations import files_naming, rename_with

    files = [] if instructions is False else files_naming(store, entry)
    change = partial(rename_with, store, entry, new_name)
    report_operation(_with_citations(store, change, files, instructions), as_json)


@commands.command()
@click.argument("entry", type=ENTRY)
@click.argument("type", type=TYPE)
@with_store
@click.option(
    "--follow/--no-follow",
    default=None,
    help="Whether a file name or index section that names the old type follows. A terminal asks.",
)
@_instructions_option
@json_option
def retype(
    store: Store,
    entry: str,
    type: str,
    follow: bool | None,
    instructions: bool | None,
    as_json: bool,
) -> None:
    """Change an entry's type, and nothing else unless you ask.

    JSON: {changed, action, summary, paths}
    """
    from memtend.machine.instruction_edits.citations import files_naming_old_type, retype_with
    from memtend.store.rename import names_of_old_type

    path = store.entry(entry).path
    if follow is None and (places := " and ".join(names_of_old_type(store, path, type))):
        follow = offer(f"The old type is also in the {places}. Change it there too?")
        if not follow:
            note(f"The old type stays in the {places}. To change it there, repeat with --follow.")
    if follow:
        files = [] if instructions is False else files_naming_old_type(store, [path], type)
        change = partial(retype_with, store, [path], type)
        report_operation(_with_citations(store, change, files, instructions), as_json)
    else:
        report_operation(store.retype(path, type), as_json)
    _note_unusual(type)


@commands.command("index")
@click.argument("entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY...")
@with_store
@json_option
def add_to_index(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Add entries to the index, so that the agent knows of them.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.add_to_index(list(entries)), as_json)


@commands.command()
@_entries_argument
@with_store
@json_option
def archive(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Move entries out of the agent's sight, into the archive.

    `search --archived` still finds them, and `restore` brings them back.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.archive(*entries), as_json)


@commands.command()
@_entries_argument
@with_store
@json_option
def prune(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Remove entries from the folder and the index. History keeps them.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.prune(*entries), as_json)


@commands.command()
@click.argument("entry", type=ANY_ENTRY)
@with_store
@yes_option
@json_option
def forget(store: Store, entry: str, yes: bool, as_json: bool) -> None:
    """Erase an entry for good, from history and caches too.

    This cannot be undone. Afterwards, it names the places that still hold a copy.

    JSON: {path, copies}
    """
    from memtend.sessions.sources import sessions_holding

    require_person("erase an entry for good")
    store.catch_up()
    path = find_path(store.catalog, store.history, entry)
    if not yes:
        what = (
            f"the history of {path}" if is_instruction_file(path) else f"{path} and all its history"
        )
        confirm(f"Erase {what}? This cannot be undone.")
    holders = sessions_holding(store, path)
    copies = store.forget(path)
    copies += [f"session {info.session} (`memtend sessions forget` erases it)" for info in holders]
    if as_json:
        print_json({"path": path, "copies": copies})
    else:
        report_forgotten(path, copies)


@commands.command()
@store_options
@click.option(
    "--layout",
    type=click.Choice(["typed", "plain"]),
    default="typed",
    help="typed (the default) has MEMORY.md, as in Claude Code; plain has index.md and subfolders.",
)
@json_option
@click.pass_context
def init(context: click.Context, layout: "Layout", as_json: bool) -> None:
    """Create a memory folder: at --dir, or else where the agent will look for it.

    With --role, that is .claude/agent-memory/NAME in the project, or NAME inside --dir.
    A folder that already has an index is left as it is.

    JSON: {dir, created}
    """
    from memtend.machine.global_store import create_global

    try:
        with open_store(context) as store:
            root: Path = store.root
            created = store.status().index.path is None
    except NoStoreError as error:
        root, created = error.default, True
    if choice_in(context).is_global:
        create_global(layout)
    Store.create(root, layout).close()
    # What the first look finds counts as reviewed, so it must come before the agent's first write.
    with open_store(context) as store:
        store.catch_up()
    if as_json:
        print_json({"dir": str(root), "created": created})
    elif created:
        say(f"Created {abbreviate(root)}. `memtend setup` connects an agent to it.")
    else:
        say(f"{abbreviate(root)} is already a memory folder. Nothing changed.")


def _with_citations(
    store: Store, change: Callable[[list[str]], Operation], files: list[str], update: bool | None
) -> Operation:
    """Rename by `change`, which is given those of the instruction files that are to follow."""
    from memtend.machine.instruction_edits.citations import names_with_sharing

    names = names_with_sharing(store, files)
    if files and update is None and store.actor == "you":
        update = offer(f"It is named in {names}. Update that too?")
    operation = change(files if update else [])
    if files and operation.id and update:
        note(f"Updated {names}.")
    elif files and operation.id:
        note(f"The old name stays in {names}. To update it, undo and repeat with --instructions.")
    return operation


def _wants_index_line(choice: bool | None) -> bool:
    if choice is not None:
        return choice
    if offer("Put the new description in the index line too, where the agent reads it?"):
        return True
    note("The index line stays as it is. To update it, use --description with --index.")
    return False


def _joined(first: Operation, second: Operation) -> Operation:
    return first._replace(paths=tuple(dict.fromkeys(first.paths + second.paths)))


def _note_unusual(type: str) -> None:
    """Any type is kept, so a typo would pass unseen."""
    if type.lower() not in TYPES:
        note(f"The usual types are {', '.join(TYPES)}. '{type}' is kept as it is.")
