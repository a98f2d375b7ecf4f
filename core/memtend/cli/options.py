"""The options and value types that commands share, and the store that they choose."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from memtend.base.characters import printable
from memtend.base.clock import parse_moment
from memtend.base.errors import EntryNotFoundError, MemtendError, NoStoreError
from memtend.base.paths import ROLE_VARIABLE
from memtend.folder.entry import STATUSES, TYPES
from memtend.folder.layout import live_path
from memtend.search.hits import Filter
from memtend.store.store import Store
from memtend.store.suggestions import explain_miss, within

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

F = TypeVar("F", bound=Callable[..., Any])

_KEY = "memtend.choice"
_FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)


BADGES = [status.lower().replace(" ", "-") for status in STATUSES]
_LARGEST_NUMBER = 10**15


Callback = Callable[..., None]

_HANDED_ON = {"as_json": "--json", "yes": "--yes", "remove": "--remove"}


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")

# A script may give every command the same --dir, also those that are about no one store.
idle_dir_option = click.option("--dir", hidden=True, expose_value=False)


class Choice(NamedTuple):
    """What `--dir`, `--project`, `--role` and `--global` said, anywhere on the command line."""

    folder: Path | None = None
    project: Path | None = None
    role: str | None = None
    is_global: bool = False

    @property
    def start_folder(self) -> Path:
        """Where to look for the project from."""
        return (self.project or Path.cwd()).absolute()


def choice_in(context: click.Context) -> Choice:
    choice: Choice = context.meta.get(_KEY, Choice())
    return choice


def store_options(command: F) -> F:
    """Accept the options that pick a store. Those after a command win over those before it."""
    for option in (
        _option("--global", "is_global", is_flag=True, help="The global store instead."),
        _option("--role", metavar="NAME", help="This role's memory instead."),
        _option(
            "--project",
            type=_FOLDER,
            metavar="DIR",
            help="The project that the memory is about, if not the one found.",
        ),
        _option(
            "--dir",
            "folder",
            type=_FOLDER,
            metavar="DIR",
            help="The memory folder. Default: MEMTEND_DIR, else the working directory's memory.",
        ),
    ):
        command = option(command)
    return command


def chosen_folder(context: click.Context) -> Path | None:
    """The folder that `--dir`, `--role` or `--global` picks, if one of them was given."""
    choice = choice_in(context)
    if choice.is_global:
        from memtend.machine.global_store import global_folder

        if choice.folder or choice.role is not None:
            raise click.UsageError("--global does not go with --dir or --role.")
        return global_folder()
    return choice.folder if choice.role is None else _role_folder(choice, choice.role)


def open_store(context: click.Context) -> Store:
    choice, folder = choice_in(context), chosen_folder(context)
    if choice.is_global:
        from memtend.machine.global_store import open_global

        return credited(open_global(choice.project, create=context.command.name == "add"))
    if (role := os.environ.get(ROLE_VARIABLE)) and choice.role is None:
        from memtend.machine.roles import role_inside

        folder = (role_inside(folder, role) or folder) if folder else _role_folder(choice, role)
    return credited(Store.open(folder, project=choice.project))


def credited(store: Store) -> Store:
    """The store, writing as the agent if this is the agent's shell.

    That shell has no terminal. One that has is the person's, whatever it has inherited.
    """
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    if session and not any(file and file.isatty() for file in (sys.stdin, sys.stdout, sys.stderr)):
        store.actor, store.session = "agent", session
    return store


def choose_projects_own(context: click.Context) -> None:
    """Unless a store was named, do not let `~/.claude-memory` stand in for the project's folder."""
    from memtend.folder.discovery import locate

    choice = choice_in(context)
    is_named = choice._replace(project=None) != Choice()
    if is_named or os.environ.get("MEMTEND_DIR") or os.environ.get(ROLE_VARIABLE):
        return
    location = locate(choice.start_folder)
    if location.folder not in (None, location.default):
        context.meta[_KEY] = Choice(location.default, location.project)


def _option(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, expose_value=False, callback=_remember, **settings)


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value not in (None, False):
        given: Any = value.expanduser() if isinstance(value, Path) else value
        context.meta[_KEY] = choice_in(context)._replace(**{str(option.name): given})


def _role_folder(choice: Choice, role: str) -> Path:
    from memtend.machine.roles import open_role

    with open_role(choice.start_folder, role, choice.folder) as store:
        return store.root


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


def _is_plain_word(word: str) -> bool:
    # Bash puts a completion on the command line unquoted, where a file name could run as code.
    return bool(word) and all(letter.isalnum() or letter in "._-/" for letter in word)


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
