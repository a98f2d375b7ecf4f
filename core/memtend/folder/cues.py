"""Writing an entry's cues and triggers: the lists `when`, `commands` and `files` of its header."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.header_values import LIST_KEYS, items_in, write_value
from memtend.text.patterns import problem_with

# By key. One that is left out stays as it is, and an empty one is taken out.
Cues: TypeAlias = Mapping[str, tuple[str, ...]]

MOST_ITEMS = 30
LONGEST_ITEM = 200


def cues_in(text: str) -> Cues:
    header = read_header(text)
    return {key: items for key in LIST_KEYS if (items := header.get_items(key))}


def checked_cues(**given: Iterable[str] | None) -> Cues:
    """The lists that are given, tidied. Raises for a pattern that could never work."""
    cues = {key: items_in([*items]) for key in LIST_KEYS if (items := given.get(key)) is not None}
    for key, items in cues.items():
        if len(items) > MOST_ITEMS or any(len(item) > LONGEST_ITEM for item in items):
            raise MemtendError(
                f"`{key}` takes up to {MOST_ITEMS} items, of up to {LONGEST_ITEM} characters each."
            )
    for kind in ("commands", "files"):
        for pattern in cues.get(kind, ()):
            if problem := problem_with(kind, pattern):
                raise MemtendError(f"The pattern `{pattern}` in `{kind}` {problem}.")
    return cues


def with_cues(text: str, cues: Cues) -> str:
    present = cues_in(text)
    for key, items in cues.items():
        if items != present.get(key, ()):
            text = set_field(text, key, items or None)
    return text


def with_cues_of(text: str, other: str) -> str:
    """`text` with the cues and triggers of `other` after its own."""
    own = cues_in(text)
    both = {key: items_in([*own.get(key, ()), *items]) for key, items in cues_in(other).items()}
    return with_cues(text, both)


def as_typed(items: Iterable[str]) -> str:
    """One line with commas, which `items_in` reads back. Items are quoted only if need be."""
    items = tuple(map(one_line, items))
    line = ", ".join(it if items_in(it) == (it,) else write_value(it, quoted=True) for it in items)
    # A quote or a bracket that one item opens may close in the next.
    return (
        line if items_in(line) == items else ", ".join(write_value(it, quoted=True) for it in items)
    )
