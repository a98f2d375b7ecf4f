"""The selected entry: read it, follow its links, edit it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.message import Message

from memtend.agent.tiers import tier_of
from memtend.base.clock import MINUTE, short_age
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.new_entry import body_template
from memtend.history.records import Operation
from memtend.history.usage import Tally
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.messages import EntryRequested
from memtend_tui.panes.file import FilePane
from memtend_tui.tier_labels import TIER_LABELS
from memtend_tui.untrusted import BORDER_CELLS, plain
from memtend_tui.widgets.editor import Editor
from memtend_tui.widgets.index_offer import IndexOffer
from memtend_tui.widgets.notice import Notice

# What history calls the drafts of an entry that never got a file.
UNTITLED = "untitled.md"

_REQUIRED = ("name", "description", "type")


_TIMES = "\N{MULTIPLICATION SIGN}"


def blank_form() -> str:
    return f"---\nname: \ndescription: \ntype: feedback\n---\n\n{body_template('feedback')}"


def add_from_form(store: Store, form: str) -> Operation:
    """Add the entry in the style of its folder, with its index line."""
    header = read_header(form)
    if header.problem:
        raise MemtendError(header.problem)
    if missing := [key for key in _REQUIRED if not header.get(key)]:
        raise MemtendError(f"Fill in the {' and the '.join(missing)}.")
    keys = [*header.fields, *header.metadata]
    entry = store.add(
        type=header.get("type"),
        name=header.get("name"),
        description=header.get("description"),
        body=header.body,
        metadata={
            key: header.get(key) for key in keys if key.lower() not in (*_REQUIRED, "metadata")
        },
    )
    added = store.log(entry.path, limit=1)[0]
    return Operation(added.operation, added.action, f"add {entry.path}", (entry.path,))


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


class EntryPane(FilePane):
    BINDINGS = bindings_for("entry", "text")

    class EditorClosed(Message):
        """The focus may return to the list."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.index_offer = IndexOffer(store)
        self._selected: str | None = None
        self._entry: Entry | None = None
        self._backlinks: tuple[str, ...] = ()
        self._use = Tally()
        self._reasons: Mapping[str, Sequence[tuple[str, str]]] = {}
        self._worst_reason = Notice()
        self._trail: list[tuple[str, int]] = []

    def compose(self) -> ComposeResult:
        yield self._worst_reason
        yield from super().compose()
        yield self.index_offer

    def on_mount(self) -> None:
        self.set_interval(MINUTE, self.retitle)

    def on_resize(self) -> None:
        self.retitle()

    def show(self, path: str | None) -> None:
        self._selected = path
        # The selection also moves when the agent deletes a file. That must not take the editor
        # from under the user's fingers. Nothing has the focus while they are in another window.
        user_went_elsewhere = self.screen.focused and not self.editor.has_focus_within
        if self.editing and path != self.editor.path and user_went_elsewhere:
            self.close_editor()
        else:
            self.reload()

    def show_reasons(self, reasons: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        """The severity and message of each file's findings, the worst first."""
        self._reasons = reasons
        self.reload()

    def reload(self) -> None:
        path, catalog = self.editor.path or self._selected, self.store.catalog
        self._entry = catalog.entry(path) if path and not self.editor.creating else None
        self._backlinks = tuple(catalog.backlinks(self._entry.path)) if self._entry else ()
        self._use = self.store.history.usage.tally(path) if path else Tally()
        facts = facts_below(self._entry, self._use) if self._entry else ()
        reasons = self._reasons.get(self._entry.path, ()) if self._entry else ()
        notes = [f"{severity}: {plain(message)}" for severity, message in reasons]
        # A hint can wait below the text, and a problem already stands above it.
        urgent = self._entry and reasons and reasons[0][0] != "hint" and not self._entry.problem
        self._worst_reason.say(notes.pop(0) if urgent and not self.editing else "")
        self.present(self._entry, self._backlinks, (*notes, *facts))
        self.index_offer.review(path)
        self.retitle()

    def retitle(self) -> None:
        path = self.editor.path or self._selected or "Entry"
        title = "New entry" if self.editor.creating else plain(path)
        self.set_titles(title, self._bottom_line())

    def edit(self) -> None:
        if self.editing:
            self.focus()
        elif self._selected:
            self.edit_file(self._selected)

    def new_entry(self) -> None:
        if not self.editing or self.close_editor():
            create = partial(add_from_form, self.store)
            if self.open_editor(UNTITLED, blank_form(), create=create):
                self.editor.area.move_cursor((1, 0))
                self.editor.area.action_cursor_line_end()

    def edit_outside(self) -> None:
        description = self._entry.description if self._entry else ""
        if (path := self._selected) and self.edit_file_outside(path):
            self.index_offer.consider(path, description)

    def follow(self, path: str) -> None:
        if self._selected:
            self._trail.append((self._selected, self.reader.top_line))
        super().follow(path)

    def action_link_back(self) -> None:
        self._trail = [step for step in self._trail if self.store.catalog.entry(step[0])]
        if not self._trail:
            self.notify("There is no link to come back from.")
        else:
            path, line = self._trail.pop()
            self.show(path)
            self.reader.go_to_line(line)
            self.post_message(EntryRequested(path))

    def action_next_link(self) -> None:
        self._select_link(1)

    def action_previous_link(self) -> None:
        self._select_link(-1)

    def action_open_link(self) -> None:
        if self.reader.selected and self.reader.selected.path:
            self.follow(self.reader.selected.path)
        else:
            self.edit()

    @on(Editor.Saved)
    def _after_save(self, saved: Editor.Saved) -> None:
        if saved.path != self._selected:
            self._selected = saved.path
            self.post_message(EntryRequested(saved.path))
        if not saved.created:
            self.index_offer.consider(saved.path, read_header(saved.before).get("description"))
        self.reload()

    @on(Editor.Closed)
    def _return_to_reading(self) -> None:
        self.close_editor()
        self.post_message(self.EditorClosed())

    def _select_link(self, step: int) -> None:
        if not self.reader.select_link(step):
            self.notify("No links lead from or to this entry.")

    def _bottom_line(self) -> str:
        if self.editing:
            return self.editing_state
        if self._entry is None:
            return "deleted" if self._selected else ""
        room = self.outer_size.width - BORDER_CELLS
        return bottom_line(self._entry, len(self._backlinks), self._use, room)
