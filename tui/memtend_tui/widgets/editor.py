"""Editing one file of a store while the agent may be writing it too."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget

from memtend.base.characters import printable
from memtend.base.errors import MemtendError, MergeConflictError
from memtend.folder.header import body_line, header_damage
from memtend.history.records import Operation
from memtend.text.diff import MARKERS
from memtend_tui.actions import bindings_for
from memtend_tui.files import Files
from memtend_tui.jobs import job, run, write
from memtend_tui.keymap import key_for
from memtend_tui.widgets.notice import Notice

if TYPE_CHECKING:
    from memtend_tui.widgets.markdown_area import MarkdownArea

# Makes a file that has no name yet out of the editor's text.
Create = Callable[[str], Operation]

# In characters. A text area wraps all of its text at once, and the screen waits for it.
LARGEST_TEXT = 500_000


class _Draft(NamedTuple):
    text: str
    whereabouts: str


class Editor(Widget):
    """However editing ends, text that was typed is either saved or kept as a draft."""

    BINDINGS = bindings_for("editor")
    DEFAULT_CSS = "Editor { height: 1fr; }"

    @dataclass
    class Saved(Message):
        path: str
        before: str
        created: bool
        operation: Operation

    class Closed(Message):
        """The user left the editor."""

    @dataclass
    class LinkFollowed(Message):
        path: str

    def __init__(self, files: Files) -> None:
        super().__init__()
        self._files = files
        self.path: str | None = None
        self._notice = Notice()
        self._base = ""
        self._create: Create | None = None
        self._draft: _Draft | None = None
        self._warned_of: str | None = None
        # After a conflict: how many lines that look like markers belong to the text itself.
        self._own_markers: Counter[str] | None = None

    def compose(self) -> ComposeResult:
        yield self._notice

    @cached_property
    def area(self) -> "MarkdownArea":
        """Made on first use: a text area would take a tenth of the time to the first frame."""
        from memtend_tui.widgets.markdown_area import MarkdownArea

        self.mount(area := MarkdownArea())
        return area

    @property
    def dirty(self) -> bool:
        return self.path is not None and self.area.file_text != self._base

    @property
    def creating(self) -> bool:
        return self._create is not None

    def open(self, path: str, text: str, *, line: int = 0, create: Create | None = None) -> None:
        """Edit `text`, read from `path`, at `line` but never above the body.

        With `create`, `path` only names its drafts.
        """
        if len(text) > LARGEST_TEXT:
            raise MemtendError(
                f"{path} is too long to edit here: over {LARGEST_TEXT:,} characters. "
                f"In the panes, {key_for(self.app, 'edit_outside')} opens it in your own editor."
            )
        self.path, self._create, self._draft = path, create, None
        self.area.load_file(text)
        self._start_from(text, (max(line, body_line(text)), 0))
        # At once, not with the next message: keys typed ahead must land in the text.
        self.screen.set_focus(self.area)

    def close(self) -> None:
        """End editing, once the text is saved or put away."""
        self.path = self._create = None

    async def put_away(self) -> bool:
        """Close, keeping a draft. False if that fails, in which case it stays open. For a job."""
        whereabouts = ""
        try:
            # Typing goes on while a draft waits for another process.
            while self.dirty and not (whereabouts := self._kept_as()):
                await run(self._keep_draft)
        except MemtendError as error:
            self._notice.say(f"Your text is neither saved nor kept. {error}")
            return False
        if whereabouts:
            self.notify(
                printable(whereabouts),
                title="Not saved",
                severity="warning",
                timeout=12,
                markup=False,
            )
        self.close()
        return True

    def keep_unsaved(self) -> str:
        """Put unsaved text in history, and say where it is. Give this to `run`."""
        try:
            return self._keep_draft()
        except MemtendError as error:
            return (
                f"{error} Your unsaved text could not be kept. Here it is:\n{self.area.file_text}"
            )

    @job(replaces=True)
    async def reload(self) -> None:
        """Follow the file if nothing has been typed; otherwise say that it has moved on."""
        if self.path is None or self.creating:
            return
        path, base = self.path, self._base
        current = await run(self._files.current_text, path)
        if (path, base) != (self.path, self._base):  # Saved or closed meanwhile.
            return
        if current is None:
            if self._base:
                self._notice.say("The file is gone. Saving a change brings it back.")
        elif current != self._base and (self.dirty or len(current) > LARGEST_TEXT):
            self._notice.say("The file has changed meanwhile. Saving merges both changes.")
        elif current != self._base:
            row, column = self.area.cursor_location
            if row >= (body := body_line(self._base)):
                row += body_line(current) - body
            self._start_from(current, (row, column))

    def offer(self, text: str, base: str) -> None:
        """Take up an edit that was made elsewhere, and held back for what it does to the header."""
        self._base = base
        self.area.load_file(text)
        self._warn_of_damage(text)

    def show_conflict(self, conflict: MergeConflictError) -> None:
        ours, self._base = self.area.file_text, conflict.theirs
        self._own_markers = _markers_in(ours) | _markers_in(conflict.theirs)
        self.area.load_file(conflict.merged)
        self._point_at_markers("Not saved: someone else changed the same lines.")

    @job("Saving", writes=True)
    async def action_save(self) -> None:
        if self.path is None or not (self.dirty or self.creating):
            return
        text = self.area.file_text
        if self._own_markers is not None and _markers_in(text) - self._own_markers:
            self._point_at_markers("Not saved: the conflict is still marked.")
            return
        if self._warn_of_damage(text):
            return
        try:
            await self._write(self.path, text)
        except MergeConflictError as conflict:
            await run(self.keep_unsaved)
            self.show_conflict(conflict)
        except MemtendError as error:
            self._notice.say(f"Not saved. {error}")

    @job("Keeping your text", writes=True)
    async def action_leave_editor(self) -> None:
        if await self.put_away():
            self.post_message(self.Closed())

    @job("Following the link", holds_keys=True)
    async def action_follow_link(self) -> None:
        link = self.area.link_at_cursor
        target = link and self.path and await run(self._files.target_of, link, self.path)
        if not target:
            self.notify("The cursor is not on a link to an entry.")
        elif self.dirty:
            self.notify(
                f"Save first ({key_for(self.app, 'save')}), then follow the link.", markup=False
            )
        else:
            self.post_message(self.LinkFollowed(target))

    async def on_unmount(self) -> None:
        # For a crash, after which no job runs. Every other way out has kept the text by now.
        if self.dirty:
            await asyncio.to_thread(self.keep_unsaved)

    def _warn_of_damage(self, text: str) -> bool:
        """Once for each text, so that saving again confirms it. A form has its own checks."""
        if text == self._warned_of or self.area.header_is_form:
            return False
        if damage := header_damage(self._base, text):
            self._warned_of = text
            again = f"Mend it, or press {key_for(self.app, 'save')} again to save anyway."
            self._notice.say(f"Not saved: this breaks the header. {damage} {again}")
        return bool(damage)

    def _kept_as(self) -> str:
        """Where the present text is kept, if it is."""
        draft = self._draft
        return draft.whereabouts if draft and draft.text == self.area.file_text else ""

    def _keep_draft(self) -> str:
        if self.path is None or not self.dirty:
            return ""
        text = self.area.file_text
        if self._draft is None or self._draft.text != text:
            self._draft = _Draft(text, self._files.set_aside(self.path, text))
        return self._draft.whereabouts

    async def _write(self, path: str, text: str) -> None:
        before, create = self._base, self._create
        save = partial(create, text) if create else partial(self._files.save, path, text, before)
        operation = await write(save)
        self.path = path = operation.paths[0] if create else path
        self._create = None
        saved = await run(self._files.current_text, path)
        if self.area.file_text == text:
            self._start_from(saved or text, self.area.cursor_location)
        else:  # Typing went on while the save waited for another process.
            self._base = text
        self.post_message(self.Saved(path, before, create is not None, operation))

    def _start_from(self, text: str, cursor: tuple[int, int]) -> None:
        self._base, self._own_markers, self._warned_of = text, None, None
        self.area.header_is_form = self.creating
        self._notice.say("")
        # Loading clears the undo history, which an ordinary save should keep.
        if text != self.area.file_text:
            self.area.load_file(text)
        self.area.move_cursor(cursor)

    def _point_at_markers(self, problem: str) -> None:
        self._notice.say(f"{problem} Keep what is right, delete the marker lines and save again.")
        rows = (row for row, line in enumerate(self.area.document.lines) if line in MARKERS)
        self.area.move_cursor((next(rows, 0), 0))
        self.call_after_refresh(self.area.scroll_cursor_visible, center=True)


def _markers_in(text: str) -> Counter[str]:
    return Counter(line for line in text.splitlines() if line in MARKERS)
