"""The `sync` command."""

from functools import partial

import click

from memtend.base.characters import one_line
from memtend.base.errors import NoStoreError
from memtend.base.git import without_login
from memtend.cli.asking import confirm, someone_is_there
from memtend.cli.choosing import open_store, store_options
from memtend.cli.options import json_option
from memtend.cli.output import note, print_json, say
from memtend.store.store import Store
from memtend.sync import sync as syncing
from memtend.sync.changes import MassDeletionError

commands = click.Group()


@commands.command()
@click.argument("remote", required=False)
@store_options
@click.option("--name", metavar="N", help="The store's name on the remote. Default: the project's.")
@click.option("--yes", "-y", is_flag=True, help="Send a mass deletion without asking.")
@click.option("--stop", is_flag=True, help="Forget the remote. Both sides keep their files.")
@json_option
def sync(remote: str | None, name: str | None, yes: bool, stop: bool, as_json: bool) -> None:
    """Keep this store the same on several machines, through a git remote.

    REMOTE is a URL or the path of a bare repository, and is remembered. A new, empty
    store receives what is there. A file that holds a secret is held back.

    JSON: {remote, name, received, sent, held: [{path, reason}], conflicts: [{path, copy}]}
    """
    if stop:
        if remote or name or as_json:
            raise click.UsageError("--stop goes without REMOTE, --name and --json.")
        _stop()
        return
    with _opened(create=remote is not None) as store:
        run = partial(syncing.sync, store, remote, name=name, may_prompt=someone_is_there())
        try:
            report = run(allow_deletions=yes)
        except MassDeletionError as error:
            note(str(error))
            confirm("Delete them on every machine?")
            report = run(allow_deletions=True)
    if as_json:
        if report.remark:
            note(report.remark)
        print_json(_as_json(report))
        return
    say("\n".join(filter(None, (report.remark, report.summary))))
    for path, reason in report.held.items():
        say(one_line(f"Held back {path}: {reason}"), "yellow")
    for path, copy in dict.fromkeys(conflict[:2] for conflict in report.conflicts):
        kept = f"this machine's text is in {copy}" if copy else "it now has both texts"
        say(one_line(f"Conflict in {path}: {kept}. `memtend sweep` settles it."), "yellow")


def _stop() -> None:
    with _opened(create=False) as store:
        known = syncing.stop_syncing(store)
    if known:
        say(f"Stopped syncing {known.name} with {without_login(known.remote)}. No file changed.")
    else:
        say("This store has no remote.")


def _opened(*, create: bool) -> Store:
    context = click.get_current_context()
    try:
        return open_store(context)
    except NoStoreError as error:
        if not create:
            raise
        error.default.mkdir(parents=True, exist_ok=True)
        return open_store(context)


def _as_json(report: syncing.SyncReport) -> dict[str, object]:
    return {
        "remote": report.remote,
        "name": report.name,
        "received": report.received,
        "sent": report.sent,
        "held": [{"path": path, "reason": reason} for path, reason in report.held.items()],
        "conflicts": [{"path": each.path, "copy": each.copy or None} for each in report.conflicts],
    }
