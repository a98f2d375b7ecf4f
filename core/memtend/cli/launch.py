"""Opening the four panes, here or beside the agent, and the status line that stands in for them."""

import gc
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import abbreviate
from memtend.base.person import require_person
from memtend.cli.output import note, someone_is_there
from memtend.cli.store_choice import (
    choice_in,
    chosen_folder,
    open_store,
    store_options,
    stranded_hints,
)
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.places import Place

commands = click.Group()


@commands.command()
def demo() -> None:
    """Watch a scripted agent write to a throwaway sample store.

    Your own memory and history are not touched.
    """
    _require_terminal()
    from memtend.demo.stage import demo_store, read_tip
    from memtend.machine.places import Place

    with demo_store() as store:
        sample = Place(store.root, store.project.name, "project", store.project)
        run_panes(store, places=[sample], tip=read_tip())


@commands.command("open")
@store_options
@click.pass_context
def open_beside(context: click.Context) -> None:
    """Open the panes beside this terminal, in tmux, zellij or WezTerm.

    The focus stays here, and nothing opens twice. Elsewhere, it says what to run.
    """
    from memtend.machine import multiplexers

    options = choice_in(context).arguments
    try:
        with open_store(context) as store:
            root = store.root
    except NoStoreError as error:
        if options:
            raise
        root = error.default  # The panes offer to create it.
    if not multiplexers.open_beside(options, f"memtend {abbreviate(root)}"):
        note("The panes are open already.")


@commands.command()
@store_options
@click.pass_context
def statusline(context: click.Context) -> None:
    """Print a segment for the client's status line, given its payload on stdin.

    It has the unseen changes, how full the index is, and whether a sweep is due. It prints
    nothing where there is no memory, and always exits 0.
    """
    from memtend.agent.status_line.segment import run

    with suppress(MemtendError):
        run(str(chosen_folder(context) or ""), str(choice_in(context).project or ""))


def open_panes(context: click.Context, first_action: str = "") -> None:
    try:
        store = open_store(context)
    except NoStoreError as error:
        if not someone_is_there():
            raise
        _offer_a_start(context, error)
        return
    with store:
        _require_terminal()
        run_panes(store, first_action=first_action)


def run_panes(store: Store, **options: Any) -> None:
    """Run the TUI, and exit with its status: Textual prints a crash rather than raising it."""
    require_person("work in the panes")
    # Starting makes no garbage. The app turns the collector on again after its first frame.
    gc.disable()
    from memtend_tui.app import MemtendApp

    app = MemtendApp(store, **options)
    app.run()
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _offer_a_start(context: click.Context, error: NoStoreError) -> None:
    from memtend.machine.stores import summaries

    hints, others = stranded_hints(context, error.default), summaries()
    offers = {"a": "create it, and preview adopting the old memory"} if hints else {}
    if others:
        offers["s"] = f"switch to another store ({len(others):,} on this machine)"
    offers |= {"d": "open the demo", "q": "quit"}
    default = next(iter(offers))
    offers = {"c": f"create {abbreviate(error.default)}", **offers}
    for text in (error, *hints):
        note(f"{text}\n")
    note("".join(f"  {key}  {offer}\n" for key, offer in offers.items()))
    choices = click.Choice(list(offers), case_sensitive=False)
    answer = click.prompt("Which", type=choices, default=default, err=True)
    if answer in ("c", "a"):
        Store.create(error.default).close()
        open_panes(context, "adopt" if answer == "a" else "")
    elif answer == "s":
        _open_switcher(max(others, key=lambda each: (not each.stranded, each.last_activity)).place)
    elif answer == "d":
        context.invoke(demo)


def _open_switcher(behind: "Place") -> None:
    _require_terminal()
    from memtend.machine.places import open_place

    with open_place(behind) as store:
        run_panes(store, first_action="stores(False)", label=behind.label)


def _require_terminal() -> None:
    if not has_terminal():
        raise MemtendError(
            "The panes need a terminal. In a script, use a command: `memtend --help` lists them."
        )
