"""Dialogs for what passes between stores: move and copy, adopt, and sync."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted, printable
from memtend.base.errors import MemtendError
from memtend.folder.discovery import locate
from memtend.machine.global_store import create_global, global_folder
from memtend.machine.places import Place, open_place
from memtend.machine.search import Found
from memtend.machine.stores import Summary
from memtend.machine.stranded import Match, matches_for
from memtend.machine.transfer import move_entries
from memtend.store.registry import is_read_only, require_writable, resolved
from memtend.store.store import Store
from memtend.sync.changes import MassDeletionError
from memtend.sync.sync import SyncReport, is_set_up, sync
from memtend.sync.transfer.adoption import adopt, adopt_preview
from memtend.sync.transfer.merge import Preview
from memtend_tui.input import takes_text
from memtend_tui.jobs import in_background
from memtend_tui.keymap import key_for
from memtend_tui.messages import StoreWritten
from memtend_tui.screens.dialogs import Ask, Confirm, Dialog
from memtend_tui.screens.store_picker import StorePicker, confined_to, is_tended, known_stores
from memtend_tui.untrusted import plain, show_error
from memtend_tui.widgets.diff import DiffView, Line
from memtend_tui.writing import attempt

_NEW_GLOBAL = "global (new)"


_WHICH = "Sync with which git remote?"
_ABOUT = (
    "Give the URL or path of a repository that your machines can all reach. Whoever can read it "
    "can read this memory, and forgetting an entry does not erase it there."
)
_NAMED = 3
_UNTIL_DONE = 3600
_READING_SECONDS = 20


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
        self._files.show(lambda: list(_adoption_lines(self._preview)))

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


def _adoption_lines(preview: Preview) -> Iterator[Line]:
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


async def sync_and_tell(app: App[Any], store: Store) -> None:
    """To be run in a worker."""
    remote = None
    try:
        require_writable(store.root)
        if not is_set_up(store):
            remote = await app.push_screen_wait(Ask(_WHICH, detail=_ABOUT))
            if not remote:
                return
        try:
            report = await _sync(app, store, remote, allow_deletions=False)
        except MassDeletionError as error:
            # A question that came up over an editor would be answered by the next letter.
            if takes_text(app.focused):
                raise
            question = Confirm("Delete them on every machine?", str(error))
            if not await app.push_screen_wait(question):
                return
            report = await _sync(app, store, remote, allow_deletions=True)
    except (MemtendError, OSError) as error:
        show_error(app, error)
        return
    needs_a_look = bool(report.held or report.conflicts)
    app.notify(
        "\n".join(plain(line) for line in _report_lines(app, report)),
        severity="warning" if needs_a_look else "information",
        timeout=_READING_SECONDS if needs_a_look or report.remark else _READING_SECONDS / 2,
        markup=False,
    )


async def _sync(
    app: App[Any], store: Store, remote: str | None, *, allow_deletions: bool
) -> SyncReport:
    app.clear_notifications()
    app.notify("Syncing…", timeout=_UNTIL_DONE)
    try:
        return await in_background(partial(sync, store, remote, allow_deletions=allow_deletions))
    finally:
        app.clear_notifications()


def _report_lines(app: App[Any], report: SyncReport) -> list[str]:
    lines = [report.remark] * bool(report.remark) + [report.summary]
    lines += [f"Held back {path}: {why}" for path, why in list(report.held.items())[:_NAMED]]
    if report.conflicts:
        paths = list(dict.fromkeys(conflict.path for conflict in report.conflicts))
        sweep = key_for(app, "sweep")
        lines.append(f"Conflict in {_some(paths)}: both texts are kept. Press {sweep} to choose.")
    return lines


def _some(paths: list[str]) -> str:
    rest = len(paths) - _NAMED
    return ", ".join(paths[:_NAMED]) + (f" and {counted(rest, 'other')}" if rest > 0 else "")
