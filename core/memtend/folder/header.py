"""The YAML header of an entry, read as its author meant it, and where each field is.

Fields are told apart by indentation and read one by one, so a value that is not valid YAML
spoils no other, and each can be replaced without touching its neighbours.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from memtend.base.characters import BOM, is_cr_only
from memtend.folder.header_values import MAX_DEPTH, FlawKind, Value, items_in, read_value, texts_in

METADATA = "metadata"
# What the client adds to a header at each write.
STAMPS = ("modified", "originSessionId", "node_type")
# Keys that say how an entry is filed and when it comes up, but not what is true.
_BOOKKEEPING = {
    key.lower() for key in (*STAMPS, METADATA, "name", "type", "tier", "when", "commands", "files")
}

_LINE = re.compile(
    r"""^(?P<indent>[ \t]*+)(?=\S)
    (?: (?P<key> "[^"\n]*+" | '[^'\n]*+' | [\w$@](?>(?:[^:\n]++|:(?=\w++:))*) ) [ \t]*+ : (?=\s|\Z)
      | (?P<cramped> name | description | type ) :
    )?
    (?P<rest>[^\n]*)""",
    re.MULTILINE | re.VERBOSE,
)


MAX_HEADER = 65_536

TOP_LEVEL_KEYS = ("name", "description")
_ENTRY_KEYS = (*TOP_LEVEL_KEYS, "type", METADATA)
_OPENING = re.compile(r"\ufeff?(?>(?:[ \t]*+\r?\n)*)-{3,}+[ \t]*+\r?\n")
_CLOSING = re.compile(r"\n(?:-{3,}+|\.\.\.)[ \t]*+\r?(?:\n|\Z)")
_LONE_CR = r"\r(?=[^\n])"

# The flaws that leave the meaning of a header in doubt. Such a header is never rewritten.
_PROBLEMS: dict[FlawKind, str] = {
    "broken": "The header is not valid YAML at line {line}.",
    "complex": f"The header uses YAML aliases or nests over {MAX_DEPTH} deep at line {{line}}.",
    "unclosed": "The header has no closing --- line.",
    "lone_cr": "Line {line} of the header holds a CR with no LF after it.",
    "oversized": f"The header is longer than {MAX_HEADER:,} characters.",
}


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


class Flaw(NamedTuple):
    """Something that other readers may trip over. Lines count from 1."""

    kind: FlawKind
    line: int
    key: str = ""


class Header:
    """A file's header and what follows it. With a `problem`, `body` is the whole text.

    `blocks` has the fields of each `---` block, and is empty if there is no header.
    """

    def __init__(self, text: str, end: int, blocks: list[list[Field]], flaws: list[Flaw]) -> None:
        self.blocks = blocks
        self.flaws = flaws
        problems = [_PROBLEMS[f.kind].format(line=f.line) for f in flaws if f.kind in _PROBLEMS]
        self.problem = problems[0] if problems else ""
        self.body = text[0 if problems else end :].removeprefix(BOM)
        self.fields: dict[str, Value] = {}
        self.metadata: dict[str, Value] = {}
        for field in chain.from_iterable(blocks):
            if (nested := metadata_in(field)) is not None:
                self.metadata |= nested
                self.fields[field.key] = self.metadata
            elif field.key:
                self.fields[field.key] = field.value
        self._values = {key.lower(): value for key, value in self.fields.items()}
        for key, value in self.metadata.items():
            if value and not (key.lower() in TOP_LEVEL_KEYS and self._values.get(key.lower())):
                self._values[key.lower()] = value

    @property
    def substance(self) -> tuple[dict[str, list[str]], list[str]]:
        """What the file says, without bookkeeping, and however it is spaced or quoted."""
        said = (key for key in self._values if key not in _BOOKKEEPING)
        values = {key: words for key in said if (words := self.get(key).split())}
        return values, self.body.split()

    def get(self, key: str) -> str:
        """The text of a key at the top level or under `metadata`, in any letter case, or ""."""
        value = self._values.get(key.lower(), "")
        return value if isinstance(value, str) else ", ".join(texts_in(value))

    def get_list(self, key: str) -> list[str]:
        """Like `get`, for a key such as `aliases` that may hold several values."""
        return texts_in(self._values.get(key.lower(), ""))

    def get_items(self, key: str) -> tuple[str, ...]:
        """Like `get_list`, for cues and triggers, which may also be one text with commas."""
        return items_in(self._values.get(key.lower(), ""))


def read_header(text: str) -> Header:
    """Never fails. Where headers are stacked or a key is repeated, the last value counts."""
    if "\r" in text and not is_cr_only(text) and (lone_cr := re.search(_LONE_CR, text)):
        # YAML ends a line there too. A line feed in its place moves no offset.
        end, blocks, _ = _read_blocks(re.sub(_LONE_CR, "\n", text))
        if lone_cr.start() < end:
            line = text.count("\n", 0, lone_cr.start()) + 1
            return Header(text, end, blocks, [Flaw("lone_cr", line)])
    return Header(text, *_read_blocks(text))


def body_line(text: str) -> int:
    """The first line after the header that is not blank, counting from 0."""
    end = _read_blocks(text)[0]
    return text.count("\n", 0, len(text) - len(text[end:].lstrip())) if end else 0


def header_damage(before: str, after: str) -> str:
    """How an edit breaks a header that was whole, or ""."""
    old, new = read_header(before), read_header(after)
    if old.problem or not old.fields:
        return ""
    if new.problem:
        return new.problem
    if not new.blocks:
        return "The file no longer starts with a header between two --- lines."
    lost = [key for key in (*TOP_LEVEL_KEYS, "type") if old.get(key) and not new.get(key)]
    return f"The header no longer has a {' or '.join(lost)}." if lost else ""


def format_problem(text: str) -> str:
    """Why a header in `text` would go unrecognised, or ""."""
    if "\0" in text:
        return "The file is not UTF-8: it holds NUL bytes, as UTF-16 does."
    if is_cr_only(text):
        return "The file's lines end in CR alone, not LF or CRLF."
    return ""


def metadata_in(field: Field) -> dict[str, Value] | None:
    """The keys under `metadata`, if this is that field and it is a mapping."""
    is_metadata = field.key.lower() == METADATA
    return field.value if is_metadata and isinstance(field.value, dict) else None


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


def _read_blocks(text: str) -> tuple[int, list[list[Field]], list[Flaw]]:
    """Where the last `---` block ends, the fields of each block, and their flaws."""
    blocks: list[list[Field]] = []
    flaws: list[Flaw] = []
    end = 0
    while opening := _OPENING.match(text, end, MAX_HEADER):
        start = opening.end()
        closing = _CLOSING.search(text, start - 1)
        if not closing or closing.end() > MAX_HEADER:
            if not blocks and _names_an_entry(fields := _first_paragraph(text, start)):
                blocks.append(fields)
                flaws.append(Flaw("oversized" if closing else "unclosed", 1))
            break
        fields = scan_fields(text, start, closing.start())
        source = text[start : closing.start()]
        if not (_names_an_entry(fields) or (not blocks and _is_yaml(fields, source))):
            break
        if len(blocks) == 1:
            flaws.append(Flaw("stacked", text.count("\n", 0, start)))
        blocks.append(fields)
        end = closing.end()
    flaws += [flaw for block in blocks for flaw in _flaws_in(text, block)]
    return end, blocks, flaws


def _first_paragraph(text: str, start: int) -> list[Field]:
    blank = re.compile(r"\n\r?\n").search(text, start, MAX_HEADER)
    return scan_fields(text, start, blank.start() if blank else MAX_HEADER)


def _names_an_entry(fields: list[Field]) -> bool:
    return any(field.key.lower() in _ENTRY_KEYS for field in fields)


def _is_yaml(fields: list[Field], source: str) -> bool:
    """Tell a header from prose that stands between two horizontal rules."""
    if not fields:
        return not source.strip()
    return bool(fields[0].key) and any(" " not in f.key and f.flaw != "broken" for f in fields)


def _flaws_in(text: str, fields: Iterable[Field]) -> Iterator[Flaw]:
    seen = set()
    for field in fields:
        if kind := field.flaw or ("repeated" if field.key in seen else None):
            yield Flaw(kind, text.count("\n", 0, field.start) + 1, field.key)
        seen.add(field.key)
        if field.children:
            yield from _flaws_in(text, field.children)
