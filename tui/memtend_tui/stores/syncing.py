"""Sync from the panes, which stay in use meanwhile."""

from functools import partial
from typing import Any

from textual.app import App

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.store.registry import require_writable
from memtend.store.store import Store
from memtend.sync.changes import MassDeletionError
from memtend.sync.sync import SyncReport, is_set_up, sync
from memtend_tui.background import in_background
from memtend_tui.keyboard import takes_text
from memtend_tui.keymap import key_for
from memtend_tui.screens.dialogs import Ask, Confirm
from memtend_tui.showing import plain, show_error

_WHICH = "Sync with which git remote?"
_ABOUT = (
    "Give the URL or path of a repository that your machines can all reach. Whoever can read it "
    "can read this memory, and forgetting an entry does not erase it there."
)
_NAMED = 3
_UNTIL_DONE = 3600
_READING_SECONDS = 20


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
        "\n".join(plain(line) for line in _lines(app, report)),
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


def _lines(app: App[Any], report: SyncReport) -> list[str]:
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
