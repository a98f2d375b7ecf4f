"""How each settings file changes: all is worked out and backed up before the first is replaced."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import tomlkit

from memtend.agent.setup.items import Access, Backstop, Hooks, Item, Server, Unwanted
from memtend.agent.setup.settings_file import Settings, read_settings
from memtend.agent.setup.status_line import StatusLine
from memtend.base.characters import BOM, counted, decode, encode
from memtend.base.errors import ConflictError, MemtendError
from memtend.base.files import replace_file, staged_file
from memtend.base.paths import abbreviate, data_home, make_private
from memtend.base.settings import KEEP_SESSIONS, config_path
from memtend.folder.discovery import repository_root, slug
from memtend.machine.client_settings import Table
from memtend.store.registry import resolved


def backups_of(path: Path) -> list[Path]:
    """Oldest first."""
    return list(takewhile(Path.exists, _names(path)))


def back_up(path: Path, content: bytes) -> Path:
    backup = next(name for name in _names(path) if not name.exists())
    if backup.parent != path.parent:
        make_private(data_home())
    replace_file(backup, content, 0o600)
    return backup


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


def summary_of(edits: Sequence[Edit], items: Sequence[Item]) -> list[str]:
    """A line for each file that changes, which names memtend's items in it."""
    lines = []
    for path, before, after in edits:
        fate = " (new)" if before is None else " (to be deleted)" if after is None else ""
        names = ", ".join(filter(None, (_name_of(item) for item in items if item.path == path)))
        lines.append(f"{abbreviate(path)}{fate}: {names}")
    return lines


def apply_edits(edits: Sequence[Edit]) -> list[Path]:
    """Make the edits, and return the backups. A linked file is changed where it really is."""
    with ExitStack() as cleanup:
        staged = [_stage(edit, cleanup) for edit in edits]
        for edit in edits:
            _check_unchanged(edit)
        backups = [
            back_up(edit.path, encode(edit.before))
            for edit in edits
            if edit.before is not None and edit.after is not None
        ]
        for edit, file in zip(edits, staged, strict=True):
            if file:
                file.replace(resolved(edit.path))
            else:
                resolved(edit.path).unlink()
    return backups


def choose_keeping(keep: bool) -> None:
    """Change that one key, and leave the user's comments and layout alone."""
    if KEEP_SESSIONS.is_set() and KEEP_SESSIONS.read() == keep:
        return
    path = config_path()
    before = decode(path.read_bytes()) if path.exists() else None
    document = tomlkit.parse((before or "").removeprefix(BOM))
    document.setdefault("sessions", {})["keep"] = keep
    apply_edits([Edit(path, before, tomlkit.dumps(document))])


def _name_of(item: Item) -> str:
    if isinstance(item, Hooks):
        return counted(len(item.groups), "hook")
    if isinstance(item, Backstop):
        return "one more for locks and guards" if item.group else ""
    if isinstance(item, Unwanted):
        return "no MCP server" if isinstance(item.item, Server) else ""
    if isinstance(item, StatusLine):
        return "the status line" if item.command else "no status line"
    if isinstance(item, Access):
        return "access to the memory folder" if item.folder and item.folder.is_dir() else ""
    return "the MCP server" if isinstance(item, Server) else "permission for memtend's tools"


def _names(path: Path) -> Iterator[Path]:
    # Settings can hold keys, and a copy inside a repository could be committed.
    in_repository = repository_root(path.parent)
    folder = data_home() / "backups" / slug(path.parent) if in_repository else path.parent
    return (folder / f"{path.name}.memtend-{number}.bak" for number in count(1))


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


def _stage(edit: Edit, cleanup: ExitStack) -> Path | None:
    target = resolved(edit.path)
    if target.exists() and not os.access(target, os.W_OK):
        raise MemtendError(f"Nothing was changed: {abbreviate(target)} is read-only.")
    if edit.after is None:
        return None
    name = target.with_name(f".{target.name}.memtend.tmp")
    staged = cleanup.enter_context(staged_file(name, encode(edit.after), 0o600))
    if target.exists():
        shutil.copymode(target, staged)
    return staged


def _check_unchanged(edit: Edit) -> None:
    if (decode(edit.path.read_bytes()) if edit.path.exists() else None) != edit.before:
        raise ConflictError(
            f"Nothing was changed: another program, such as a running client, has just written "
            f"{abbreviate(edit.path)}. Try again."
        )
