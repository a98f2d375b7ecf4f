"""Changing a client's settings file, with its layout and comments kept."""

import json
import re
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memtend.base.characters import BOM, newline_of
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.machine.client_settings import COMMENT, Table, parse_settings, without_comments
from memtend.machine.clients import CLIENTS

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
_COMMA = re.compile(r"\s*+,")
_REMARK = re.compile(rf"(?>(?:[ \t]*+(?:{COMMENT}))+)")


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


def _parse(text: str, path: Path) -> Table:
    owners = (each for each in CLIENTS.values() if each.folder == path.parent.name)
    return parse_settings(text, path, any(each.allows_comments for each in owners))


class _Member(NamedTuple):
    """As written: what stands before it, its key and colon, and its value.

    `padding` comes before its comma, and `remark` is a comment after that on the same line.
    """

    key: str | int
    gap: str
    label: str
    text: str
    padding: str
    remark: str


class _Style(NamedTuple):
    indent: str
    newline: str

    def write(self, value: object, gap: str) -> str:
        """A new value that follows `gap`, and so has lines of its own or shares one."""
        if "\n" not in gap:
            return json.dumps(value, ensure_ascii=False)
        text = json.dumps(value, ensure_ascii=False, indent=self.indent)
        return text.replace("\n", self.newline + gap.rpartition("\n")[2])


def splice(text: str, value: dict[str, Any]) -> str:
    """`text`, which is a JSON object or blank and may have comments, changed to hold `value`."""
    if not without_comments(text).strip():
        text = (text.rstrip() + newline_of(text)).lstrip() + "{}" + newline_of(text)
    bare = without_comments(text)
    indent = re.search(r"\n([ \t]+)\S", bare)
    style = _Style(indent[1] if indent else "  ", newline_of(text))
    start, end = bare.index("{"), len(bare.rstrip())
    return text[:start] + _changed(text[start:end], value, style.newline, style) + text[end:]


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


def _changed(text: str, new: Any, gap: str, style: _Style) -> str:
    bare = without_comments(text)
    old = json.loads(bare)
    if old == new:
        return text
    has_parts_to_keep = (old and new) or bare != text
    if not (has_parts_to_keep and type(old) is type(new) and isinstance(new, dict | list)):
        return style.write(new, gap)
    members, closing = _members(text, bare)
    usual_gap = (_blank_end(members[-1].gap) or " ") if members else ""
    if not members or (members[-1].remark and "\n" not in usual_gap):
        usual_gap = style.newline + gap.rpartition("\n")[2] + style.indent
    pairs = _paired(members, old, new)
    parts = []
    for number, (key, member) in enumerate(pairs, 1):
        comma = "," * (number < len(pairs))
        if member:
            value = _changed(member.text, new[key], _blank_end(member.gap), style)
            parts.append(member.gap + member.label + value + member.padding + comma + member.remark)
        else:
            label = json.dumps(key, ensure_ascii=False) + ": " if isinstance(new, dict) else ""
            parts.append(usual_gap + label + style.write(new[key], usual_gap) + comma)
    kept = {member for _, member in pairs}
    orphaned_comments = [member.gap.rstrip() for member in members if member not in kept]
    return text[0] + "".join(parts + orphaned_comments) + closing


def _paired(members: list[_Member], old: Any, new: Any) -> list[tuple[Any, _Member | None]]:
    """Each key or position of `new`, with the member that it was, if any."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(key, by_key.get(key)) for key in new]
    if len(old) == len(new):
        return list(enumerate(members))
    unused = list(members)
    pairs: list[tuple[Any, _Member | None]] = []
    for position, value in enumerate(new):
        same = next((member for member in unused if old[member.key] == value), None)
        if same:
            unused.remove(same)
        pairs.append((position, same))
    return pairs


def _members(text: str, bare: str) -> tuple[list[_Member], str]:
    """The members of a valid object or array, and all that follows the last of them."""
    members: list[_Member] = []
    end = 1
    while (start := _after(_GAP, bare, end)) < len(text) - 1:
        key: str | int = len(members)
        value_start = start
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value_start = _after(_GAP, bare, key_end)
        _, value_end = _DECODER.raw_decode(bare, value_start)
        gap, label, value = text[end:start], text[start:value_start], text[value_start:value_end]
        after_comma = _after(_COMMA, bare, value_end)
        end = _after(_REMARK, text, after_comma)
        padding = text[value_end : max(value_end, after_comma - 1)]
        members.append(_Member(key, gap, label, value, padding, text[after_comma:end]))
    return members, text[end:]


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _blank_end(text: str) -> str:
    return text[len(text.rstrip()) :]
