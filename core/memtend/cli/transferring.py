"""The commands `move` and `copy`."""

from pathlib import Path

import click

from memtend.base.errors import MemtendError
from memtend.cli.arguments import ENTRY
from memtend.cli.choosing import choice_in
from memtend.cli.options import json_option, with_store
from memtend.cli.reports import report_operation
from memtend.machine.global_store import create_global, is_global
from memtend.machine.places import open_project
from memtend.machine.roles import open_role
from memtend.machine.transfer import move_entries
from memtend.store.store import Store

commands = click.Group()

_FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)


def _add_command(verb: str) -> None:
    @commands.command(
        verb,
        help=f"{verb.capitalize()} entries to another store, with their index lines.\n\n"
        "Nothing is overwritten. One `undo`, in either store, covers both.\n\n"
        "JSON: {changed, action, summary, paths}",
    )
    @click.argument("entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY...")
    @with_store
    @click.option("--to", type=_FOLDER, metavar="DIR", help="To this memory folder.")
    @click.option("--to-project", type=_FOLDER, metavar="DIR", help="To this project's memory.")
    @click.option("--to-role", metavar="NAME", help="To this role's memory.")
    @click.option("--to-global", is_flag=True, help="To the global store, created if need be.")
    @json_option
    def command(
        store: Store,
        entries: tuple[str, ...],
        to: Path | None,
        to_project: Path | None,
        to_role: str | None,
        to_global: bool,
        as_json: bool,
    ) -> None:
        if sum(map(bool, (to, to_project, to_role, to_global))) != 1:
            raise click.UsageError("Give one of --to, --to-project, --to-role and --to-global.")
        paths = [store.entry(entry).path for entry in entries]
        if to_role:
            choice = choice_in(click.get_current_context())
            # The global store belongs to no project, so the role is that of the one at hand.
            project = choice.start_folder if is_global(store) else store.project
            destination = open_role(project, to_role, choice.folder)
        elif to_project:
            destination = open_project(to_project.expanduser())
        elif to and not to.expanduser().exists():
            raise MemtendError(f"{to} is not a folder. `memtend init --dir DIR` starts one.")
        else:
            destination = Store.open(to or create_global())
        with destination:
            report_operation(move_entries(store, paths, destination, copy=verb == "copy"), as_json)


_add_command("move")
_add_command("copy")
