"""What the three views of Review list, and the wording that they share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memtend.audit.record import Record
from memtend.base.clock import long_age
from memtend.synthesis.observations import Evidence
from memtend.synthesis.recommendations import Recommendation
from memtend_tui.showing import plain
from memtend_tui.widgets.highlighting import header_length
from memtend_tui.widgets.items import Item

MODEL_MARK = "a model's claim"


class Claim(NamedTuple):
    title: str
    text: str
    evidence: tuple[Evidence, ...] = ()


Row = Record | Claim | Recommendation


def section(heading: str, rows: Iterable[Item[Row]]) -> list[Item[Row]]:
    """Nothing, if there are no rows."""
    items = list(rows)
    return [Item(first.value, heading, heading=True) for first in items[:1]] + items


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def cited(evidence: Sequence[Evidence], claim: str) -> str:
    lines = [_citation(each, claim) for each in evidence]
    return "\n".join(["## Evidence", *lines]) if lines else ""


def without_header(text: str) -> str:
    """Its fields are on the screen already, and would fill a small pane."""
    lines = text.splitlines()
    return "\n".join(lines[header_length(lines) :]).strip()


def place_of(piece: Evidence) -> str:
    if piece.source == "audit":
        return piece.reference.rpartition("/")[2].removesuffix(".md")
    return piece.reference if piece.source == "entry" else f"{piece.source} {piece.reference[:8]}"


def _citation(piece: Evidence, claim: str) -> str:
    age = f", {long_age(piece.time)}" if piece.time else ""
    quote = "" if piece.quote in claim else f"\n  “{plain(piece.quote)}”"
    return f"- {place_of(piece)}{age}{quote}"
