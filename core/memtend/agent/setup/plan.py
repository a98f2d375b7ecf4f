"""Working out how each settings file changes, before any is touched."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from memtend.agent.setup.backups import backups_of
from memtend.agent.setup.items import Item
from memtend.agent.setup.settings import Settings, Table, read_settings
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate


class Edit(NamedTuple):
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None


def plan_install(items: Sequence[Item]) -> list[Edit]:
    edits = []
    for settings, own in _by_file(items):
        values = deepcopy(settings.values)
        try:
            for item in own:
                item.add(values)
        except MemtendError as error:
            raise _refusal(f"In {abbreviate(settings.path)}, {error}.") from error
        if values != settings.values:
            edits.append(Edit(settings.path, settings.text, settings.holding(values)))
    return edits


def plan_removal(items: Sequence[Item]) -> list[Edit]:
    edits = []
    for settings, own in _by_file(items):
        values = deepcopy(settings.values)
        for item in own:
            item.remove(values)
        if values == settings.values:
            continue
        original = _before_setup(settings.path, own)
        _drop_emptied(values, settings.values, original.values)
        after: str | None = settings.holding(values)
        if values == original.values and _essence(after) == _essence(original.text):
            after = original.text
        edits.append(Edit(settings.path, settings.text, after))
    return edits


def _by_file(items: Sequence[Item]) -> Iterator[tuple[Settings, list[Item]]]:
    for path in dict.fromkeys(item.path for item in items):
        try:
            settings = read_settings(path)
        except MemtendError as error:
            raise _refusal(str(error)) from error
        yield settings, [item for item in items if item.path == path]


def _refusal(cause: str) -> MemtendError:
    return MemtendError(f"{cause} Nothing was changed. Correct the file, then try again.")


def _before_setup(path: Path, items: Sequence[Item]) -> Settings:
    """The newest backup that has none of the items."""
    for backup in reversed(backups_of(path)):
        with suppress(MemtendError):
            settings = read_settings(path, backup)
            if not any(item.installed(settings.values) for item in items):
                return settings
    return Settings(path, None, {})


def _drop_emptied(values: Table, installed: Table, original: object) -> None:
    """Delete the tables and lists that were there only to hold memtend's items."""
    original = original if isinstance(original, dict) else {}
    for key, value in list(values.items()):
        if value == installed[key]:
            continue
        if isinstance(value, dict):
            _drop_emptied(value, installed[key], original.get(key))
        if not value and key not in original:
            del values[key]


def _essence(text: str | None) -> str:
    """What is left without blank space. An empty object is as good as no file."""
    return "".join((text or "").split()).removesuffix("{}")
