"""Move or copy entries to a store that is picked by name."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.widget import Widget

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.machine.global_store import create_global, global_folder
from memtend.machine.places import Place, open_place
from memtend.machine.search import Found
from memtend.machine.stores import Summary
from memtend.machine.transfer import move_entries
from memtend.store.registry import is_read_only, resolved
from memtend.store.store import Store
from memtend_tui.showing import show_error
from memtend_tui.stores.known import confined_to, is_tended
from memtend_tui.stores.picker import StorePicker
from memtend_tui.writing import attempt

_NEW_GLOBAL = "global (new)"


class Destinations(StorePicker):
    """The global store comes first, even if choosing it has to start it."""

    def offered(self, stores: list[Summary]) -> list[Summary]:
        usable = [each for each in stores if is_tended(each.place)]
        if confined_to(self.app) is None and not (folder := resolved(global_folder())).is_dir():
            usable.append(Summary(Place(folder, _NEW_GLOBAL, "global")))
        others = (each for each in usable if each.place.root != self.here)
        return sorted(others, key=lambda each: each.place.kind != "global")


def transfer(
    widget: Widget, store: Store, paths: Sequence[str], then: Callable[[], None], *, copy: bool
) -> None:
    """Ask where to. `then` is called if the entries went there."""
    verb = "copy" if copy else "move"
    what = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")

    def chosen(row: Summary | Found | None) -> None:
        if not row:
            return
        try:
            if row.place.label == _NEW_GLOBAL:
                create_global()
            destination = open_place(row.place)
        except MemtendError as error:
            show_error(widget, error)
            return
        label = "global" if row.place.kind == "global" else row.place.label
        write = partial(move_entries, store, paths, destination, copy=copy, label=label)
        # A read-only store has no undo stack.
        with destination:
            if attempt(widget, write, destination if is_read_only(store.root) else None):
                then()

    widget.app.push_screen(Destinations(store.root, f"{verb.title()} {what} to", verb), chosen)
