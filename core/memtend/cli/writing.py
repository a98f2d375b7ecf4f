"""The commands `add`, `edit`, `rename`, `retype` and `index`."""

import os
import sys

import click

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.cli.arguments import ENTRY, TYPE
from memtend.cli.asking import confirm, offer, someone_is_there
from memtend.cli.options import json_option, with_store
from memtend.cli.output import note, print_json, say
from memtend.cli.reports import report_operation
from memtend.folder.entry import TYPES
from memtend.folder.scan import MAX_FILE_BYTES
from memtend.history.records import Operation
from memtend.store.editor import BrokenHeaderError, chosen_editor, edit_outside
from memtend.store.rename import names_of_old_type
from memtend.store.store import Store

commands = click.Group()


@commands.command()
@with_store
@click.option("--type", type=TYPE, required=True, help="user, feedback, project or reference.")
@click.option("--name", required=True, help="A short name. The file is named after it.")
@click.option("--description", required=True, help="One line, which also goes into the index.")
@json_option
def add(store: Store, type: str, name: str, description: str, as_json: bool) -> None:
    """Add an entry and its index line. The body is read from stdin.

    JSON: {path}
    """
    if sys.stdin.isatty():
        end = "Ctrl+Z and Enter" if os.name == "nt" else "Ctrl+D"
        note(f"Type the body, then {end} on an empty line. Ctrl+C cancels.")
    body = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(body) > MAX_FILE_BYTES:
        raise MemtendError(
            f"The body on stdin is larger than the limit of {MAX_FILE_BYTES >> 20} MB. "
            "Nothing was added."
        )
    entry = store.add(type=type, name=name, description=description, body=decode(body))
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
    before = store.entry(entry)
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
    after = store.entry(before.path)
    redescribed = after.description not in ("", before.description)
    if redescribed and after.indexed and _wants_index_line(index):
        operation = _joined(operation, store.set_index_hook(after.path, after.description))
    report_operation(operation, as_json)


def _wants_index_line(choice: bool | None) -> bool:
    if choice is not None:
        return choice
    if offer("Put the new description in the index line too, where the agent reads it?"):
        return True
    note("The index line stays as it is. To update it, use --description with --index.")
    return False


def _joined(first: Operation, second: Operation) -> Operation:
    return first._replace(paths=tuple(dict.fromkeys(first.paths + second.paths)))


@commands.command()
@click.argument("entry", type=ENTRY)
@click.argument("new_name")
@with_store
@json_option
def rename(store: Store, entry: str, new_name: str, as_json: bool) -> None:
    """Rename an entry. Its index line and the links to it follow.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.rename(entry, new_name), as_json)


@commands.command()
@click.argument("entry", type=ENTRY)
@click.argument("type", type=TYPE)
@with_store
@click.option(
    "--follow/--no-follow",
    default=None,
    help="Whether a file name or index section that names the old type follows. A terminal asks.",
)
@json_option
def retype(store: Store, entry: str, type: str, follow: bool | None, as_json: bool) -> None:
    """Change an entry's type, and nothing else unless you ask.

    JSON: {changed, action, summary, paths}
    """
    path = store.entry(entry).path
    if follow is None and (places := " and ".join(names_of_old_type(store, path, type))):
        follow = offer(f"The old type is also in the {places}. Change it there too?")
        if not follow:
            note(f"The old type stays in the {places}. To change it there, repeat with --follow.")
    report_operation(store.retype(path, type, follow=bool(follow)), as_json)
    _note_unusual(type)


def _note_unusual(type: str) -> None:
    """Any type is kept, so a typo would pass unseen."""
    if type.lower() not in TYPES:
        note(f"The usual types are {', '.join(TYPES)}. '{type}' is kept as it is.")


@commands.command("index")
@click.argument("entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY...")
@with_store
@json_option
def add_to_index(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Add entries to the index, so that the agent knows of them.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.add_to_index(list(entries)), as_json)
