"""The options that several commands share, and the decorators that hand a command its store."""

import os
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from memtend.base.errors import EntryNotFoundError, NoStoreError
from memtend.cli.arguments import ANY_ENTRY, BADGES, ENTRY, MOMENT, NUMBER, TYPE, Completed
from memtend.cli.choosing import Choice, F, choice_in, chosen_folder, open_store, store_options
from memtend.search.hits import Filter
from memtend.store.store import Store
from memtend.store.suggestions import explain_miss, within

Callback = Callable[..., None]

_HANDED_ON = {"as_json": "--json", "yes": "--yes", "remove": "--remove"}


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")

# A script may give every command the same --dir, also those that are about no one store.
idle_dir_option = click.option("--dir", hidden=True, expose_value=False)


class Group(click.Group):
    """The flags that it shares with its commands are handed on, so they may come first."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        flags = [flag for key, flag in _HANDED_ON.items() if ctx.params.get(key)]
        return name, command, flags + rest


def limit_option(default: int | None, help: str = "Show at most N.") -> Callable[[F], F]:
    return click.option(
        "--limit",
        "-n",
        type=NUMBER,
        metavar="N",
        default=default,
        help=f"{help} The default is {default}." if default else help,
    )


def with_store(command: Callback) -> Callback:
    """Open the chosen store, and pass it as the command's first argument."""

    @store_options
    @wraps(command)
    def run(**arguments: Any) -> None:
        context = click.get_current_context()
        with open_store(context) as store:
            try:
                command(store, **arguments | _entry_arguments(context, store.root))
            except EntryNotFoundError as error:
                if not error.reference:
                    raise
                way_out = "`memtend list` gives the paths."
                raise EntryNotFoundError(explain_miss(store, error.reference, way_out)) from None

    return run


def _entry_arguments(context: click.Context, root: Path) -> dict[str, str | tuple[str, ...]]:
    """The ENTRY arguments, with any path that leads into the folder made relative to it."""
    names = {each.name for each in context.command.params if each.type in (ENTRY, ANY_ENTRY)}
    inside = partial(within, root)
    return {
        name: inside(given) if isinstance(given, str) else tuple(map(inside, given))
        for name, given in context.params.items()
        if name in names and given
    }


def with_store_or_global(command: Callback) -> Callback:
    """As `with_store`, but a project with no memory gets the global store, and `alone=True`."""

    @store_options
    @wraps(command)
    def run(**arguments: Any) -> None:
        context = click.get_current_context()
        try:
            store, alone = open_store(context), False
        except NoStoreError as error:
            store, alone = _global_instead(context, error), True
        with store:
            command(store, alone=alone, **arguments)

    return run


def _global_instead(context: click.Context, error: NoStoreError) -> Store:
    from memtend.cli.other_stores import stranded_hints
    from memtend.cli.output import note
    from memtend.machine.global_store import global_folder, open_global

    is_named = error.way_out or chosen_folder(context) or os.environ.get("MEMTEND_DIR")
    if is_named or not global_folder().is_dir():
        raise error
    note("This project has no memory yet, so it gets the global store alone.")
    for hint in stranded_hints(context, error.default):
        note(hint)
    return open_global()


def with_store_or_all(command: Callback) -> Callback:
    """As `with_store`, but with `--all` the first argument is None."""

    @store_options
    @click.option(
        "--all",
        "everywhere",
        is_flag=True,
        help="Cover every store that `stores` lists. JSON objects gain `dir` and `store`.",
    )
    @wraps(command)
    def run(everywhere: bool, **arguments: Any) -> None:
        context = click.get_current_context()
        if not everywhere:
            with open_store(context) as store:
                command(store, **arguments)
        elif choice_in(context) != Choice():
            context.fail("--all covers every store, so it goes with no option that picks one.")
        else:
            command(None, **arguments)

    return run


def with_filter(command: Callback) -> Callback:
    """Accept the filter options, and pass them as the one argument `where`."""

    @click.option("--type", type=TYPE, help="Only entries of this type.")
    @click.option(
        "--status",
        type=Completed("status", lambda _: BADGES),
        help=f"Only entries with this badge: {', '.join(BADGES)}.",
    )
    @click.option("--newer-than", type=MOMENT, help="Only entries changed since TIME, such as 2w.")
    @click.option("--older-than", type=MOMENT, help="Only entries unchanged since TIME.")
    @click.option("--archived", is_flag=True, help="Look in the archive instead.")
    @wraps(command)
    def run(*positional: Any, **arguments: Any) -> None:
        given = {field: arguments.pop(field) for field in Filter._fields}
        where = Filter(**{field: value for field, value in given.items() if value is not None})
        command(*positional, where=where, **arguments)

    return run
