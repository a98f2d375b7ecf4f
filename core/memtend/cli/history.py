"""The commands that show what changed, and those that take it back."""

import sys

import click

from memtend.base.characters import counted, one_line
from memtend.base.clock import iso
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.base.person import require_person
from memtend.cli.options import (
    ANY_ENTRY,
    MOMENT,
    NUMBER,
    json_option,
    limit_option,
    with_store,
    yes_option,
)
from memtend.cli.output import (
    FOLDER_GONE,
    Cell,
    change_json,
    change_row,
    confirm,
    note,
    print_diff,
    print_json,
    print_table,
    report_operation,
    say,
    table_lines,
)
from memtend.cli.store_choice import choice_in, stranded_hints
from memtend.folder.index import MAX_LINES, MAX_UNITS
from memtend.history.history import mass_deletion, still_gone, unseen_deletions
from memtend.history.records import Change, Operation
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
    `log` gives them. `mass_deletion` holds the paths, if many entries vanished. `tokens` is an
    estimate of what every session starts with; `context` lists the files.

    JSON: {dir, entries, index: {lines, units, cut}, tokens: {total, instructions, index, brief},
    unindexed, unseen, mass_deletion}
    """
    from memtend.agent.session_context import start_cost
    from memtend.cli.context import cost_json, cost_line

    if mark_seen:
        require_person("mark changes as seen")
    count, index = count_entries(store), store.status().index
    cwd = choice_in(click.get_current_context()).start_folder
    cost = start_cost(store, cwd)
    unindexed = unindexed_paths(store)
    unseen = store.history.unseen()
    vanished = {each.id: each.path for each in still_gone(store.history, mass_deletion(unseen))}
    if as_json:
        print_json(
            {
                "dir": str(store.root),
                "entries": count,
                "index": {"lines": index.lines, "units": index.units, "cut": index.cut},
                "tokens": cost_json(cost),
                "unindexed": unindexed,
                "unseen": [change_json(change) for change in reversed(unseen)],
                "mass_deletion": list(vanished.values()),
            }
        )
    else:
        say(f"{abbreviate(store.root)}: {counted(count, 'entry', 'entries')}")
        if not store.root.exists():
            say(FOLDER_GONE, "red")
        if cost.total:
            say(cost_line(cost))
        _print_index(store.catalog.owner.name, index, unindexed)
        _print_unseen([change for change in reversed(unseen) if change.id not in vanished])
        _print_vanished(list(vanished.values()))
        _print_stranded(store)
    if mark_seen:
        store.history.mark_seen([change.id for change in unseen])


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


@commands.command()
@with_store
@json_option
def undo(store: Store, as_json: bool) -> None:
    """Take back your last operation, also one made in the panes.

    It never overwrites a later change by someone else. For the agent's changes, use `revert`.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.undo(), as_json)


@commands.command()
@with_store
@json_option
def redo(store: Store, as_json: bool) -> None:
    """Repeat the operation that you last undid.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.redo(), as_json)


@commands.command()
@click.argument("ids", type=NUMBER, nargs=-1, required=True, metavar="ID...")
@with_store
@json_option
def revert(store: Store, ids: tuple[int, ...], as_json: bool) -> None:
    """Take back changes by anyone, and keep what came later. The ids are in `log`.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.revert(*ids), as_json)


@commands.command()
@click.argument("entries", type=ANY_ENTRY, nargs=-1, metavar="[ENTRY]...")
@with_store
@click.option("--version", type=NUMBER, metavar="ID", help="This version of ENTRY, from `log`.")
@click.option("--deleted", is_flag=True, help="Every entry whose deletion you have not yet seen.")
@click.option("--as-of", type=MOMENT, help="The whole folder as it was at TIME, after a preview.")
@yes_option
@json_option
def restore(
    store: Store,
    entries: tuple[str, ...],
    version: int | None,
    deleted: bool,
    as_of: float | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Bring back entries, an earlier version, or the whole folder.

    An entry that was archived, pruned or deleted by anyone returns with its index line.
    `--as-of` works even when the folder is gone. Any restore can be undone.

    JSON: {changed, action, summary, paths}
    """
    if bool(entries) + deleted + (as_of is not None) != 1:
        raise click.UsageError("Give one of ENTRY, --deleted and --as-of.")
    if version is not None and len(entries) != 1:
        raise click.UsageError("--version goes with exactly one ENTRY.")
    if as_of is not None:
        operation = _rewind(store, as_of, yes)
    else:
        operation = store.restore(*entries or _unseen_deletions(store), version=version)
    report_operation(operation, as_json)


def _print_index(tool: str, index: IndexState, unindexed: list[str]) -> None:
    if index.path is None:
        say(f"This folder is {tool}'s." if tool else "There is no index.")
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
    for hint in stranded_hints(click.get_current_context(), store.root):
        say(f"\n{hint}", "yellow")


def _print_vanished(paths: list[str]) -> None:
    if paths:
        say(f"\nMass deletion: {counted(len(paths), 'entry', 'entries')} gone", "red")
        print_table(([Cell(path)] for path in paths), indent="  ")
        say("Bring them back with `memtend restore --deleted` or `memtend restore ENTRY`.")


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


def _unseen_deletions(store: Store) -> list[str]:
    store.catch_up()
    if paths := unseen_deletions(store.history):
        return paths
    raise MemtendError(
        "No entry was deleted since you last looked. `memtend log` goes further back."
    )


def _rewind(store: Store, moment: float, yes: bool) -> Operation:
    steps = store.rewind_preview(moment)
    if moment < (began := store.history.fact("first seen")):
        note(f"History begins at {iso(began)[:19]}, so this goes back no further than that.")
        moment = began
    if steps:
        note(f"To put the folder back as it was at {iso(moment)[:19]}:")
        width = max(len(verb) for verb, _ in steps)
        note("\n".join(f"  {verb:{width}}  {one_line(path)}" for verb, path in steps))
        if not yes:
            confirm(f"Change {counted(len(steps), 'file')}?")
    return store.rewind(moment)
