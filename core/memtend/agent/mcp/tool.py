"""What a tool is, who calls it, and the arguments and guards that several tools share."""

import os
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from memtend.base.errors import AmbiguousEntryError, EntryNotFoundError, MemtendError
from memtend.folder.discovery import project_root
from memtend.folder.entry import TYPES, Entry
from memtend.folder.layout import ARCHIVE
from memtend.machine.global_store import GLOBAL_PREFIX, global_folder
from memtend.machine.roles import required_role_folder, role_subfolders
from memtend.store.registry import StrPath
from memtend.store.store import Store
from memtend.store.suggestions import explain_miss, within
from memtend.text.secrets import find_secrets


class Effect(Enum):
    READS = auto()
    ADDS = auto()
    CHANGES = auto()


class Tool(NamedTuple):
    """`run` takes the store, then the model's arguments. The model sees its name and docstring.

    `quoting` names the arguments that only repeat what the folder holds, which may be a secret.
    One that does not need a store takes the `Caller` instead.
    """

    run: Callable[..., str]
    effect: Effect
    quoting: tuple[str, ...] = ()
    needs_store: bool = True


def _known_type(type: str) -> str:
    if type.lower() not in TYPES:
        raise ValueError(f"give one of {', '.join(TYPES)}")
    return type.lower()


EntryType = Annotated[
    str,
    AfterValidator(_known_type),
    Field(
        description="user: who they are. feedback: how they want you to work. "
        "project: ongoing work and decisions. reference: where to find things.",
        json_schema_extra={"enum": list(TYPES)},
    ),
]
Reference = Annotated[str, Field(description="The entry's path, file stem or name.")]
References = Annotated[list[str], Field(min_length=1, description="Paths, file stems or names.")]


def entry_named(store: Store, reference: str) -> Entry:
    """Like `Store.entry`, but it also takes an absolute path, and a miss names near matches."""
    reference = within(store.root, reference)
    if reference.startswith(GLOBAL_PREFIX):
        raise MemtendError(f"{reference} holds in every project: only the user changes it.")
    roles = role_subfolders(store)
    try:
        entry = store.entry(reference)
    except AmbiguousEntryError as error:
        own = [path for path in error.candidates if not path.startswith(roles)]
        if len(own) != 1:
            raise
        entry = store.entry(own[0])
    except EntryNotFoundError:
        way_out = "Give a path that `search` returns."
        raise EntryNotFoundError(explain_miss(store, reference, way_out, roles)) from None
    if entry.path.removeprefix(ARCHIVE).startswith(roles):
        raise MemtendError(f"{entry.path} is in another role's memory.")
    return entry


class Caller(NamedTuple):
    """`folder` and `project` select a store as in `Store.open`.

    Stores are opened anew for each call, since the client may create one while the server runs.
    """

    folder: StrPath | None
    project: StrPath | None
    role: str
    session: str

    @property
    def start_folder(self) -> Path:
        """Where the client runs, which may be a project that has no memory yet."""
        return Path(self.project or os.environ.get("CLAUDE_PROJECT_DIR", ".")).absolute()

    def open_own(self) -> Store:
        """The store of the caller's role, or the project's if it has no role."""
        if not self.role:
            return self.open_project()
        folder = required_role_folder(self.start_folder, self.role, self.folder)
        return self._open(folder, project_root(self.start_folder))

    def open_project(self) -> Store:
        return self._open(self.folder, self.project)

    def open_global(self) -> Store:
        return self._open(global_folder(), None)

    def _open(self, folder: StrPath | None, project: StrPath | None) -> Store:
        return Store.open(folder, project=project, actor="agent", session=self.session)


def refuse_secrets(text: str, place: str, *, before: str = "") -> None:
    """Raise if `text` holds a secret that was not there `before`. The message never quotes it."""
    for secret in find_secrets(text):
        if text[secret.start : secret.end] not in before:
            line = text.count("\n", 0, secret.start) + 1
            raise MemtendError(
                f"Nothing was saved: line {line} of {place} holds a secret ({secret.kind}). "
                "Leave the value out, say where it is kept (a variable, a vault), and call again."
            )
