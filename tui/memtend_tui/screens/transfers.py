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
from memtend.folder.discovery import locate
from memtend.machine.global_store import create_global, global_folder
from memtend.machine.moves import move_entries
from memtend.machine.places import Place, open_place
from memtend.machine.stores import Summary
from memtend.machine.stranded import Match, matches_for
from memtend.store.registry import is_read_only, require_writable, resolved
from memtend.store.store import Store
from memtend.sync.changes import MassDeletionError
from memtend.sync.sync import SyncReport, is_set_up, sync
from memtend.sync.transfer.adoption import adopt, adopt_preview
from memtend.sync.transfer.merge import Preview
from memtend_tui.input import takes_text
from memtend_tui.jobs import job, run, write
from memtend_tui.keymap import key_for
from memtend_tui.messages import confined_to
from memtend_tui.screens.store_picker import StorePicker, known_stores
from memtend_tui.screens.subscreen import if_answered
from memtend_tui.untrusted import plain
from memtend_tui.widgets.dialogs import Ask, Confirm, Dialog
from memtend_tui.widgets.diff import DiffView, Line

_NEW_GLOBAL = "global (new)"
_WHICH = "Sync with which git remote?"
_ABOUT = (
    "Give the URL or path of a repository that your machines can all reach. Whoever can read it "
    "can read this memory, and forgetting an entry does not erase it there."
)
_NAMED = 3
_READING_SECONDS = 20


class Destinations(StorePicker):
    """The global store comes first, even if choosing it has to start it."""

    def offered(self, stores: list[Summary]) -> list[Summary]:
        usable = [each for each in stores if each.place.is_tended]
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

    picker = Destinations(store.root, f"{verb.title()} {what} to", verb)

    @job("Copying" if copy else "Moving", writes=True)
    async def send(_: Widget, row: Summary) -> None:
        place = row.place
        if place.label == _NEW_GLOBAL:
            await run(create_global)
        label = "global" if place.kind == "global" else place.label
        with await run(open_place, place) as destination:
            # A read-only store has no undo stack.
            undone_in = destination if await run(is_read_only, store.root) else None
            move = partial(move_entries, store, paths, destination, copy=copy, label=label)
            await write(move, undone_in)
        then()

    widget.app.push_screen(picker, if_answered(partial(send, widget)))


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


@job("Looking for stranded memory", replaces=True, holds_keys=True)
async def pick_and_adopt(widget: Widget, store: Store) -> None:
    await run(require_writable, store.root)
    likely = await run(left_behind, store)
    strays = Strays(store, likely)
    offered = strays.offered(await run(known_stores, widget.app))

    def chosen(row: Summary | None) -> None:
        if row:
            _offer_adoption(widget, store, row.place, likely)

    if len(offered) == 1 and likely:
        chosen(offered[0])
    else:
        widget.app.push_screen(strays, chosen)


@job("Comparing", holds_keys=True)
async def _offer_adoption(widget: Widget, store: Store, place: Place, likely: list[Match]) -> None:
    reason = next((match.reason for match in likely if match.place.root == place.root), "")
    dialog = AdoptPreview(place, reason, await run(adopt_preview, store, place.root))
    widget.app.push_screen(dialog, if_answered(lambda _: _adopt(widget, store, place)))


@job("Adopting", writes=True)
async def _adopt(_: Widget, store: Store, place: Place) -> None:
    await write(lambda: adopt(store, place.root)._replace(summary=f"adopt {place.label}"))


def _adoption_lines(preview: Preview) -> Iterator[Line]:
    changing = [each for each in preview.arrivals if each.outcome != "same"]
    for outcome, source, path in changing:
        name = path if source == path else f"{source} → {path}"
        yield Line(" " if outcome == "merge" else "+", f"{outcome:<7}{plain(name)}")
    for path, reason in preview.left_out.items():
        yield Line("", plain(f"Left out: {path}. {reason}"))
    if same := len(preview.arrivals) - len(changing):
        yield Line("", f"Already here: {counted(same, 'file')}.")
    if preview.versions:
        yield Line("", f"Its history comes too: {counted(preview.versions, 'version')}.")


@job("Syncing")
async def sync_and_tell(app: App[Any], store: Store) -> None:
    """Not a job that writes: keys and other writes must not wait for the network."""
    remote = None
    await run(require_writable, store.root)
    if not await run(is_set_up, store):
        remote = await app.push_screen_wait(Ask(_WHICH, detail=_ABOUT))
        if not remote:
            return
    try:
        report = await run(sync, store, remote, allow_deletions=False)
    except MassDeletionError as error:
        # A question that came up over an editor would be answered by the next letter.
        if takes_text(app.focused):
            raise
        if not await app.push_screen_wait(Confirm("Delete them on every machine?", str(error))):
            return
        report = await run(sync, store, remote, allow_deletions=True)
    needs_a_look = bool(report.held or report.conflicts)
    app.notify(
        "\n".join(plain(line) for line in _report_lines(app, report)),
        severity="warning" if needs_a_look else "information",
        timeout=_READING_SECONDS if needs_a_look or report.remark else _READING_SECONDS / 2,
        markup=False,
    )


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
