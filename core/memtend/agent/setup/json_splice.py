"""Changing a JSON text so that every part whose value stays the same keeps its bytes."""

import json
import re
from typing import Any, NamedTuple

from memtend.base.characters import newline_of

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
_COMMA = re.compile(r"\s*+,")
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_REMARK = re.compile(rf"(?>(?:[ \t]*+(?:{_COMMENT}))+)")
_STRING_OR_COMMENT = re.compile(rf"""("(?>(?:[^"\\]++|\\.)*)"?)|{_COMMENT}""")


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


def without_comments(text: str) -> str:
    """Each comment gives way to as many spaces, so that offsets and line numbers stay."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)


def splice(text: str, value: dict[str, Any]) -> str:
    """`text`, which is a JSON object or blank and may have comments, changed to hold `value`."""
    if not without_comments(text).strip():
        text = (text.rstrip() + newline_of(text)).lstrip() + "{}" + newline_of(text)
    bare = without_comments(text)
    indent = re.search(r"\n([ \t]+)\S", bare)
    style = _Style(indent[1] if indent else "  ", newline_of(text))
    start, end = bare.index("{"), len(bare.rstrip())
    return text[:start] + _changed(text[start:end], value, style.newline, style) + text[end:]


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
