"""The Index's two menus: filter and sort."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from memtend_tui.panes.index_listing import Listing
from memtend_tui.panes.index_view import ORDERS, View, criteria_for
from memtend_tui.screens.dialogs import Choose

_ARCHIVED = "a"
_EVERYTHING = "x"


def choose_filter(app: App[Any], listing: Listing, apply: Callable[[View], None]) -> None:
    view = listing.view
    criteria = {each.key: each for each in criteria_for(listing.entries, listing.unseen)}
    active = {criterion.key for criterion in view.criteria}
    options = [(key, _ticked(each.label, key in active)) for key, each in criteria.items()]
    options.append((_ARCHIVED, _ticked("archived", view.place == "archive")))
    if active:
        options.append((_EVERYTHING, "no filter"))

    def chosen(key: str | None) -> None:
        if key == _ARCHIVED:
            apply(View("entries" if view.place == "archive" else "archive", view.order))
        elif key == _EVERYTHING:
            apply(view._replace(criteria=()))
        elif key:
            apply(view.toggled(criteria[key]))

    app.push_screen(Choose("Show only", options), chosen)


def choose_order(app: App[Any], view: View, apply: Callable[[View], None]) -> None:
    orders = {order.key: order for order in ORDERS}
    options = [(key, _ticked(order.label, order == view.order)) for key, order in orders.items()]

    def chosen(key: str | None) -> None:
        if key:
            apply(view._replace(order=orders[key]))

    app.push_screen(Choose("Sort", options), chosen)


def _ticked(label: str, active: bool) -> str:
    return f"{label} ✓" if active else label
