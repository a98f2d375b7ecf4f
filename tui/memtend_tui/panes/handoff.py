"""The note that one session leaves for the next."""

import re

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from memtend.agent.auto_notes import AutoNote, pending_notes
from memtend.base.characters import counted
from memtend.base.clock import MINUTE, short_age
from memtend.folder.entry import Entry
from memtend.folder.layout import HANDOFF
from memtend.store.registry import is_read_only
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.panes.file import FilePane
from memtend_tui.widgets.editor import Editor


class HandoffPane(FilePane):
    BINDINGS = bindings_for("handoff", "text")
    DEFAULT_CSS = """
    HandoffPane > .empty { padding: 0 1; color: $text-muted; }
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._handoff: Entry | None = None
        self._notes: list[AutoNote] = []
        self._empty = Static(classes="empty", markup=False)

    def compose(self) -> ComposeResult:
        yield self._empty
        yield from super().compose()

    def on_mount(self) -> None:
        # A note also falls due when a session merely stays silent.
        self.set_interval(MINUTE, self.reload)

    @property
    def path(self) -> str:
        return self._handoff.path if self._handoff else HANDOFF

    def reload(self) -> None:
        documents = self.store.catalog.documents()
        self._handoff = next((each for each in documents if each.kind == "handoff"), None)
        if self._empty.content != (advice := self._advice()):
            self._empty.update(advice)
        self._notes = pending_notes(self.store)
        self._empty.display = not (self._handoff or self._notes or self.editing)
        self.present(self._handoff, preface=self._preface())
        self.retitle()

    def retitle(self) -> None:
        age = f" · {_ago(self._handoff.modified)}" if self._handoff else ""
        notes = counted(len(self._notes), "automatic note") if self._notes else ""
        self.set_titles(f"Handoff{age}", self.editing_state if self.editing else notes)

    def action_edit_handoff(self) -> None:
        if self.editing:
            self.focus()
        elif self._handoff:
            self.edit_file(self._handoff.path)
        else:
            self.open_editor(HANDOFF, "")

    @on(Editor.Closed)
    def _return_to_reading(self) -> None:
        self.close_editor()

    def _preface(self) -> str:
        notes = "".join(
            f"## Automatic note · {_ago(note.time)}\n{note.text.strip()}\n\n"
            for note in self._notes
        )
        return f"{notes}## Last handoff\n" if notes and self._handoff else notes

    def _advice(self) -> str:
        if is_read_only(self.store.root):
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
