"""A file's own words, as evidence."""

from collections.abc import Iterable

from memtend.base.characters import one_line, shortened
from memtend.text.secrets import mask

_LENGTH = 160
_MOST_LINES = 40


def quote(text: str) -> str:
    """Masked before it is cut, since half a secret would go unrecognised."""
    return shortened(one_line(mask(text)), _LENGTH)


def quote_lines(lines: Iterable[str]) -> tuple[str, ...]:
    """Masked as one text, since a private key spans lines."""
    masked = mask("\n".join(map(one_line, lines))).split("\n")
    return tuple(shortened(line, _LENGTH) for line in masked if line)[:_MOST_LINES]


def line_at(text: str, position: int) -> str:
    end = text.find("\n", position)
    return text[text.rfind("\n", 0, position) + 1 : end if end >= 0 else None]
