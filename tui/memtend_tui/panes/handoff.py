"""The note that one session leaves for the next."""

import re

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.base.clock import short_age
from memtend.folder.layout import HANDOFF
from memtend_tui.actions import bindings_for
from memtend_tui.files import Files
from memtend_tui.jobs import job
from memtend_tui.keymap import key_for
from memtend_tui.panes.file import FilePane
from memtend_tui.snapshot import Snapshot
from memtend_tui.widgets.editor import Editor


class HandoffPane(FilePane):
    BINDINGS = bindings_for("handoff", "text")
    DEFAULT_CSS = """
    HandoffPane > .empty { padding: 0 1; color: $text-muted; }
    """

    def __init__(self, snapshot: Snapshot, files: Files) -> None:
        super().__init__(snapshot, files)
        self._empty = Static(classes="empty", markup=False)

    def compose(self) -> ComposeResult:
        yield self._empty
        yield from super().compose()

    @property
    def path(self) -> str:
        return self.page.path or HANDOFF

    def show(self, snapshot: Snapshot) -> None:
        before, self.snapshot = self.snapshot, snapshot
        if self.editing and snapshot.handoff != before.handoff:
            self.editor.reload()
        self.redraw()

    def redraw(self) -> None:
        page, notes = self.snapshot.handoff
        if self._empty.content != (advice := self._advice()):
            self._empty.update(advice)
        self._empty.display = not (page.entry or notes or self.editing)
        preface = "".join(
            f"## Automatic note · {_ago(note.time)}\n{note.text.strip()}\n\n" for note in notes
        )
        self.present(page, preface=preface + "## Last handoff\n" * bool(notes and page.entry))
        self.retitle()

    def retitle(self) -> None:
        page, notes = self.snapshot.handoff
        age = f" · {_ago(page.entry.modified)}" if page.entry else ""
        count = counted(len(notes), "automatic note") if notes else ""
        self.set_titles(f"Handoff{age}", self.editing_state if self.editing else count)

    @job("Opening the editor", holds_keys=True)
    async def action_edit_handoff(self) -> None:
        if self.editing:
            self.focus()
        elif self.page.entry:
            await self.edit_file(self.path)
        else:
            self.open_editor(HANDOFF, "")

    @on(Editor.Closed)
    def _return_to_reading(self) -> None:
        self.leave_editor()

    def _advice(self) -> str:
        if self.snapshot.folder.read_only:
            return f"No {HANDOFF}."
        keys = (key_for(self.app, id) for id in ("focus_handoff", "edit_handoff"))
        return (
            f"No {HANDOFF} yet. It tells the next session what was done and what comes next. "
            f"Press {', then '.join(keys)} to write it."
        )


def _ago(moment: float) -> str:
    """Such as `2 h ago`."""
    age = short_age(moment)
    return "just now" if age == "now" else re.sub(r"(\d+)", r"\1 ", age) + " ago"
