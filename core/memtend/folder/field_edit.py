"""The text edits that `header_edit` is made of, each at the offsets of one field."""

from memtend.base.errors import MemtendError
from memtend.base.text import newline_of
from memtend.folder.fields import Field
from memtend.folder.values import Scalar, write_value


def replace_value(text: str, field: Field, value: Scalar) -> str:
    old = text[field.value_start : field.value_end]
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


def set_in_braces(text: str, field: Field, key: str, value: Scalar | None) -> str:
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


def _next_line(text: str, offset: int) -> int:
    return text.index("\n", offset) + 1
