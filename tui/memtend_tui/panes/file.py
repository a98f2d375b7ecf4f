"""What the entry and handoff panes have in common: one file, read or edited in place."""

from contextlib import suppress
from typing import NamedTuple, Self

from textual import on
from textual.app import ComposeResult, SuspendNotSupported
from textual.content import Content
from textual.widget import Widget

from memtend.base.errors import MemtendError, MergeConflictError
from memtend.folder.entry import Entry
from memtend.folder.link_syntax import Link
from memtend.store.editor import BrokenHeaderError, edit_outside
from memtend.store.registry import require_writable
from memtend.store.store import Store
from memtend.store.symlinks import refuse_link, text_at
from memtend_tui.messages import EntryRequested, StoreWritten
from memtend_tui.untrusted import show_error
from memtend_tui.widgets.editor import LARGEST_TEXT, Create, Editor
from memtend_tui.widgets.navigation import TextKeys
from memtend_tui.widgets.notice import Notice
from memtend_tui.widgets.reader import Reader


class Page(NamedTuple):
    """What the reader has on show. It is redrawn when any of this changes."""

    path: str | None = None
    text: str = ""
    links: tuple[str, ...] = ()
    backlinks: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    preface: str = ""


def _notice(entry: Entry) -> str:
    if entry.withheld:
        return f"! A link to {entry.target}. The agent gets it once you mark it as seen in Live."
    if entry.problem:
        return f"! {entry.problem}"
    return entry.target and f"A link to {entry.target}"


class FilePane(TextKeys, Widget, can_focus=True):
    """Subclasses say which file it is, by calling `present` from `reload`."""

    DEFAULT_CSS = """
    FilePane > Editor, FilePane.-editing > Reader { display: none; }
    FilePane.-editing > Editor { display: block; }
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.reader = Reader()
        self.editor = Editor(store)
        self._problem = Notice()
        self._page = Page()
        self._titles = ("", "")

    def compose(self) -> ComposeResult:
        yield self._problem
        yield self.reader
        yield self.editor

    def on_mount(self) -> None:
        self.reload()

    @property
    def text_view(self) -> Reader:
        return self.reader

    @property
    def editing(self) -> bool:
        return self.editor.path is not None

    def reload(self) -> None:
        raise NotImplementedError

    def keep_unsaved(self) -> str:
        """Put unsaved text in history, and say where it is. Empty if there is none."""
        return self.editor.keep_unsaved()

    def present(
        self,
        entry: Entry | None,
        backlinks: tuple[str, ...] = (),
        facts: tuple[str, ...] = (),
        preface: str = "",
    ) -> None:
        """Show the file as it is now. The place is kept for as long as it is the same file.

        `preface` stands above its text and `facts` below. Neither reaches the editor.
        """
        self.editor.reload()
        self._problem.say(_notice(entry) if entry else "")
        page = Page(preface=preface)
        if entry:
            links = tuple(self.store.catalog.links(entry.path))
            text = text_at(self.store.history, entry.path)
            page = Page(entry.path, text, links, backlinks, facts, preface)
        if page != self._page:
            line = self.reader.top_line if page.path == self._page.path else 0
            self._page = page
            self.reader.show(preface + page.text, self._resolve, backlinks, page.facts)
            self.reader.go_to_line(line)

    def edit_file(self, path: str) -> None:
        try:
            text = self.store.read(path)
            refuse_link(self.store.history, path)
        except MemtendError as error:
            show_error(self, error)
        else:
            line = max(self.reader.top_line - self._page.preface.count("\n"), 0)
            self.open_editor(path, text, line=line)

    def open_editor(
        self, path: str, text: str, *, line: int = 0, create: Create | None = None
    ) -> bool:
        """False if it cannot be opened, which it explains."""
        if not self.may_edit():
            return False
        self.add_class("-editing")
        try:
            self.editor.open(path, text, line=line, create=create)
        except MemtendError as error:
            self.set_class(self.editing, "-editing")
            show_error(self, error)
            return False
        self.reload()
        return True

    def edit_file_outside(self, path: str) -> bool:
        """Whether the user's own editor ran, and its text was saved."""
        if not self.may_edit() or (self.editing and not self.close_editor()):
            return False
        try:
            with self.app.suspend():
                return self._run_own_editor(path)
        except SuspendNotSupported:
            self.notify("This terminal cannot be handed to another editor.", severity="error")
            return False

    def may_edit(self) -> bool:
        """Says why not."""
        try:
            require_writable(self.store.root)
        except MemtendError as error:
            self.app.clear_notifications()
            show_error(self, error)
            return False
        return True

    def close_editor(self) -> bool:
        """False if the editor has to stay open, because its text could not be kept."""
        if not self.editor.close():
            return False
        if self.editor.has_focus_within:
            self.screen.set_focus(self)
        self.remove_class("-editing")
        self.reload()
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

    def follow(self, path: str) -> None:
        if not self.editing or self.close_editor():
            self.post_message(EntryRequested(path))

    def _run_own_editor(self, path: str) -> bool:
        """Lets no error out, since Textual would then not take the terminal back."""
        try:
            self.post_message(StoreWritten(edit_outside(self.store, path)))
        except MemtendError as error:
            with suppress(MemtendError):
                if self._take_over(path, error):
                    return False
            show_error(self, error)
            return False
        return True

    def _take_over(self, path: str, error: MemtendError) -> bool:
        """Go on in the built-in editor, if the edit can be mended there."""
        if isinstance(error, MergeConflictError) and len(error.merged) <= LARGEST_TEXT:
            if self.open_editor(path, error.theirs):
                self.editor.show_conflict(error)
        elif isinstance(error, BrokenHeaderError) and len(error.text) <= LARGEST_TEXT:
            if self.open_editor(path, error.base):
                self.editor.offer(error.text, error.base)
        else:
            return False
        return self.editing

    def _resolve(self, link: Link) -> str | None:
        return self.store.catalog.resolver().resolve(link, self._page.path or "")

    @on(Reader.LinkFollowed)
    @on(Editor.LinkFollowed)
    def _follow_link(self, event: Reader.LinkFollowed | Editor.LinkFollowed) -> None:
        self.follow(event.path)
