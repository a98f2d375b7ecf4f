"""The YAML header of an entry: reading it as it was meant, and changing one field of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.text import newline_of
from memtend.folder import splice
from memtend.folder.fields import METADATA, Field, scan_fields
from memtend.folder.values import MAX_DEPTH, FlawKind, Scalar, Value, texts_in, write_value

MAX_HEADER = 65_536

_TOP_LEVEL_KEYS = ("name", "description")
_ENTRY_KEYS = (*_TOP_LEVEL_KEYS, "type", METADATA)
_OPENING = re.compile(r"\ufeff?(?:[ \t]*+\r?\n)*+-{3,}+[ \t]*+\r?\n")
_CLOSING = re.compile(r"\n(?:-{3,}+|\.\.\.)[ \t]*+\r?(?:\n|\Z)")

# The flaws that leave the meaning of a header in doubt. Such a header is never rewritten.
_PROBLEMS: dict[FlawKind, str] = {
    "broken": "The header is not valid YAML at line {line}.",
    "complex": f"The header uses YAML aliases or nests over {MAX_DEPTH} deep at line {{line}}.",
    "unclosed": "The header has no closing --- line.",
    "oversized": f"The header is longer than {MAX_HEADER:,} characters.",
}


class Flaw(NamedTuple):
    """Something that other readers may trip over. Lines count from 1."""

    kind: FlawKind
    line: int
    key: str = ""


class Header(NamedTuple):
    """A file's header and what follows it. With a `problem`, `body` is the whole text."""

    fields: dict[str, Value]
    body: str
    problem: str = ""
    flaws: tuple[Flaw, ...] = ()
    # Where the fields are: one list for each `---` block, and none if there is no header.
    blocks: tuple[list[Field], ...] = ()

    def get(self, key: str) -> str:
        """The text of a key at the top level or under `metadata`, in any letter case, or ""."""
        return ", ".join(self.get_list(key))

    def get_list(self, key: str) -> list[str]:
        """Like `get`, for a key such as `aliases` that may hold several values."""
        key = key.lower()
        found: list[str] = []
        for name, value in self.fields.items():
            if name.lower() == key:
                found = texts_in(value)
        if found and key in _TOP_LEVEL_KEYS:
            return found
        for name, value in self.metadata.items():
            if name.lower() == key:
                found = texts_in(value) or found
        return found

    @property
    def metadata(self) -> dict[str, Value]:
        for name, value in self.fields.items():
            if isinstance(value, dict) and name.lower() == METADATA:
                return value
        return {}


def read_header(text: str) -> Header:
    """Never fails. Where headers are stacked or a key is repeated, the last value counts."""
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
        is_first_header = not blocks and _is_yaml(fields, text[start : closing.start()])
        if not (is_first_header or _names_an_entry(fields)):
            break
        if len(blocks) == 1:
            flaws.append(Flaw("stacked", text.count("\n", 0, start)))
        blocks.append(fields)
        end = closing.end()
    flaws += [flaw for block in blocks for flaw in _flaws_in(text, block)]
    problem = next(
        (_PROBLEMS[kind].format(line=n) for kind, n, _ in flaws if kind in _PROBLEMS), ""
    )
    body = text[0 if problem else end :].removeprefix("\ufeff")
    return Header(_values_of(blocks), body, problem, tuple(flaws), tuple(blocks))


def set_field(text: str, key: str, value: Scalar | None) -> str:
    """`text` with `key` set to `value`, or removed for None. No other byte changes.

    A key stays where it is. A new one goes under `metadata`, unless it is `name` or `description`.
    """
    header = read_header(text)
    problem = "The file is not UTF-8 text." if "\0" in text else header.problem
    if problem:
        raise MemtendError(f"Cannot change '{key}'. {problem} Edit the file to mend that first.")
    edited = _change_existing(text, header, key, value)
    if edited is None:
        edited = text if value is None else _add(text, header, key, value)
    result = read_header(edited)
    if result.problem or (value is not None and result.get(key) != str(value)):
        cause = result.problem or "It would not read back as given."
        raise MemtendError(f"Cannot set '{key}' to that value. {cause}")
    return edited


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


def _flaws_in(text: str, fields: list[Field] | tuple[Field, ...]) -> Iterator[Flaw]:
    seen = set()
    for field in fields:
        if kind := field.flaw or ("repeated" if field.key in seen else None):
            yield Flaw(kind, text.count("\n", 0, field.start) + 1, field.key)
        seen.add(field.key)
        if field.children:
            yield from _flaws_in(text, field.children)


def _values_of(blocks: list[list[Field]]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for field in (field for block in blocks for field in block if field.key):
        earlier, value = values.get(field.key), field.value
        both_mappings = isinstance(earlier, dict) and isinstance(value, dict)
        values[field.key] = earlier | value if both_mappings else value  # type: ignore[operator]
    return values


def _change_existing(text: str, header: Header, key: str, value: Scalar | None) -> str | None:
    """Change every place that gives `key`, so that all readers agree. None if there is none."""
    key = key.lower()
    fields = [field for block in header.blocks for field in block]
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
    indent = fields[0].indent if fields else ""
    opening = text.index("---")
    end = fields[-1].value_end if fields else opening
    line = f"{write_value(key)}: {write_value(value)}"
    if key.lower() in _TOP_LEVEL_KEYS:
        name = next((field for field in fields if field.key.lower() == "name"), None)
        above = name.value_end if name else fields[0].start - 1 if fields else opening
        return splice.insert_lines(text, above, indent + line)
    metadata = next((field for field in reversed(fields) if field.key.lower() == METADATA), None)
    if not metadata:
        return splice.insert_lines(text, end, f"{indent}{METADATA}:", f"{indent}  {line}")
    if _metadata_in(metadata) is None:
        return splice.insert_lines(text, end, indent + line)
    if metadata.children or metadata.value_end == metadata.value_start:
        inner = metadata.children[-1].indent if metadata.children else indent + "  "
        return splice.insert_lines(text, metadata.value_end, inner + line)
    if text[metadata.value_start : metadata.value_end].lstrip().startswith("{"):
        return splice.set_in_braces(text, metadata, key, value)
    return splice.insert_lines(text, end, indent + line)
