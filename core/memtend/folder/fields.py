"""Where each field of a header is.

Fields are told apart by indentation and read one by one, so a value that is not valid YAML
spoils no other, and each can be replaced without touching its neighbours.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.folder.values import FlawKind, Value, read_value

METADATA = "metadata"

_LINE = re.compile(
    r"""^(?P<indent>[ \t]*+)(?=\S)
    (?: (?P<key> "[^"\n]*+" | '[^'\n]*+' | [\w$@](?>(?:[^:\n]++|:(?=\w++:))*) ) [ \t]*+ : (?=\s|\Z)
      | (?P<cramped> name | description | type ) :
    )?
    (?P<rest>[^\n]*)""",
    re.MULTILINE | re.VERBOSE,
)


class Field(NamedTuple):
    """Offsets are into the whole file: its first line, just past its colon, past its value."""

    key: str
    value: Value
    indent: str
    start: int
    value_start: int
    value_end: int
    flaw: FlawKind | None = None
    children: tuple["Field", ...] = ()


def scan_fields(text: str, start: int, end: int, *, nested: bool = False) -> list[Field]:
    """The fields in `text[start:end]`. Text before the first key is a broken field with no key."""
    return [_field(text, first, last, nested) for first, last in _extents(text, start, end)]


def _extents(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """The first and last line of each field."""
    extent = None
    for line in _LINE.finditer(text, start, end):
        indent, key, cramped, rest = line.groups()
        above = extent[0]["indent"] if extent else indent
        # A tab among lines that are indented with spaces is neither more nor less than they are.
        is_deeper = indent != above and indent.startswith(above)
        if key or cramped:
            if extent and not (is_deeper and (extent[0]["key"] or extent[0]["cramped"])):
                yield extent
                extent = None
        elif rest.startswith("#"):
            opener = extent[0]["rest"].lstrip()[:1] if extent else ""
            if not (is_deeper and (opener in ("|", ">", '"', "'") or rest[1:2].isdigit())):
                continue
        extent = (extent[0] if extent else line, line)
    if extent:
        yield extent


def _field(text: str, first: re.Match[str], last: re.Match[str], nested: bool) -> Field:
    indent, key, cramped, rest = first.groups()
    key = (key or cramped or "").rstrip().strip("\"'")
    start, value_start = first.start(), first.start("rest")
    source = text[value_start : last.end()].rstrip()
    end = value_start + len(source)
    if not key:
        return Field("", "", indent, start, value_start, end, "broken")
    if not nested and key.lower() == METADATA and rest.strip()[:1] in ("", "#"):
        children = tuple(scan_fields(text, first.end(), last.end(), nested=True))
        if all(child.key for child in children):
            mapping = {child.key: child.value for child in children}
            return Field(key, mapping, indent, start, value_start, end, None, children)
    value, length, flaw = read_value(key, source, len(indent))
    flaw = flaw or ("loose" if cramped or "\t" in indent else None)
    return Field(key, value, indent, start, value_start, value_start + length, flaw)
