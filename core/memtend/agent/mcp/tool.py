"""What a tool is, and the arguments that several tools share."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from memtend.base.errors import AmbiguousEntryError, EntryNotFoundError, MemtendError
from memtend.folder.entry import TYPES, Entry
from memtend.folder.layout import ARCHIVE
from memtend.machine.global_store import GLOBAL_PREFIX
from memtend.machine.roles import role_subfolders
from memtend.store.store import Store
from memtend.store.suggestions import explain_miss, within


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
