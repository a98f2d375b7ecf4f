"""The commands `stores`, `move` and `copy`."""

from pathlib import Path

import click

from memtend.base.characters import counted, one_line
from memtend.base.clock import iso, short_age
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.cli.options import ENTRY, Group, idle_dir_option, json_option, with_store
from memtend.cli.output import (
    Cell,
    note,
    note_failure,
    print_json,
    print_table,
    report_operation,
    say,
)
from memtend.cli.store_choice import FOLDER, choice_in, stranded_hints
from memtend.machine.global_store import create_global, is_global
from memtend.machine.moves import move_entries
from memtend.machine.places import open_project
from memtend.machine.projects import shared_slugs
from memtend.machine.roles import open_role
from memtend.machine.stores import Summary, add_place, find_places, remove_place, summaries
from memtend.machine.stranded import split_roles
from memtend.store.store import Store

commands = click.Group()

_HEADINGS = ("Store", "Entries", "Index", "Active", "Findings", "", "Folder")

_folder_argument = click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")


@commands.group(cls=Group, invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.option("--check", is_flag=True, help="Count the findings anew, which takes longer.")
@idle_dir_option
@json_option
@click.pass_context
def stores(context: click.Context, check: bool, as_json: bool) -> None:
    """List every store on this machine.

    Findings are as of each store's last check, and null if it has had none. A stranded store is
    one that no agent loads any more. `dir` is absolute.

    JSON: [{dir, entries, stranded, name, kind, project, role, read_only, index_fraction,
    last_activity, findings, problem}]
    """
    if context.invoked_subcommand:
        return
    if check:
        from memtend.sweep.runner import check_everywhere

        list(check_everywhere(find_places(), note_failure, proposals=False))
    found = summaries()
    if as_json:
        print_json(list(map(_json, found)))
    elif found:
        print_table([[Cell(heading, "dim") for heading in _HEADINGS], *map(_row, found)])
        _print_notes(found)
    else:
        note("No stores. Start one with `memtend init`, or add yours with `memtend stores add`.")


@stores.command()
@_folder_argument
@click.option(
    "--project",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The project that the memory is about.",
)
@idle_dir_option
def add(folder: Path, project: Path | None) -> None:
    """Put a folder of your own on the list."""
    say(f"Listed as {add_place(folder, project).label}.")


@stores.command()
@_folder_argument
@idle_dir_option
def remove(folder: Path) -> None:
    """Take a folder of your own off the list. Its files and history stay."""
    say(f"{remove_place(folder).label} is off the list. Its files and history stay.")


def _row(summary: Summary) -> list[Cell]:
    place, fraction = summary.place, summary.index_fraction
    marks = ["stranded"] * place.stranded + ["adopted"] * place.adopted
    marks += ["read-only"] * place.read_only
    return [
        Cell(place.label),
        Cell(f"{summary.entries:,}"),
        Cell(f"{fraction:.0%}" if fraction else "", "red" if fraction > 1 else ""),
        Cell(short_age(summary.last_activity) if summary.last_activity else ""),
        Cell("" if summary.findings is None else f"{summary.findings:,}"),
        Cell(", ".join(marks), "yellow"),
        Cell(abbreviate(place.root), "dim"),
    ]


def _print_notes(found: list[Summary]) -> None:
    for summary in found:
        if summary.problem:
            note(one_line(f"{summary.place.label}: {summary.problem}"))
    if stranded := sum(summary.stranded for summary in found):
        say(
            f"\nNo agent loads {counted(stranded, 'stranded store')}. To merge one, run "
            "`memtend adopt FOLDER` in the project that it belongs to."
        )
    for hint in stranded_hints(click.get_current_context()):
        say(f"\n{hint}", "yellow")
    for shared in shared_slugs():
        say(f"\n{shared.message}\n{shared.advice}", "yellow")
    for split in split_roles(summary.place for summary in found):
        say(f"\n{split.message}\n{split.advice}", "yellow")


def _json(summary: Summary) -> dict[str, object]:
    place = summary.place
    return {
        "dir": str(place.root),
        "entries": summary.entries,
        "stranded": place.stranded,
        "name": place.label,
        "kind": place.kind,
        "project": str(place.project) if place.project else None,
        "role": place.role,
        "read_only": place.read_only,
        "index_fraction": round(summary.index_fraction, 3),
        "last_activity": iso(summary.last_activity) if summary.last_activity else None,
        "findings": summary.findings,
        "problem": summary.problem,
    }


def _add_command(verb: str) -> None:
    @commands.command(
        verb,
        help=f"{verb.capitalize()} entries to another store, with their index lines.\n\n"
        "Nothing is overwritten. One `undo`, in either store, covers both.\n\n"
        "JSON: {changed, action, summary, paths}",
    )
    @click.argument("entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY...")
    @with_store
    @click.option("--to", type=FOLDER, metavar="DIR", help="To this memory folder.")
    @click.option("--to-project", type=FOLDER, metavar="DIR", help="To this project's memory.")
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
