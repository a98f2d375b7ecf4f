"""The selected entry: read it, follow its links, edit it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.message import Message

from memtend.agent.tiers import TIER_LABELS, tier_of
from memtend.base.clock import MINUTE, short_age
from memtend.folder.entry import Entry
from memtend.folder.layout import is_instruction_file
from memtend.folder.links import Resolver
from memtend.history.records import Operation
from memtend.history.usage import Tally
from memtend_tui.actions import bindings_for
from memtend_tui.files import Files
from memtend_tui.jobs import job, run
from memtend_tui.messages import EntryRequested
from memtend_tui.panes.file import FilePane
from memtend_tui.panes.page import backlink, how_it_loads, page_lines, section
from memtend_tui.snapshot import Page, Snapshot
from memtend_tui.untrusted import BORDER_CELLS, plain
from memtend_tui.widgets.changes import path_label
from memtend_tui.widgets.editor import Editor
from memtend_tui.widgets.notice import Notice
from memtend_tui.widgets.rendering import Line, styled

# What history calls the drafts of an entry that never got a file.
UNTITLED = "untitled.md"
_TIMES = "\N{MULTIPLICATION SIGN}"


def bottom_line(entry: Entry, backlinks: int, use: Tally, width: int) -> str:
    """As much as fits. Reads go first, then links: the facts below the text have both."""
    links = f"linked from {backlinks}" if backlinks else ""
    recalls, reads = _counts(use)
    for facts in ((links, recalls, reads), (links, recalls), (recalls,), ()):
        line = " · ".join(filter(None, [*facts, short_age(entry.modified)]))
        if len(line) <= width:
            break
    return line


def facts_below(entry: Entry, use: Tally) -> tuple[str, ...]:
    if entry.kind != "entry":
        return ()
    tier = tier_of(entry, use.last_used)
    counts = " · ".join(filter(None, _counts(use)))
    return (
        f"tier {tier}, {TIER_LABELS[tier]}",
        f"created {datetime.fromtimestamp(entry.created):%Y-%m-%d}",
        *(
            [f"last used {datetime.fromtimestamp(use.last_used):%Y-%m-%d %H:%M}", counts]
            if use.last_used
            else ["no use recorded"]
        ),
    )


def _counts(use: Tally) -> tuple[str, str]:
    return (
        f"recalled {use.recalls:,}{_TIMES}" if use.recalls else "",
        f"read {use.reads:,}{_TIMES}" if use.reads else "",
    )


def _read_page(read: Callable[[], Page], resolver: Resolver) -> tuple[Page, list[Line] | None]:
    page = read()
    title = plain(page.entry.title) if page.entry and page.entry.kind == "entry" else ""
    lines = page_lines(page, title)
    # The resolver indexes every file at the first link of each kind, which would stall a frame.
    for link in {link.kind: link for line in lines or () for link in line.links}.values():
        resolver.resolve(link, page.path or "")
    return page, lines


class EntryPane(FilePane):
    BINDINGS = bindings_for("entry", "text")

    class EditorClosed(Message):
        """The focus may return to the list."""

    def __init__(self, snapshot: Snapshot, files: Files) -> None:
        super().__init__(snapshot, files)
        self._worst_reason = Notice()
        self._selected: str | None = None
        self._read_other: Callable[[], Page] | None = None
        self._lines: list[Line] | None = []
        self._pointed: tuple[str, int | None, Sequence[str]] | None = None
        self._trail: list[tuple[str, int]] = []
        self._returning_to: tuple[str, int] | None = None

    def compose(self) -> ComposeResult:
        yield self._worst_reason
        yield from super().compose()

    def on_mount(self) -> None:
        self.set_interval(MINUTE, self.retitle)

    def on_resize(self) -> None:
        self.retitle()

    def show(self, snapshot: Snapshot) -> None:
        before, self.snapshot = self.snapshot, snapshot
        if snapshot.overview is not before.overview:
            self._read()
            self.editor.reload()
        self._present(self.page)

    def select(self, path: str | None, read_other: Callable[[], Page] | None = None) -> None:
        """With no file of this store selected, `read_other` may give a page just to look at."""
        self._selected, self._read_other = path, read_other
        if self._pointed and self._pointed[0] != path:
            self._pointed = None
        # The selection also moves when the agent deletes a file. That must not take the editor
        # from under the user's fingers. Nothing has the focus while they are in another window.
        user_went_elsewhere = self.screen.focused and not self.editor.has_focus_within
        if self.editing and path != self.editor.path and user_went_elsewhere:
            self.leave_editor()
        else:
            self.redraw()

    def point_at(self, path: str, line: int | None, words: Sequence[str] = ()) -> None:
        """Mark `line` (from 0) and `words` in this file, once it is selected and while it is."""
        self._pointed = path, line, words
        if path == self.page.path:
            self._present(self.page)

    def redraw(self) -> None:
        self._read()

    @job(replaces=True, holds_keys=True)
    async def _read(self) -> None:
        path = None if self.editor.creating else self.editor.path or self._selected
        read = partial(self.files.page, path) if path else self._read_other
        resolver = self.snapshot.contents.resolver
        page, self._lines = await run(_read_page, read, resolver) if read else (Page(), [])
        self._present(page)

    def _present(self, page: Page) -> None:
        entry = page.entry
        facts = facts_below(entry, page.use) if entry else ()
        reasons = self.snapshot.findings.reasons.get(page.path or "", ())
        notes = [f"{severity}: {plain(message)}" for severity, message in reasons]
        # A hint can wait below the text, and a problem already stands above it.
        urgent = entry and reasons and reasons[0][0] != "hint" and not entry.problem
        self._worst_reason.say(notes.pop(0) if urgent and not self.editing else "")
        about = section("about", [styled(text, "mark") for text in (*notes, *facts)])
        links = section("linked from", [backlink(at, page.path or "") for at in page.backlinks])
        loading = how_it_loads(self.snapshot.loading.files.get(page.path or ""))
        lines = None if self._lines is None else [*loading, *self._lines, *links, *about]
        self.present(page, lines)
        if self._pointed and self._pointed[0] == page.path:
            self.reader.point_at(*self._pointed[1:])
        else:
            self.reader.point_at(None)
        if self._returning_to and self._returning_to[0] == page.path:
            self.reader.go_to_line(self._returning_to[1])
            self._returning_to = None
        self.retitle()

    def retitle(self) -> None:
        path = self.editor.path or self.page.path or "Entry"
        if is_instruction_file(path):
            known = self.snapshot.contents.by_path.get(path)
            path = known.name if known else path_label(path)
        title = "New entry" if self.editor.creating else plain(path)
        title += " · raw" * (self.raw and not self.editing)
        self.set_titles(title, self._bottom_line())

    async def edit(self, line: int | None = None) -> None:
        if self.editing:
            self.focus()
        elif self._selected:
            await self.edit_file(self._selected, line)

    @job("Opening the editor", holds_keys=True)
    async def new_entry(self) -> None:
        from memtend.store.form import BLANK

        def create(text: str) -> Operation:
            return self.files.add_from_form(text, self.editor.typed_hook)

        if await self.close_editor() and self.open_editor(UNTITLED, BLANK, create=create):
            self.editor.area.move_cursor((0, 0))
            self.screen.set_focus(self.editor.form.fields[0])

    async def edit_outside(self) -> None:
        if self._selected and self._selected in self.snapshot.contents.by_path:
            await self.edit_file_outside(self._selected)

    def follow(self, path: str) -> None:
        if self._selected:
            self._trail.append((self._selected, self.reader.top_line))
        super().follow(path)

    def action_link_back(self) -> None:
        self._trail = [step for step in self._trail if step[0] in self.snapshot.contents.by_path]
        if not self._trail:
            self.notify("There is no link to come back from.")
        else:
            self._returning_to = self._trail.pop()
            self.select(self._returning_to[0])
            self.post_message(EntryRequested(self._returning_to[0]))

    def action_next_link(self) -> None:
        self._select_link(1)

    def action_previous_link(self) -> None:
        self._select_link(-1)

    @job("Opening the editor", holds_keys=True)
    async def action_open_link(self) -> None:
        if self.reader.selected and self.reader.selected.path:
            self.follow(self.reader.selected.path)
        else:
            await self.edit()

    @on(Editor.Saved)
    def _after_save(self, saved: Editor.Saved) -> None:
        if saved.path != self._selected:
            self._selected = saved.path
            self.post_message(EntryRequested(saved.path))
        self.redraw()

    @job(holds_keys=True)
    async def on_editor_closed(self) -> None:
        await self.close_editor()
        self.post_message(self.EditorClosed())

    def _select_link(self, step: int) -> None:
        if not self.reader.select_link(step):
            self.notify("No links lead from or to this entry.")

    def _bottom_line(self) -> str:
        if self.editing:
            return self.editing_state
        if (page := self.page).entry is None:
            return "deleted" if page.path else ""
        room = self.outer_size.width - BORDER_CELLS
        return bottom_line(page.entry, len(page.backlinks), page.use, room)
