"""The options and value types that commands share, and the decorators that hand them a store."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from memtend.base.characters import printable
from memtend.base.clock import parse_moment
from memtend.base.errors import EntryNotFoundError, MemtendError, NoStoreError
from memtend.cli.output import note
from memtend.cli.store_choice import Choice, F, choice_in, global_instead, open_store, store_options
from memtend.folder.entry import STATUSES, TYPES
from memtend.folder.layout import live_path
from memtend.machine.instruction_history import path_named
from memtend.search.hits import Filter
from memtend.store.store import Store
from memtend.store.suggestions import explain_miss, within

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

BADGES = [status.lower().replace(" ", "-") for status in STATUSES]
_LARGEST_NUMBER = 10**15
_WRITES_CHECKED = 20
Callback = Callable[..., None]
_HANDED_ON = {"as_json": "--json", "yes": "--yes", "remove": "--remove"}
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
# A script may give every command the same --dir, also those that are about no one store.
idle_dir_option = click.option("--dir", hidden=True, expose_value=False)


class Moment(click.ParamType):  # type: ignore[type-arg]
    name = "time"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return parse_moment(value)
        except MemtendError as error:
            self.fail(printable(str(error)), param, ctx)


class Number(click.ParamType):  # type: ignore[type-arg]
    """A positive number that SQLite can hold. Unlike `IntRange`, it keeps that out of the help."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = int(click.INT.convert(value, param, ctx))
        if not 1 <= number <= _LARGEST_NUMBER:
            self.fail("It must be 1 or more." if number < 1 else "It is too large.", param, ctx)
        return number


class Completed(click.ParamType):  # type: ignore[type-arg]
    """Any text. The shell offers what `candidates` finds in the store."""

    def __init__(self, name: str, candidates: Callable[[Store], Iterable[str]]) -> None:
        self.name = name
        self._candidates = candidates

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        try:
            with open_store(ctx) as store:
                words = sorted(set(self._candidates(store)))
        except (MemtendError, OSError):
            return []  # The command itself will say what is wrong.
        return [
            CompletionItem(word)
            for word in words
            if word.startswith(incomplete) and _is_plain_word(word)
        ]


def _live_names(store: Store) -> list[str]:
    entries = store.entries()
    paths = [entry.path for entry in entries + store.catalog.documents() if not entry.archived]
    # A name that repeats the start of its path would only get in the way.
    return paths + [entry.name for entry in entries if not entry.path.startswith(entry.name)]


def _every_name(store: Store) -> list[str]:
    live = _live_names(store)
    archived = [entry.path for entry in store.entries(archived=True)]
    deleted = [change.path for change in store.history.deleted()]
    return live + [live_path(path) for path in archived + deleted]


def _types(store: Store) -> list[str]:
    return [*TYPES, *(entry.type for entry in store.entries())]


MOMENT = Moment()
ENTRY = Completed("entry", _live_names)
ANY_ENTRY = Completed("entry", _every_name)
TYPE = Completed("type", _types)
NUMBER = Number()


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
        with open_store(context) as store, _heeding_verdicts(store):
            try:
                command(store, **arguments | _entry_arguments(context, store))
            except EntryNotFoundError as error:
                if not error.reference:
                    raise
                way_out = "`memtend list` gives the paths."
                raise EntryNotFoundError(explain_miss(store, error.reference, way_out)) from None

    return run


@contextmanager
def _heeding_verdicts(store: Store) -> Iterator[None]:
    """Tell an agent whose command brings back what the person took out. No hook sees that."""
    began = time.time()
    yield
    if store.actor == "agent":
        changes = store.history.recent(_WRITES_CHECKED)
        if paths := [it.path for it in changes if it.time >= began and it.actor == "agent"]:
            from memtend.agent.write_check import write_back_remark

            if remark := write_back_remark(store, paths):
                note(remark)


def with_store_or_global(command: Callback) -> Callback:
    """As `with_store`, but a project with no memory gets the global store, and `alone=True`."""

    @store_options
    @wraps(command)
    def run(**arguments: Any) -> None:
        context = click.get_current_context()
        try:
            store, alone = open_store(context), False
        except NoStoreError as error:
            store, alone = global_instead(context, error), True
        with store:
            command(store, alone=alone, **arguments)

    return run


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


def _is_plain_word(word: str) -> bool:
    # Bash puts a completion on the command line unquoted, where a file name could run as code.
    return bool(word) and all(letter.isalnum() or letter in "._-/" for letter in word)


def _entry_arguments(context: click.Context, store: Store) -> dict[str, str | tuple[str, ...]]:
    """The ENTRY arguments, with any path that leads into the folder made relative to it."""
    names = {each.name for each in context.command.params if each.type in (ENTRY, ANY_ENTRY)}

    def inside(reference: str) -> str:
        return path_named(store, within(store.root, reference))

    return {
        name: inside(given) if isinstance(given, str) else tuple(map(inside, given))
        for name, given in context.params.items()
        if name in names and given
    }
