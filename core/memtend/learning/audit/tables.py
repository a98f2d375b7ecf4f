"""Tables in hand-written records, read as the lists that they stand for."""

import re
from collections.abc import Iterator
from itertools import groupby

from memtend.folder.index_outline import cells
from memtend.learning.audit.outline import part_named

_RULE = r"\s*\|[\s:|]*-[\s:|-]*"
_REASON = r"(?i)\W*(?:why|reason|rationale)"
_ROW_NUMBER = ("#", "no", "no.")


def tables_as_bullets(lines: list[str]) -> Iterator[str]:
    """A row becomes a bullet. Its options and its reason become bullets below that one."""
    for has_bars, group in groupby(lines, lambda line: line.lstrip().startswith("|")):
        rows = list(group)
        if has_bars and len(rows) > 1 and re.fullmatch(_RULE, rows[1]):
            for row in rows[2:]:
                yield from _bullets(_cells(rows[0]), _cells(row))
        else:
            yield from rows


def _cells(row: str) -> list[str]:
    spans = cells(row, row.index("|") + 1, len(row))
    return [row[start:end].replace("\\|", "|") for start, end in spans]


def _bullets(titles: list[str], row: list[str]) -> list[str]:
    main, details = [], []
    for title, cell in zip(titles, row, strict=False):
        if not cell or title.lower() in _ROW_NUMBER:
            continue
        if re.match(_REASON, title):
            details.append(f"  - Why: {cell}")
        elif part_named(title) == "options" and "chosen" not in title.lower():
            details.append(f"  - Options: {cell}")
        else:
            main.append(cell)
    return [f"- {': '.join(main)}", *details] if main else details
