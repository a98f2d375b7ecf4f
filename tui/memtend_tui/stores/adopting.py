"""EntityPicker a stranded memory, see what it would bring, and merge it in."""

from collections.abc import Iterator
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted, printable
from memtend.base.errors import MemtendError
from memtend.folder.discovery import locate
from memtend.machine.places import Place
from memtend.machine.stores import Summary
from memtend.machine.stranded import Match, matches_for
from memtend.store.registry import require_writable, resolved
from memtend.store.store import Store
from memtend.sync.transfer.adoption import adopt, adopt_preview
from memtend.sync.transfer.merge import Preview
from memtend_tui.background import in_background
from memtend_tui.messages import StoreWritten
from memtend_tui.screens.dialogs import Dialog
from memtend_tui.showing import plain, show_error
from memtend_tui.stores.known import known_stores
from memtend_tui.stores.picker import StorePicker
from memtend_tui.widgets.diff import Line
from memtend_tui.widgets.diff_view import DiffView


class Strays(StorePicker):
    """Those that seem to be this project's come first."""

    NONE_OFFERED = "No memory on this machine is stranded."

    def __init__(self, store: Store, likely: list[Match]) -> None:
        super().__init__(store.root, "Adopt stranded memory", "preview")
        self._ranks = {match.place.root: rank for rank, match in enumerate(likely)}

    def offered(self, stores: list[Summary]) -> list[Summary]:
        strays = (each for each in stores if each.stranded and each.place.root != self.here)
        return sorted(strays, key=lambda each: self._ranks.get(each.place.root, len(self._ranks)))


class AdoptPreview(Dialog[bool | None]):
    BINDINGS = [
        Binding("enter", "dismiss(True)"),
        Binding("j,down", "scroll_by(1)"),
        Binding("k,up", "scroll_by(-1)"),
        Binding("space,pagedown", "scroll_by(10)"),
        Binding("b,pageup", "scroll_by(-10)"),
    ]

    def __init__(self, place: Place, reason: str, preview: Preview) -> None:
        super().__init__()
        self._place, self._reason, self._preview = place, reason, preview
        self._files = DiffView()

    def compose(self) -> ComposeResult:
        why = f"It may be this project's: {self._reason}.\n" if self._reason else ""
        promise = "Nothing is overwritten, the old folder stays, and one undo takes it back."
        with self.box(f"Adopt {self._place.label}", "enter adopt · esc cancel"):
            yield Static(Content(printable(why + promise)), classes="detail")
            yield self._files

    def on_mount(self) -> None:
        self._files.show(lambda: list(_lines(self._preview)))

    def action_scroll_by(self, rows: int) -> None:
        self._files.scroll_relative(y=rows, animate=False)


def left_behind(store: Store) -> list[Match]:
    """Only a project's own memory can have a forerunner."""
    is_own = store.root in map(resolved, locate(store.project).looked)
    return matches_for(store.project, store.root) if is_own else []


async def pick_and_adopt(widget: Widget, store: Store) -> None:
    """To be run in a worker."""
    app = widget.app
    try:
        require_writable(store.root)
        # Not in the background, or keys typed ahead would reach the panes.
        likely = left_behind(store)
        strays = Strays(store, likely)
        offered = strays.offered(known_stores(app))
        is_obvious = len(offered) == 1 and bool(likely)
        if not (row := offered[0] if is_obvious else await app.push_screen_wait(strays)):
            return
        old = row.place.root
        preview = adopt_preview(store, old)
        reason = next((match.reason for match in likely if match.place.root == old), "")
        if await app.push_screen_wait(AdoptPreview(row.place, reason, preview)):
            app.notify(printable(f"Adopting {row.place.label}…"), markup=False)
            operation = await in_background(partial(adopt, store, old))
            app.post_message(StoreWritten(operation._replace(summary=f"adopt {row.place.label}")))
    except (MemtendError, OSError) as error:
        show_error(app, error)


def _lines(preview: Preview) -> Iterator[Line]:
    changing = [each for each in preview.arrivals if each.outcome != "same"]
    for outcome, source, path in changing:
        name = path if source == path else f"{source} → {path}"
        yield Line(" " if outcome == "merge" else "+", f"{outcome:<7}{_plain(name)}")
    for path, reason in preview.left_out.items():
        yield Line("", _plain(f"Left out: {path}. {reason}"))
    if same := len(preview.arrivals) - len(changing):
        yield Line("", f"Already here: {counted(same, 'file')}.")
    if preview.versions:
        yield Line("", f"Its history comes too: {counted(preview.versions, 'version')}.")


def _plain(text: str) -> str:
    return plain(text)
