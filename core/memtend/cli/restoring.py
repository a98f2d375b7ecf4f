"""The commands `undo`, `redo`, `revert` and `restore`."""

import click

from memtend.base.characters import counted, one_line
from memtend.base.clock import iso
from memtend.base.errors import MemtendError
from memtend.cli.arguments import ANY_ENTRY, MOMENT, NUMBER
from memtend.cli.asking import confirm
from memtend.cli.options import json_option, with_store, yes_option
from memtend.cli.output import note
from memtend.cli.reports import report_operation
from memtend.history.mass_deletion import unseen_deletions
from memtend.history.records import Operation
from memtend.store.store import Store

commands = click.Group()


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
