"""Opening the four panes, on the user's memory or on the demo."""

import sys

import click

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import abbreviate
from memtend.cli.asking import someone_is_there
from memtend.cli.options import open_store
from memtend.cli.output import note
from memtend.store.store import Store

commands = click.Group()


@commands.command()
def demo() -> None:
    """Watch a scripted agent write to a throwaway sample store.

    Your own memory and history are not touched.
    """
    _require_terminal()
    from memtend.demo.stage import demo_store
    from memtend_tui.app import run

    with demo_store() as store:
        run(store)


def open_panes(context: click.Context) -> None:
    try:
        store = open_store(context)
    except NoStoreError as error:
        if not someone_is_there():
            raise
        _offer_a_start(context, error)
        return
    with store:
        _require_terminal()
        from memtend_tui.app import run

        run(store)
        if not store.catalog.count():
            from memtend.cli.stores import stranded_hints

            for hint in stranded_hints(context, store.root):
                note(hint)


def _offer_a_start(context: click.Context, error: NoStoreError) -> None:
    from memtend.cli.stores import stranded_hints

    for text in (error, *stranded_hints(context, error.default)):
        note(f"{text}\n")
    note(f"  c  create {abbreviate(error.default)}\n  d  open the demo\n  q  quit\n")
    choices = click.Choice(["c", "d", "q"], case_sensitive=False)
    answer = click.prompt("Which", type=choices, default="d", err=True)
    if answer == "c":
        Store.create(error.default).close()
        open_panes(context)
    elif answer == "d":
        context.invoke(demo)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _require_terminal() -> None:
    if not has_terminal():
        raise MemtendError(
            "The panes need a terminal. In a script, use a command: `memtend --help` lists them."
        )
