"""Which store a command works on: the options that pick one, and hints when there is none."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import ROLE_VARIABLE
from memtend.base.person import agents_session
from memtend.cli.output import note
from memtend.machine.instruction_history import follow_if_changed
from memtend.store.registry import resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    pass

F = TypeVar("F", bound=Callable[..., Any])
_KEY = "memtend.choice"
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)
_MOST_MATCHES = 3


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

    @property
    def arguments(self) -> list[str]:
        """The options that make the same choice again."""
        given = {"--dir": self.folder, "--project": self.project, "--role": self.role}
        words = [word for flag, value in given.items() if value for word in (flag, str(value))]
        return words + ["--global"] * self.is_global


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
            type=FOLDER,
            metavar="DIR",
            help="The project that the memory is about, if not the one found.",
        ),
        _option(
            "--dir",
            "folder",
            type=FOLDER,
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
    store = credited(Store.open(folder, project=choice.project))
    # A folder that was only named says nothing yet of which project it belongs to.
    if store.known_project:
        with suppress(MemtendError):  # What was asked for may still work.
            follow_if_changed(store)
    return store


def credited(store: Store) -> Store:
    """The store, writing as the agent if this is the agent's shell."""
    if (session := agents_session()) is not None:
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


def global_instead(context: click.Context, error: NoStoreError) -> Store:
    from memtend.machine.global_store import global_folder, open_global

    is_named = error.way_out or chosen_folder(context) or os.environ.get("MEMTEND_DIR")
    if is_named or not global_folder().is_dir():
        raise error
    note("This project has no memory yet, so it gets the global store alone.")
    for hint in stranded_hints(context, error.default):
        note(hint)
    return credited(open_global())


def stranded_hints(context: click.Context, root: Path | None = None) -> list[str]:
    """Lines about memory that the project seems to have left behind.

    There are none if `root` is not a folder that the project would find by itself.
    """
    from memtend.folder.discovery import locate
    from memtend.machine.stranded import left_behind_by

    cwd = choice_in(context).start_folder
    if root and resolved(root) not in map(resolved, locate(cwd).looked):
        return []
    matches = left_behind_by(cwd, root)[:_MOST_MATCHES]
    return [f"{match.message}\n{match.advice}" for match in matches]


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
