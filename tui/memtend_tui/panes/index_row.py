"""How one line of the Index looks."""

from typing import NamedTuple

from textual.content import Content

from memtend.base.clock import short_age
from memtend.base.text import one_line, printable
from memtend.folder.entry import Entry
from memtend.search.jump import matched_letters
from memtend_tui.panes.index_view import Divider

_WIDEST_TYPE = 9

_TYPE_COLORS = {
    "user": "$secondary",
    "feedback": "$warning",
    "project": "$primary",
    "reference": "$success",
}
_BADGES = {
    "COMPLETE": ("DONE", "$success"),
    "HIGH PRIORITY": ("HIGH", "$error"),
    "STRATEGIC": ("STRAT", "$secondary"),
    "ON HOLD": ("HOLD", "$warning"),
}
_MUTED = "$text-muted"
_LIT = "bold underline $accent"
_AGE_CELLS = 5
_LEAST_DESCRIPTION = 10


class Look(NamedTuple):
    """What a row shows besides its entry."""

    width: int
    longest_type: int
    query: str
    marked: bool
    unseen: bool


def draw_divider(divider: Divider, width: int) -> Content:
    color = "$error" if divider.warns else _MUTED
    rule = "$error" if divider.warns else "$border-blurred"
    line = Content.assemble(("  ── ", rule), (divider.label, color), (" " + "─" * width, rule))
    return line.truncate(width - 1)


def draw_entry(entry: Entry, look: Look) -> Content:
    start = _gutter(entry, look)
    if look.longest_type:
        type = Content.styled(
            _plain(entry.type, _WIDEST_TYPE), _TYPE_COLORS.get(entry.type, _MUTED)
        )
        start += type.truncate(min(look.longest_type, _WIDEST_TYPE), pad=True) + " "
    age = Content.styled(f"{short_age(entry.modified):>{_AGE_CELLS}} ", _MUTED)
    room = max(look.width - start.cell_length - age.cell_length, 1)
    name = _lit(entry.name if entry.kind == "entry" else entry.path, look)
    badge = _badge(entry.status, room - name.cell_length)
    room = max(room - badge.cell_length, 1)
    if entry.problem:
        name += Content.styled(f"  {_plain(entry.problem, look.width)}", "$error")
    elif entry.description and room - name.cell_length >= _LEAST_DESCRIPTION:
        name += Content("  ") + _lit(entry.description, look).stylize_before(_MUTED)
    return Content.assemble(start, name.truncate(room, ellipsis=True, pad=True), badge, age)


def _gutter(entry: Entry, look: Look) -> Content:
    mark = ("▌", "$accent") if look.marked else " "
    if entry.problem:
        return Content.assemble(mark, ("!", "bold $error"), " ")
    return Content.assemble(mark, ("●", "$accent") if look.unseen else " ", " ")


def _badge(status: str, spare: int) -> Content:
    if status not in _BADGES:
        return Content("")
    short, color = _BADGES[status]
    return Content.styled(f" {status if spare > len(status) else short}", f"bold {color}")


def _lit(text: str, look: Look) -> Content:
    content = Content(_plain(text, look.width))
    if look.query:
        for position in matched_letters(look.query, content.plain):
            content = content.stylize(_LIT, position, position + 1)
    return content


def _plain(text: str, longest: int) -> str:
    return one_line(printable(text[:longest]))
