"""How much of a budget is used, as a bar."""

import math

from textual.content import Content


def meter(fraction: float, cells: int, color: str) -> Content:
    filled = min(math.ceil(fraction * cells), cells)
    return Content.assemble(("━" * filled, color), ("─" * (cells - filled), "$border-blurred"))
