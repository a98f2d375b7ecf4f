"""What the entry and handoff panes have in common: one file, read or edited in place."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Self

from textual import on
from textual.app import ComposeResult, SuspendNotSupported
from textual.content import Content
from textual.widget import Widget

from memtend.base.errors import MemtendError, MergeConflictError
from memtend.folder.layout import is_archived, is_instruction_file, kind_of
from memtend.folder.link_syntax import Link
from memtend_tui.files import Files
from memtend_tui.jobs import job, run, write
from memtend_tui.messages import EntryRequested
from memtend_tui.panes.page import why_raw
from memtend_tui.snapshot import Page, Snapshot
from memtend_tui.untrusted import show_error
from memtend_tui.widgets.editor import LARGEST_TEXT, Create, Editor
from memtend_tui.widgets.navigation import TextKeys
from memtend_tui.widgets.notice import Notice
from memtend_tui.widgets.reader import Reader
from memtend_tui.widgets.rendering import Line


def _notice(page: Page, is_rendered: bool) -> str:
    if not (entry := page.entry):
        return ""
    if entry.withheld:
        return f"! A link to {entry.target}. The agent gets it once you mark it as seen in Live."
    reason = "" if is_rendered else why_raw(page)
    if problem := entry.problem or reason:
        return f"! {problem}" + " Shown raw." * bool(reason)
    return entry.target and f"A link to {entry.target}"


class FilePane(TextKeys, Widget, can_focus=True):
    """Subclasses say which file it is, by calling `present` from `redraw`."""

    DEFAULT_CSS = """
    FilePane > Editor, FilePane.-editing > Reader { display: none; }
    FilePane.-editing > Editor { display: block; }
    """

    def __init__(self, snapshot: Snapshot, files: Files) -> None:
        super().__init__()
        self.snapshot = snapshot
        self.files = files
        self.page = Page()
        self.reader = Reader()
        self.editor = Editor(files)
        self._problem = Notice()
        self.raw = False
        self._drawn: tuple[str | Sequence[Line], list[str]] = "", []
        self._titles = ("", "")

    def compose(self) -> ComposeResult:
        yield self._problem
        yield self.reader
        yield self.editor

    def on_mount(self) -> None:
        self.redraw()

    @property
    def text_view(self) -> Reader:
        return self.reader

    @property
    def editing(self) -> bool:
        return self.editor.path is not None

    def redraw(self) -> None:
        raise NotImplementedError

    def present(self, page: Page, lines: Sequence[Line] | None) -> None:
        """Raw if there are no rendered `lines`. The place is kept while it is the same file."""
        self._problem.say(_notice(page, lines is not None))
        is_same, self.page = page.path == self.page.path, page
        text = page.text if self.raw or lines is None else lines
        # A link comes to life when the list has its target, which may be a moment later.
        targets = [link for link in page.links if link in self.snapshot.contents.by_path]
        if is_same and (text, targets) == self._drawn:
            return
        was_raw, self._drawn = isinstance(self._drawn[0], str), (text, targets)
        file_line = self.reader.file_line if is_same else 0
        # An instruction file's links lead into the project, and would all look dead.
        is_outside = is_instruction_file(page.path or "")
        self.reader.show(text, None if is_outside else self._resolve, again=is_same)
        if was_raw != isinstance(text, str):
            self.reader.go_to_file_line(file_line)

    def toggle_raw(self) -> None:
        self.raw = not self.raw
        self.redraw()

    async def edit_file(self, path: str, line: int | None = None) -> None:
        """At `line`, or else where the reader is."""
        text, hook = await run(lambda: (self.files.text_to_edit(path), self.files.hook_of(path)))
        if line is None:
            line = self.reader.file_line if path == self.page.path else 0
        self.open_editor(path, text, line=line, hook=hook)

    def open_editor(
        self,
        path: str,
        text: str,
        *,
        line: int = 0,
        create: Create | None = None,
        hook: str | None = None,
    ) -> bool:
        """False if it cannot be opened, which it explains."""
        if not self.may_edit():
            return False
        is_entry = kind_of(path) == "entry"
        is_listed = is_entry and not is_archived(path)
        self.add_class("-editing")
        try:
            self.editor.open(
                path,
                text,
                line=line,
                create=create,
                raw=not (is_entry and (create or not self.raw)),
                listed=is_listed,
                hook=hook if is_listed else None,
            )
        except MemtendError as error:
            self.set_class(self.editing, "-editing")
            show_error(self, error)
            return False
        self.redraw()
        return True

    async def edit_file_outside(self, path: str) -> bool:
        """Whether the user's own editor ran, and its text was saved."""
        if not self.may_edit() or not await self.close_editor():
            return False
        try:
            # The batch keeps the panes from drawing over the editor.
            with self.app.batch_update(), self.app.suspend():
                return await self._run_own_editor(path)
        except SuspendNotSupported:
            self.notify("This terminal cannot be handed to another editor.", severity="error")
            return False

    def may_edit(self) -> bool:
        """Says why not."""
        if reason := self.snapshot.folder.read_only:
            self.app.clear_notifications()
            show_error(self, MemtendError(reason))
        return not reason

    async def close_editor(self) -> bool:
        """False if the editor has to stay open, because its text could not be kept."""
        if not self.has_class("-editing"):
            return True
        if not await self.editor.put_away():
            return False
        if self.editor.has_focus_within:
            self.screen.set_focus(self)
        self.remove_class("-editing")
        self.redraw()
        return True

    def allow_focus(self) -> bool:
        return not self.editing

    def focus(self, scroll_visible: bool = True) -> Self:
        if not self.editing:
            return super().focus(scroll_visible)
        self.editor.area.focus(scroll_visible)
        return self

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.editing

    def on_text_area_changed(self) -> None:
        self.retitle()

    def retitle(self) -> None:
        raise NotImplementedError

    def set_titles(self, top: str, bottom: str) -> None:
        """Setting a title redraws the pane, which would delay every write on its way to Live."""
        if (top, bottom) != self._titles:
            self._titles = top, bottom
            self.border_title, self.border_subtitle = Content(top), Content(bottom)

    @property
    def editing_state(self) -> str:
        return "editing · unsaved" if self.editor.dirty else "editing"

    @job("Keeping your text", writes=True)
    async def leave_editor(self, for_path: str = "") -> None:
        if await self.close_editor() and for_path:
            self.post_message(EntryRequested(for_path))

    def follow(self, path: str) -> None:
        if self.editing:
            self.leave_editor(path)
        else:
            self.post_message(EntryRequested(path))

    async def _run_own_editor(self, path: str) -> bool:
        """Lets no error out, since Textual would then not take the terminal back."""
        try:
            await write(partial(self.files.edit_outside, path))
        except MemtendError as error:
            with suppress(MemtendError):
                if self._take_over(path, error):
                    return False
            show_error(self, error)
            return False
        return True

    def _take_over(self, path: str, error: MemtendError) -> bool:
        """Go on in the built-in editor, if the edit can be mended there."""
        from memtend.store.editor import BrokenHeaderError

        if isinstance(error, MergeConflictError) and len(error.merged) <= LARGEST_TEXT:
            if self.open_editor(path, error.theirs, hook=self.page.hook):
                self.editor.show_conflict(error)
        elif isinstance(error, BrokenHeaderError) and len(error.text) <= LARGEST_TEXT:
            if self.open_editor(path, error.base, hook=self.page.hook):
                self.editor.offer(error.text, error.base)
        else:
            return False
        return self.editing

    def _resolve(self, link: Link) -> str | None:
        return self.snapshot.contents.resolver.resolve(link, self.page.path or "")

    @on(Reader.LinkFollowed)
    @on(Editor.LinkFollowed)
    def _follow_link(self, event: Reader.LinkFollowed | Editor.LinkFollowed) -> None:
        self.follow(event.path)
