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

from memtend.base.characters import one_line, printable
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
    from memtend_tui.widgets.form import EntryForm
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
        # What the index line said when it was last read, if there is one.
        self._hook: str | None = None
        self._create: Create | None = None
        self._draft: _Draft | None = None
        self._warned_of: str | None = None
        # After a conflict: how many lines that look like markers belong to the text itself.
        self._own_markers: Counter[str] | None = None

    def compose(self) -> ComposeResult:
        yield self._notice

    @cached_property
    def form(self) -> "EntryForm":
        """Made on first use: a text area would take a tenth of the time to the first frame."""
        from memtend_tui.widgets.form import EntryForm

        self.mount(form := EntryForm())
        form.assemble()
        return form

    @property
    def area(self) -> "MarkdownArea":
        return self.form.area

    @property
    def typed_hook(self) -> str:
        return one_line(self.form.hook.file_text)

    @property
    def dirty(self) -> bool:
        return self.path is not None and self._typed() != self._base

    @property
    def creating(self) -> bool:
        return self._create is not None

    def open(
        self,
        path: str,
        text: str,
        *,
        line: int = 0,
        create: Create | None = None,
        raw: bool = True,
        listed: bool = False,
        hook: str | None = None,
    ) -> None:
        """Edit `text`, read from `path`, at `line` but never above the body.

        With `create`, `path` only names its drafts. If the file is one to be `listed`, its index
        line is edited too, which says `hook`.
        """
        if len(text) > LARGEST_TEXT:
            raise MemtendError(
                f"{path} is too long to edit here: over {LARGEST_TEXT:,} characters. "
                f"In the panes, {key_for(self.app, 'edit_outside')} opens it in your own editor."
            )
        self.path, self._create, self._draft = path, create, None
        self.form.hook.display = listed
        self._start_from(text, hook, raw=raw)
        self.form.forget_edits()
        self.area.move_cursor((max(max(line, body_line(text)) - self.form.lines_above, 0), 0))
        # At once, not with the next message: keys typed ahead must land in the text.
        self.screen.set_focus(self.area)
        self.call_after_refresh(self.area.scroll_cursor_visible, center=True)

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
            return f"{error} Your unsaved text could not be kept. Here it is:\n{self._typed()}"

    @job(replaces=True)
    async def reload(self) -> None:
        """Follow the file if nothing has been typed; otherwise say that it has moved on."""
        if self.path is None or self.creating:
            return
        path, base = self.path, self._base
        current, hook = await run(self._read, path)
        if (path, base) != (self.path, self._base):  # Saved or closed meanwhile.
            return
        if current is None:
            if self._base:
                self._notice.say("The file is gone. Saving a change brings it back.")
        elif current != base and (self.dirty or len(current) > LARGEST_TEXT):
            self._notice.say("The file has changed meanwhile. Saving merges both changes.")
        elif not self.dirty and (current, hook) != (base, self._hook):
            self._start_from(current, hook, raw=self.form.is_raw)

    def offer(self, text: str, base: str) -> None:
        """Take up an edit that was made elsewhere, and held back for what it does to the header."""
        self._base = base
        self.form.load(text, raw=True)
        self.area.move_cursor((0, 0))
        self._warn_of_damage(text)

    def show_conflict(self, conflict: MergeConflictError) -> None:
        ours, self._base = self.form.any_text, conflict.theirs
        self._own_markers = _markers_in(ours) | _markers_in(conflict.theirs)
        self.form.load(conflict.merged, raw=True)
        self._point_at_markers("Not saved: someone else changed the same lines.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("next_field", "previous_field", "edit_raw"):
            return self.path is not None and (self.form.hook.display or not self.form.is_raw)
        return True

    def action_next_field(self) -> None:
        self.form.step(1)

    def action_previous_field(self) -> None:
        self.form.step(-1)

    def action_edit_raw(self) -> None:
        form, raw = self.form, not self.form.is_raw
        row, column = self.area.cursor_location
        row += form.lines_above
        try:
            form.load(form.text, raw=raw)
        except MemtendError as error:
            self._notice.say(str(error))
            return
        if form.is_raw != raw:
            self._notice.say("The header has to be mended before it can be shown as fields.")
        self.area.move_cursor((max(row - form.lines_above, 0), column))
        self.screen.set_focus(self.area)

    @job("Saving", writes=True)
    async def action_save(self) -> None:
        from memtend.store.form import HookChangedError

        if self.path is None or not (self.dirty or self.creating):
            return
        try:
            text = self.form.text
            if self._own_markers is not None and _markers_in(text) - self._own_markers:
                self._point_at_markers("Not saved: the conflict is still marked.")
            elif not self._warn_of_damage(text):
                await self._write(self.path, text)
        except MergeConflictError as conflict:
            await run(self.keep_unsaved)
            self.show_conflict(conflict)
        except HookChangedError as error:
            self._hook = error.theirs
            self._notice.say(f"Not saved. {error}\nSave again to replace that with yours.")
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
        """Once for each text, so that saving again confirms it. A new entry has its own checks."""
        if text == self._warned_of or (self.creating and not self.form.is_raw):
            return False
        if damage := header_damage(self._base, text):
            self._warned_of = text
            again = f"Mend it, or press {key_for(self.app, 'save')} again to save anyway."
            self._notice.say(f"Not saved: this breaks the header. {damage} {again}")
        return bool(damage)

    def _typed(self) -> str:
        """The text as a draft has it: with the index line, if that was changed."""
        text, hook = self.form.any_text, self.typed_hook
        return text if hook == (self._hook or "") else f"{text}\n<!-- index line: {hook} -->\n"

    def _kept_as(self) -> str:
        """Where the present text is kept, if it is."""
        draft = self._draft
        return draft.whereabouts if draft and draft.text == self._typed() else ""

    def _keep_draft(self) -> str:
        if self.path is None or not self.dirty:
            return ""
        text = self._typed()
        if self._draft is None or self._draft.text != text:
            self._draft = _Draft(text, self._files.set_aside(self.path, text))
        return self._draft.whereabouts

    def _read(self, path: str) -> tuple[str | None, str | None]:
        hook = self._files.hook_of(path) if self.form.hook.display else None
        return self._files.current_text(path), hook

    async def _write(self, path: str, text: str) -> None:
        create, hook = self._create, self.typed_hook
        save = partial(self._files.save, path, text, self._base, self._hook, hook)
        operation = await write(partial(create, text) if create else save)
        self.path = path = operation.paths[0] if create else path
        self._create = None
        saved, saved_hook = await run(self._read, path)
        if (self.form.any_text, self.typed_hook) == (text, hook):
            self._start_from(saved or text, saved_hook, raw=self.form.is_raw)
        else:  # Typing went on while the save waited for another process.
            self._base, self._hook = text, hook or None
        self.post_message(self.Saved(path, create is not None, operation))

    def _start_from(self, text: str, hook: str | None, *, raw: bool) -> None:
        """The cursor keeps its place in the body."""
        row, column = self.area.cursor_location
        if raw and row >= (body := body_line(self._base)):
            row += body_line(text) - body
        self._base, self._hook, self._own_markers, self._warned_of = text, hook, None, None
        self._notice.say("")
        absence = "the description" if self.creating else "none yet" if hook is None else ""
        self.form.load_hook(hook or "", shown=self.form.hook.display, placeholder=absence)
        self.form.load(text, raw=raw)
        self.area.move_cursor((row, column))

    def _point_at_markers(self, problem: str) -> None:
        self._notice.say(f"{problem} Keep what is right, delete the marker lines and save again.")
        rows = (row for row, line in enumerate(self.area.document.lines) if line in MARKERS)
        self.area.move_cursor((next(rows, 0), 0))
        self.screen.set_focus(self.area)
        self.call_after_refresh(self.area.scroll_cursor_visible, center=True)


def _markers_in(text: str) -> Counter[str]:
    return Counter(line for line in text.splitlines() if line in MARKERS)
