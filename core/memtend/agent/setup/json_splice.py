"""Changing a JSON text so that every part whose value stays the same keeps its bytes."""

import json
import re
from itertools import count
from typing import Any, NamedTuple

from memtend.base.text import newline_of

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    """`gap` is the blank space before it, and `label` its key and colon as they were written."""

    key: str | int
    gap: str
    label: str
    text: str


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
    """`text`, which is a JSON object or blank, changed to hold `value`."""
    text = text if text.strip() else "{}\n"
    indent = re.search(r"\n([ \t]+)\S", text)
    style = _Style(indent[1] if indent else "  ", newline_of(text))
    body = text.strip()
    return text.replace(body, _changed(body, value, style.newline, style), 1)


def _changed(text: str, new: Any, gap: str, style: _Style) -> str:
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return style.write(new, gap)
    members = _members(text)
    usual_gap = members[-1].gap or " "
    parts = []
    for key, member in _paired(members, old, new):
        if member:
            value = _changed(member.text, new[key], member.gap, style)
            parts.append(member.gap + member.label + value)
        else:
            label = json.dumps(key, ensure_ascii=False) + ": " if isinstance(new, dict) else ""
            parts.append(usual_gap + label + style.write(new[key], usual_gap))
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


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


def _members(text: str) -> list[_Member]:
    """The members of a valid object or array."""
    members = []
    end = 1
    for position in count():
        start = value_start = _after_gap(text, end)
        if start == len(text) - 1:
            break
        key: str | int = position
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _after_gap(text, key_end)
        gap = text[end:start].rpartition(",")[2]
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, gap, text[start:value_start], text[value_start:end]))
    return members


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
