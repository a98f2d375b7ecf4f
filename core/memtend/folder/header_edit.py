"""Changes to a header. No other byte of the file changes."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from memtend.base.characters import BOM, newline_of
from memtend.base.errors import MemtendError
from memtend.folder.header import (
    METADATA,
    TOP_LEVEL_KEYS,
    Field,
    Header,
    format_problem,
    metadata_in,
    read_header,
)
from memtend.folder.header_values import Writable, write_value
from memtend.folder.layout import free_path
from memtend.text.markdown import Edit, splice

# Each merge reads all the headers again.
MAX_STACKED = 20

_RULES_BETWEEN = r"(?m)^(?:-{3,}|\.\.\.)\s*?\n(?:[ \t]*\r?\n)*-{3,}[ \t]*\r?\n"


def replace_value(text: str, field: Field, value: Writable) -> str:
    old = text[field.value_start : field.value_end]
    if isinstance(value, tuple) and (lines := _with_dashes(old, field, value, newline_of(text))):
        return text[: field.value_start] + lines + text[field.value_end :]
    written = old.lstrip(" \t")
    gap = old.removesuffix(written) or " "
    new = write_value(value, quoted=written.startswith('"') and not field.flaw)
    return text[: field.value_start] + gap + new + text[field.value_end :]


def append_item(text: str, field: Field, item: str) -> str:
    """Add to a list, which has items already and is written in brackets or with dashes."""
    old = text[field.value_start : field.value_end]
    if old.lstrip().startswith("["):
        end = field.value_start + len(old[: old.rfind("]")].rstrip(", \t\r\n"))
        return f"{text[:end]}, {write_value(item, quoted=not item.isalnum())}{text[end:]}"
    indent = old.rpartition("\n")[2].partition("-")[0]
    return insert_lines(text, field.value_end, f"{indent}- {write_value(item)}")


def remove_field(text: str, field: Field) -> str:
    return text[: field.start] + text[_next_line(text, field.value_end) :]


def insert_lines(text: str, offset: int, *lines: str) -> str:
    """Add lines below the one that holds `offset`."""
    position, newline = _next_line(text, offset), newline_of(text)
    return text[:position] + "".join(line + newline for line in lines) + text[position:]


def set_in_braces(text: str, field: Field, key: str, value: Writable | None) -> str:
    """Change, add or remove a key in a field written as `{key: value, ...}`."""
    import yaml

    origin = text.index("{", field.value_start)
    try:
        # Unlike the C loader, this one reports offsets in characters, but it takes no tabs.
        mapping = yaml.compose(text[origin : field.value_end].replace("\t", " "), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise MemtendError(
            f"Cannot change '{key}'. Write {field.key} one key to a line."
        ) from error
    pairs = mapping.value if mapping else []
    keys = [name.value.lower() for name, _ in pairs]
    has_punctuation = any(mark in str(value) for mark in ",:?[]{}")
    written = "" if value is None else write_value(value, quoted=has_punctuation)
    if key.lower() not in keys:
        start = end = pairs[-1][1].end_mark.index if pairs else 1
        written = f"{', ' if pairs else ''}{write_value(key)}: {written}"
    else:
        place = keys.index(key.lower())
        name, old = pairs[place]
        start, end = old.start_mark.index, old.end_mark.index
        if value is not None:
            written = written if start < end else f" {written}"
        elif place + 1 < len(pairs):
            start, end = name.start_mark.index, pairs[place + 1][0].start_mark.index
        elif place:
            start = pairs[place - 1][1].end_mark.index
        else:
            start, end = 1, field.value_end - origin - 1
    return text[: origin + start] + written + text[origin + end :]


def set_field(text: str, key: str, value: Writable | None) -> str:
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
    if isinstance(value, tuple):
        is_as_given = result.get_items(key) == value
    else:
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
            edited = append_item(text, field, item)
            if read_header(edited).get_list(key) == [*items, item]:
                return edited
    return set_field(text, key, ", ".join([*items, item]))


def unstacked(text: str) -> str:
    """`text` with one header. Of two values for a key, the upper is kept as `earlier_KEY`."""
    if len(read_header(text).blocks) > MAX_STACKED:
        raise MemtendError(f"The headers cannot be merged: there are over {MAX_STACKED} of them.")
    while len((header := read_header(text)).blocks) > 1 and not header.problem:
        text = splice(text, _reconcile(text, *header.blocks[:2]))
        start = text.index("\n", text.index("---"))
        merged = text[:start] + re.sub(_RULES_BETWEEN, "", text[start:], count=1)
        if merged == text:
            break
        text = merged
    if header.problem or len(header.blocks) > 1:
        raise MemtendError(f"The headers cannot be merged. {header.problem}".rstrip())
    return text


def _with_dashes(old: str, field: Field, items: tuple[str, ...], newline: str) -> str:
    """A list that has a line to each item, with `items`. Those that stay keep their lines.

    Empty if `old` is not such a list.
    """
    first, *lines = re.split(r"\r?\n", old)
    dashes = [line for line in lines if line.lstrip().startswith("-")]
    if not (dashes and isinstance(field.value, list) and len(dashes) == len(field.value)):
        return ""
    if any(line not in dashes and line.strip()[:1] not in ("", "#") for line in lines):
        return ""
    # A comment goes with the item below it.
    blocks = re.findall(r"(?m)(?:^[ \t]*(?:#.*)?\n)*^[ \t]*-.*", "\n".join(lines))
    kept = dict(zip(map(str, field.value), blocks, strict=True))
    indent = dashes[0].partition("-")[0]
    written = (kept.get(item) or f"{indent}- {write_value(item)}" for item in items)
    return "\n".join([first, *written]).replace("\n", newline)


def _next_line(text: str, offset: int) -> int:
    return text.index("\n", offset) + 1


def _change_existing(text: str, header: Header, key: str, value: Writable | None) -> str | None:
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
            text = set_in_braces(text, field, key, value)
        elif value is None:
            text = remove_field(text, field)
        elif field.flaw or field.value != (list(value) if isinstance(value, tuple) else value):
            text = replace_value(text, field, value)
    return text if places else None


def _add(text: str, header: Header, key: str, value: Writable) -> str:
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
        return insert_lines(text, above, indent + line)
    metadata = next((field for field in reversed(fields) if field.key.lower() == METADATA), None)
    if not metadata:
        return insert_lines(text, end, f"{indent}{METADATA}:", f"{indent}  {line}")
    if metadata_in(metadata) is None:
        return insert_lines(text, end, indent + line)
    if metadata.children or metadata.value_end == metadata.value_start:
        inner = metadata.children[-1].indent if metadata.children else metadata.indent + "  "
        return insert_lines(text, metadata.value_end, inner + line)
    if text[metadata.value_start : metadata.value_end].lstrip().startswith("{"):
        return set_in_braces(text, metadata, key, value)
    return insert_lines(text, end, indent + line)


def _reconcile(text: str, upper: Sequence[Field], lower: Sequence[Field]) -> Iterator[Edit]:
    """Edits after which no key of `upper` is also one of `lower`."""
    twins = {field.key: field for field in lower}
    taken = {field.key for field in (*upper, *lower)}
    for field in upper:
        if not (twin := twins.get(field.key)):
            continue
        end = text.index("\n", field.value_end) + 1
        if field.value == twin.value:
            yield Edit(field.start, end)
        elif field.children and twin.children:
            start = field.children[0].start
            edits = _reconcile(text, field.children, twin.children)
            lines = splice(text[:end], edits)[start:]
            lines = re.sub(f"(?m)^{field.children[0].indent}", twin.children[0].indent, lines)
            yield Edit(field.start, end)
            yield Edit(twin.children[0].start, twin.children[0].start, lines)
        else:
            start = text.index(field.key, field.start)
            key = free_path(f"earlier_{field.key}", taken.__contains__)
            yield Edit(start, start + len(field.key), key)
