"""The types of values that commands take, and how the shell completes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from memtend.base.characters import printable
from memtend.base.clock import parse_moment
from memtend.base.errors import MemtendError
from memtend.cli.choosing import open_store
from memtend.folder.entry import STATUSES, TYPES
from memtend.folder.layout import live_path
from memtend.store.store import Store

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

BADGES = [status.lower().replace(" ", "-") for status in STATUSES]
_LARGEST_NUMBER = 10**15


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
