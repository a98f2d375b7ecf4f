"""The commands `status` and `log`."""

import sys

import click

from memtend.base.characters import counted
from memtend.base.paths import abbreviate
from memtend.cli.arguments import ANY_ENTRY
from memtend.cli.options import json_option, limit_option, with_store
from memtend.cli.output import Cell, note, print_diff, print_json, print_table, say, table_lines
from memtend.cli.reports import FOLDER_GONE, change_json, change_row
from memtend.folder.index import MAX_LINES, MAX_UNITS
from memtend.history.mass_deletion import mass_deletion, still_gone
from memtend.history.records import Change
from memtend.machine.roles import count_entries, unindexed_paths
from memtend.search.catalog import IndexState
from memtend.store.store import Store
from memtend.text.diff import DiffLine, diff_lines

commands = click.Group()

_SCREENFUL = 20
_NEARLY_FULL = 0.9


@commands.command()
@with_store
@click.option("--mark-seen", is_flag=True, help="Report these changes for the last time.")
@json_option
def status(store: Store, mark_seen: bool, as_json: bool) -> None:
    """Show how full the index is, and the changes you have not seen.

    `cut` holds the entries whose index lines the agent will not load. `unseen` holds changes as
    `log` gives them. `mass_deletion` holds the paths, if many entries vanished.

    JSON: {dir, entries, index: {lines, units, cut}, unindexed, unseen, mass_deletion}
    """
    count, index = count_entries(store), store.status().index
    unindexed = unindexed_paths(store)
    unseen = store.history.unseen()
    vanished = {each.id: each.path for each in still_gone(store.history, mass_deletion(unseen))}
    if as_json:
        print_json(
            {
                "dir": str(store.root),
                "entries": count,
                "index": {"lines": index.lines, "units": index.units, "cut": index.cut},
                "unindexed": unindexed,
                "unseen": [change_json(change) for change in reversed(unseen)],
                "mass_deletion": list(vanished.values()),
            }
        )
    else:
        say(f"{abbreviate(store.root)}: {counted(count, 'entry', 'entries')}")
        if not store.root.exists():
            say(FOLDER_GONE, "red")
        _print_index(index, unindexed)
        _print_unseen([change for change in reversed(unseen) if change.id not in vanished])
        _print_vanished(list(vanished.values()))
        _print_stranded(store)
    if mark_seen:
        store.history.mark_seen([change.id for change in unseen])


def _print_index(index: IndexState, unindexed: list[str]) -> None:
    if index.path is None:
        say("There is no index.")
        return
    say(
        f"{index.path} is {index.fraction:.0%} full: {index.lines:,} of {MAX_LINES} lines, "
        f"{index.units:,} of {MAX_UNITS:,} characters",
        "yellow" if index.fraction >= _NEARLY_FULL else "",
    )
    _print_section(
        "Past the point where the agent stops reading",
        [[Cell(path)] for path in index.cut],
        "Make room with `memtend archive ENTRY`, or shorten the index.",
    )
    _print_section(
        "Not in the index",
        [[Cell(path)] for path in unindexed],
        "Add one with `memtend index ENTRY`.",
    )


def _print_unseen(changes: list[Change]) -> None:
    _print_section(
        "Changes you have not seen",
        [change_row(change) for change in changes],
        "Read them with `memtend log --diff`, take one back with `memtend revert ID`,\n"
        "or keep them all with `memtend status --mark-seen`.",
    )


def _print_section(title: str, rows: list[list[Cell]], advice: str) -> None:
    if not rows:
        return
    say(f"\n{title} ({len(rows):,}):", "yellow")
    print_table(rows[:_SCREENFUL], indent="  ")
    if rows[_SCREENFUL:]:
        say(f"  and {len(rows) - _SCREENFUL:,} more, which --json lists")
    say(advice, "dim")


def _print_stranded(store: Store) -> None:
    from memtend.cli.other_stores import stranded_hints

    for hint in stranded_hints(click.get_current_context(), store.root):
        say(f"\n{hint}", "yellow")


def _print_vanished(paths: list[str]) -> None:
    if paths:
        say(f"\nMass deletion: {counted(len(paths), 'entry', 'entries')} gone", "red")
        print_table(([Cell(path)] for path in paths), indent="  ")
        say("Bring them back with `memtend restore --deleted` or `memtend restore ENTRY`.")


@commands.command()
@click.argument("entry", type=ANY_ENTRY, required=False)
@with_store
@click.option("--diff", is_flag=True, help="Show the lines that each change added and removed.")
@limit_option(None, f"Show at most N. A terminal gets {_SCREENFUL} by default, a script all.")
@json_option
def log(store: Store, entry: str | None, diff: bool, limit: int | None, as_json: bool) -> None:
    """List who changed what, newest first. ENTRY may be one that was deleted.

    The actor is `you`, `agent` or `outside`. An id names a change for `revert`, and the version
    that it made for `show` and `restore`. With `--diff`, each object also has `diff`.

    JSON: [{id, time, actor, action, path, moved_from}]
    """
    if limit is None and sys.stdout.isatty() and not as_json:
        changes = store.log(entry, limit=_SCREENFUL + 1)
        _print_changes(store, changes[:_SCREENFUL], diff)
        if changes[_SCREENFUL:]:
            note("There are older changes. Use --limit N to see more.")
    elif as_json:
        print_json([_logged(store, change, diff) for change in store.log(entry, limit=limit)])
    else:
        _print_changes(store, store.log(entry, limit=limit), diff)


def _logged(store: Store, change: Change, diff: bool) -> dict[str, object]:
    if not diff:
        return change_json(change)
    return change_json(change) | {"diff": [sign + text for sign, text in _diff(store, change)]}


def _print_changes(store: Store, changes: list[Change], diff: bool) -> None:
    for change, line in zip(changes, table_lines(map(change_row, changes)), strict=True):
        click.echo(line)
        if diff:
            print_diff(_diff(store, change))


def _diff(store: Store, change: Change) -> list[DiffLine]:
    return diff_lines(store.history.text(change.before), store.history.text(change.after), 1)
