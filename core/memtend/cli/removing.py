"""The commands `archive`, `prune` and `forget`."""

import click

from memtend.cli.arguments import ANY_ENTRY, ENTRY
from memtend.cli.asking import confirm
from memtend.cli.options import json_option, with_store, yes_option
from memtend.cli.output import print_json
from memtend.cli.reports import report_forgotten, report_operation
from memtend.store.references import find_path
from memtend.store.store import Store

commands = click.Group()

_entries_argument = click.argument(
    "entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY..."
)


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

    store.catch_up()
    path = find_path(store.catalog, store.history, entry)
    if not yes:
        confirm(f"Erase {path} and all its history? This cannot be undone.")
    holders = sessions_holding(store, path)
    copies = store.forget(path)
    copies += [f"session {info.session} (`memtend sessions forget` erases it)" for info in holders]
    if as_json:
        print_json({"path": path, "copies": copies})
    else:
        report_forgotten(path, copies)
