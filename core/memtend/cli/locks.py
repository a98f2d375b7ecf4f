"""The commands `lock` and `unlock`."""

import click

from memtend.cli.options import ANY_ENTRY, ENTRY, json_option, with_store
from memtend.cli.output import note, report_operation
from memtend.store import locks
from memtend.store.store import Store

commands = click.Group()


@commands.command()
@click.argument("entries", type=ENTRY, nargs=-1, required=True, metavar="ENTRY...")
@with_store
@json_option
def lock(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Keep the agent from changing entries. It can propose a change.

    Any other change to one, or to its index line, is an error in `check`. Locking it again accepts
    that change. Your own edits through memtend are always allowed.

    JSON: {changed, action, summary, paths}
    """
    done = locks.lock(store, entries)
    note_backstop()
    report_operation(done, as_json, changed=bool(done.paths))


@commands.command()
@click.argument("entries", type=ANY_ENTRY, nargs=-1, required=True, metavar="ENTRY...")
@with_store
@json_option
def unlock(store: Store, entries: tuple[str, ...], as_json: bool) -> None:
    """Let the agent change entries again.

    JSON: {changed, action, summary, paths}
    """
    done = locks.unlock(store, entries)
    note_backstop()
    report_operation(done, as_json, changed=bool(done.paths))


def note_backstop() -> None:
    from memtend.agent.setup.backstop import keep_in_step

    if remark := keep_in_step():
        note(remark)
