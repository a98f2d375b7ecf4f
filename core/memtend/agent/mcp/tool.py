"""What a tool is, and the arguments that several tools share."""

from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from memtend.base.errors import EntryNotFoundError
from memtend.folder.entry import TYPES, Entry
from memtend.store.references import find_deletion
from memtend.store.store import Store

_NEAR_MATCHES = 3


class Effect(Enum):
    READS = auto()
    ADDS = auto()
    CHANGES = auto()


class Tool(NamedTuple):
    """`run` takes the store, then the model's arguments. The model sees its name and docstring.

    `quoting` names the arguments that only repeat what the folder holds, which may be a secret.
    One that does not need a store takes a `Place` instead.
    """

    run: Callable[..., str]
    effect: Effect
    quoting: tuple[str, ...] = ()
    needs_store: bool = True


class Place(NamedTuple):
    """Where the client runs, which may be a project that has no memory yet."""

    project: Path
    open_store: Callable[[], Store]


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
    if Path(reference).is_relative_to(store.root):
        reference = Path(reference).relative_to(store.root).as_posix()
    try:
        return store.entry(reference)
    except EntryNotFoundError:
        raise EntryNotFoundError(_explain_miss(store, reference)) from None


def _explain_miss(store: Store, reference: str) -> str:
    if deletion := find_deletion(store.history, reference):
        return f"{deletion.path} was deleted. The user can bring it back with `memtend restore`."
    words = reference.removesuffix(".md")
    near = store.find(words, _NEAR_MATCHES) or store.search(words, _NEAR_MATCHES)
    guess = f" Near matches: {', '.join(hit.path for hit in near)}." if near else ""
    return f"No entry is called '{reference}'.{guess} Give a path that `search` returns."
