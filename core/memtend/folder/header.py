"""The YAML header of an entry: reading it as it was meant, and changing one field of it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.text import is_cr_only, newline_of
from memtend.folder import splice
from memtend.folder.fields import METADATA, Field, scan_fields
from memtend.folder.values import MAX_DEPTH, FlawKind, Scalar, Value, texts_in, write_value

MAX_HEADER = 65_536

_TOP_LEVEL_KEYS = ("name", "description")
_ENTRY_KEYS = (*_TOP_LEVEL_KEYS, "type", METADATA)
_OPENING = re.compile(r"\ufeff?(?:[ \t]*+\r?\n)*+-{3,}+[ \t]*+\r?\n")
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
        self.body = text[0 if problems else end :].removeprefix("\ufeff")
        self.fields: dict[str, Value] = {}
        self.metadata: dict[str, Value] = {}
        for field in chain.from_iterable(blocks):
            if (nested := _metadata_in(field)) is not None:
                self.metadata |= nested
                self.fields[field.key] = self.metadata
            elif field.key:
                self.fields[field.key] = field.value
        self._values = {key.lower(): value for key, value in self.fields.items()}
        for key, value in self.metadata.items():
            if value and not (key.lower() in _TOP_LEVEL_KEYS and self._values.get(key.lower())):
                self._values[key.lower()] = value

    def get(self, key: str) -> str:
        """The text of a key at the top level or under `metadata`, in any letter case, or ""."""
        value = self._values.get(key.lower(), "")
        return value if isinstance(value, str) else ", ".join(texts_in(value))

    def get_list(self, key: str) -> list[str]:
        """Like `get`, for a key such as `aliases` that may hold several values."""
        return texts_in(self._values.get(key.lower(), ""))


def read_header(text: str) -> Header:
    """Never fails. Where headers are stacked or a key is repeated, the last value counts."""
    if "\r" in text and not is_cr_only(text) and (lone_cr := re.search(_LONE_CR, text)):
        # YAML ends a line there too. A line feed in its place moves no offset.
        end, blocks, _ = _read_blocks(re.sub(_LONE_CR, "\n", text))
        if lone_cr.start() < end:
            line = text.count("\n", 0, lone_cr.start()) + 1
            return Header(text, end, blocks, [Flaw("lone_cr", line)])
    return Header(text, *_read_blocks(text))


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


def set_field(text: str, key: str, value: Scalar | None) -> str:
    """`text` with `key` set to `value`, or removed for None. No other byte changes.

    A key stays where it is. A new one goes under `metadata`, unless it is `name` or `description`.
    """
    header = read_header(text)
    problem = format_problem(text) or header.problem
    if problem:
        raise MemtendError(f"Cannot change '{key}'. {problem} Mend the file, then try again.")
    edited = _change_existing(text, header, key, value)
    if edited is None:
        edited = text if value is None else _add(text, header, key, value)
    result = read_header(edited)
    is_as_given = value is None or result.get(key) == str(value)
    if result.problem or not is_as_given or result.body != header.body:
        cause = result.problem or "It would not read back as given."
        raise MemtendError(f"Cannot set '{key}' to that value. {cause}")
    return edited


def add_to_list(text: str, key: str, item: str) -> str:
    """`text` with one more item under `key`: in its list, or else after a comma."""
    header = read_header(text)
    fields = [each for field in chain(*header.blocks) for each in (field, *field.children)]
    items = header.get_list(key)
    for field in fields:
        if field.key.lower() == key and isinstance(field.value, list) and items:
            edited = splice.append_item(text, field, item)
            if read_header(edited).get_list(key) == [*items, item]:
                return edited
    return set_field(text, key, ", ".join([*items, item]))


def format_problem(text: str) -> str:
    """Why a header in `text` would go unrecognised, or ""."""
    if "\0" in text:
        return "The file is not UTF-8: it holds NUL bytes, as UTF-16 does."
    if is_cr_only(text):
        return "The file's lines end in CR alone, not LF or CRLF."
    return ""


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


def _change_existing(text: str, header: Header, key: str, value: Scalar | None) -> str | None:
    """Change every place that gives `key`, so that all readers agree. None if there is none."""
    key = key.lower()
    fields = list(chain.from_iterable(header.blocks))
    top_only = key in _TOP_LEVEL_KEYS and any(field.key.lower() == key for field in fields)
    places = []
    for field in fields:
        if field.key.lower() == key:
            places.append(field)
        elif not top_only and key in map(str.lower, _metadata_in(field) or ()):
            children = [child for child in field.children if child.key.lower() == key]
            left_empty = value is None and len(_metadata_in(field) or ()) == 1
            places += children if children and not left_empty else [field]
    for field in reversed(places):
        if field.key.lower() != key and not field.children:
            text = splice.set_in_braces(text, field, key, value)
        elif value is None:
            text = splice.remove_field(text, field)
        elif field.flaw or field.value != value:
            text = splice.replace_value(text, field, value)
    return text if places else None


def _metadata_in(field: Field) -> dict[str, Value] | None:
    is_metadata = field.key.lower() == METADATA
    return field.value if is_metadata and isinstance(field.value, dict) else None


def _add(text: str, header: Header, key: str, value: Scalar) -> str:
    if not header.blocks:
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = mark + f"---{newline_of(text)}" * 2 + header.body
    fields = header.blocks[-1] if header.blocks else []
    indent = fields[-1].indent if fields else ""
    opening = text.index("---")
    end = fields[-1].value_end if fields else opening
    line = f"{write_value(key)}: {write_value(value)}"
    if key.lower() in _TOP_LEVEL_KEYS:
        name = next((field for field in fields if field.key.lower() == "name"), None)
        above = name.value_end if name else fields[0].start - 1 if fields else opening
        indent = (name or fields[0]).indent if fields else ""
        return splice.insert_lines(text, above, indent + line)
    metadata = next((field for field in reversed(fields) if field.key.lower() == METADATA), None)
    if not metadata:
        return splice.insert_lines(text, end, f"{indent}{METADATA}:", f"{indent}  {line}")
    if _metadata_in(metadata) is None:
        return splice.insert_lines(text, end, indent + line)
    if metadata.children or metadata.value_end == metadata.value_start:
        inner = metadata.children[-1].indent if metadata.children else metadata.indent + "  "
        return splice.insert_lines(text, metadata.value_end, inner + line)
    if text[metadata.value_start : metadata.value_end].lstrip().startswith("{"):
        return splice.set_in_braces(text, metadata, key, value)
    return splice.insert_lines(text, end, indent + line)
