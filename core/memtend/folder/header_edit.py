"""Changing one field of a header. No other byte of the file changes."""

from itertools import chain

from memtend.base.errors import MemtendError
from memtend.base.text import BOM, newline_of
from memtend.folder import field_edit
from memtend.folder.fields import METADATA
from memtend.folder.header import TOP_LEVEL_KEYS, Header, format_problem, metadata_in, read_header
from memtend.folder.values import Scalar, write_value


def set_field(text: str, key: str, value: Scalar | None) -> str:
    """`text` with `key` set to `value`, or removed for None.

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
            edited = field_edit.append_item(text, field, item)
            if read_header(edited).get_list(key) == [*items, item]:
                return edited
    return set_field(text, key, ", ".join([*items, item]))


def _change_existing(text: str, header: Header, key: str, value: Scalar | None) -> str | None:
    """Change every place that gives `key`, so that all readers agree. None if there is none."""
    key = key.lower()
    fields = list(chain.from_iterable(header.blocks))
    top_only = key in TOP_LEVEL_KEYS and any(field.key.lower() == key for field in fields)
    places = []
    for field in fields:
        if field.key.lower() == key:
            places.append(field)
        elif not top_only and key in map(str.lower, metadata_in(field) or ()):
            children = [child for child in field.children if child.key.lower() == key]
            left_empty = value is None and len(metadata_in(field) or ()) == 1
            places += children if children and not left_empty else [field]
    for field in reversed(places):
        if field.key.lower() != key and not field.children:
            text = field_edit.set_in_braces(text, field, key, value)
        elif value is None:
            text = field_edit.remove_field(text, field)
        elif field.flaw or field.value != value:
            text = field_edit.replace_value(text, field, value)
    return text if places else None


def _add(text: str, header: Header, key: str, value: Scalar) -> str:
    if not header.blocks:
        mark = BOM if text.startswith(BOM) else ""
        text = mark + f"---{newline_of(text)}" * 2 + header.body
    fields = header.blocks[-1] if header.blocks else []
    indent = fields[-1].indent if fields else ""
    opening = text.index("---")
    end = fields[-1].value_end if fields else opening
    line = f"{write_value(key)}: {write_value(value)}"
    if key.lower() in TOP_LEVEL_KEYS:
        name = next((field for field in fields if field.key.lower() == "name"), None)
        above = name.value_end if name else fields[0].start - 1 if fields else opening
        indent = (name or fields[0]).indent if fields else ""
        return field_edit.insert_lines(text, above, indent + line)
    metadata = next((field for field in reversed(fields) if field.key.lower() == METADATA), None)
    if not metadata:
        return field_edit.insert_lines(text, end, f"{indent}{METADATA}:", f"{indent}  {line}")
    if metadata_in(metadata) is None:
        return field_edit.insert_lines(text, end, indent + line)
    if metadata.children or metadata.value_end == metadata.value_start:
        inner = metadata.children[-1].indent if metadata.children else metadata.indent + "  "
        return field_edit.insert_lines(text, metadata.value_end, inner + line)
    if text[metadata.value_start : metadata.value_end].lstrip().startswith("{"):
        return field_edit.set_in_braces(text, metadata, key, value)
    return field_edit.insert_lines(text, end, indent + line)
