"""How much of a budget is used, as a bar."""

import math

from textual.content import Content

CELLS = 10
NEARLY_FULL = 0.8


def meter(fraction: float, cells: int, color: str) -> Content:
    filled = min(math.ceil(fraction * cells), cells)
    return Content.assemble(("━" * filled, color), ("─" * (cells - filled), "$border-blurred"))


def budget_meter(fraction: float) -> Content:
    """How much of one of the agent's limits is used."""
    return meter(fraction, CELLS, budget_color(fraction))


def budget_color(fraction: float) -> str:
    if fraction > 1:
        return "$error"
    return "$warning" if fraction >= NEARLY_FULL else "$success"


def index_meter(fraction: float) -> Content:
    return Content.assemble("index ", budget_meter(fraction), f" {fraction:.0%}")
