"""The note that one session leaves for the next."""

import re
from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static

from memtend.agent.auto_notes import AutoNote
from memtend.base.characters import counted, spelt_out
from memtend.base.clock import short_age
from memtend.folder.layout import HANDOFF
from memtend_tui.actions import bindings_for
from memtend_tui.files import Files
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.panes.file import FilePane
from memtend_tui.panes.page import page_lines
from memtend_tui.snapshot import Page, Snapshot
from memtend_tui.widgets.editor import Editor
from memtend_tui.widgets.rendering import Line, as_written, render, styled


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
        self.retitle()
        self._fit()
        # The first frame does not wait for the Markdown parser.
        if self.size:
            self._render_notes()
        else:
            self.call_after_refresh(self._render_notes)

    @job(replaces=True)
    async def _render_notes(self) -> None:
        page, notes = self.snapshot.handoff
        lines = await run(_lines_of, page, notes) if page.entry or notes else []
        self.present(page, lines)
        self._fit()

    def on_resize(self) -> None:
        self._fit()

    def _fit(self) -> None:
        """Take only the rows that the text needs. The stylesheet says how many it may have."""
        width, screen = self.size.width, self.screen.size
        rows = None
        if width and not (self.editing or self.screen.has_class("-one-pane")):
            above = (part for part in self.displayed_children if isinstance(part, Static))
            rows = self.gutter.height + sum(
                part.get_content_height(screen, screen, width - part.gutter.width) for part in above
            )
            rows += 0 if self._empty.display else self.reader.height_at(width, screen.height)
        self.styles.max_height = rows

    def retitle(self) -> None:
        page, notes = self.snapshot.handoff
        age = f" · {_ago(page.entry.modified)}" if page.entry else ""
        count = counted(len(notes), "automatic note") if notes else ""
        title = f"Handoff{age}" + " · raw" * (self.raw and not self.editing)
        self.set_titles(title, self.editing_state if self.editing else count)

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
            return "No note from the last session."
        keys = (key_for(self.app, id) for id in ("focus_handoff", "edit_handoff"))
        return f"No note for the next session. Press {' then '.join(keys)} to write one."


def _lines_of(page: Page, notes: Sequence[AutoNote]) -> list[Line] | None:
    """The notes stand above the file, and are no part of it."""
    if (own := page_lines(page)) is None and not notes:
        return None
    lines: list[Line] = []
    for note in notes:
        lines.append(styled(f"Automatic note · {_ago(note.time)}", "heading"))
        lines += [*(line._replace(sources=()) for line in render(note.text.strip())), Line()]
    if notes and page.entry:
        lines.append(styled("Last handoff", "heading"))
    elif notes:
        lines.pop()
    return lines + (as_written(spelt_out(page.text).split("\n"), 0) if own is None else own)


def _ago(moment: float) -> str:
    """Such as `2 h ago`."""
    age = short_age(moment)
    return "just now" if age == "now" else re.sub(r"(\d+)", r"\1 ", age) + " ago"
