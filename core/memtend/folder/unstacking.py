"""Makes one header of several that lie on top of each other."""

import re
from collections.abc import Iterator, Sequence

from memtend.base.errors import MemtendError
from memtend.folder.fields import Field
from memtend.folder.header import read_header
from memtend.folder.layout import free_path
from memtend.folder.markup import Edit, splice

# Each merge reads all the headers again.
MAX_STACKED = 20

_RULES_BETWEEN = r"(?m)^(?:-{3,}|\.\.\.)\s*?\n(?:[ \t]*\r?\n)*-{3,}[ \t]*\r?\n"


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
