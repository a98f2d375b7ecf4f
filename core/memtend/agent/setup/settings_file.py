"""A client's settings file, JSON or TOML, as plain values and as the text that holds them."""

import json
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memtend.agent.setup.json_splice import splice, without_comments
from memtend.base.characters import BOM, newline_of
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.machine.clients import CLIENTS

Table = dict[str, Any]


class Settings(NamedTuple):
    """`text` is None if there is no such file."""

    path: Path
    text: str | None
    values: Table

    def holding(self, values: Table) -> str:
        """The text, changed no more than it takes to hold `values`."""
        text = self.text or ""
        body = text.removeprefix(BOM)
        change = _edit_toml if self.path.suffix == ".toml" else splice
        # Read back, because tomlkit can put a new table above keys that then fall into it.
        with suppress(ValueError):
            edited = change(body, values)
            if _parse(edited, self.path) == values:
                return BOM * (body != text) + edited
        raise MemtendError(
            f"Nothing was changed: editing {abbreviate(self.path)} would disturb other settings. "
            "If it has dotted keys such as `mcp_servers.x.command`, write them as a [table]."
        )


def read_settings(path: Path, source: Path | None = None) -> Settings:
    """The file at `path`, or what it was when the backup `source` was made."""
    try:
        text = (source or path).read_bytes().decode()
        values = _parse(text.removeprefix(BOM), path)
    except FileNotFoundError:
        return Settings(path, None, {})
    except OSError as error:
        raise MemtendError(f"Cannot read {abbreviate(path)}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise MemtendError(f"Cannot parse {abbreviate(path)}: {error}.") from error
    return Settings(path, text, values)


def look_up(values: Any, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values


def listed(values: Any, *keys: str) -> list[Any]:
    """The list under these keys, or an empty one."""
    found = look_up(values, *keys)
    return found if isinstance(found, list) else []


def _parse(text: str, path: Path) -> Table:
    if path.suffix == ".toml":
        return tomllib.loads(text)
    if any(each.allows_comments and each.folder == path.parent.name for each in CLIENTS.values()):
        text = without_comments(text)
    try:
        values = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*"), error.pos):
            raise ValueError(
                f"line {error.lineno} has a comment, and this file must be plain JSON"
            ) from None
        raise
    if not isinstance(values, dict):
        raise ValueError("it is not a JSON object")
    return values


def _edit_toml(text: str, values: Table) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    _assign(document, tomllib.loads(text), values)
    edited = document.as_string()
    if newline_of(text) == "\r\n":
        edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
    return edited


def _assign(table: MutableMapping[str, Any], old: Table, new: Table) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _assign(table[key], old[key], value)
        elif old.get(key) != value:
            table[key] = value
