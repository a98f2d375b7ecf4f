"""Move or copy entries to a store that is picked by name."""

from collections.abc import Callable, Sequence

from textual.widget import Widget

from memtend.base.text import counted
from memtend.history.records import Operation
from memtend.store.opening import resolved
from memtend.store.store import Store
from memtend.stores.across import Found
from memtend.stores.global_store import create_global, global_folder
from memtend.stores.places import Place, open_place
from memtend.stores.summary import Summary
from memtend.stores.transfer import move_entries
from memtend_tui.stores.known import confined_to
from memtend_tui.stores.picker import StorePicker
from memtend_tui.writing import attempt


class Destinations(StorePicker):
    """The global store comes first, even if choosing it has to start it."""

    def offered(self, stores: list[Summary]) -> list[Summary]:
        usable = [each for each in stores if not (each.place.read_only or each.stranded)]
        if confined_to(self.app) is None and not (folder := resolved(global_folder())).is_dir():
            usable.append(Summary(Place(folder, "global (new)", "global")))
        others = (each for each in usable if each.place.root != self.here)
        return sorted(others, key=lambda each: each.place.kind != "global")


def transfer(
    widget: Widget, store: Store, paths: Sequence[str], then: Callable[[], None], *, copy: bool
) -> None:
    """Ask where to. `then` is called if the entries went there."""
    verb = "copy" if copy else "move"
    what = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")

    def write(place: Place) -> Operation:
        if place.kind == "global" and not place.root.is_dir():
            create_global()
        with open_place(place) as destination:
            operation = move_entries(store, paths, destination, copy=copy)
        return operation._replace(summary=f"{verb} {what} to {place.label}")

    def chosen(row: Summary | Found | None) -> None:
        if row and attempt(widget, lambda: write(row.place)):
            then()

    widget.app.push_screen(Destinations(store.root, f"{verb.title()} {what} to", verb), chosen)
