"""What the Live pane lists: changes, with their index lines, and recalls."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import groupby, islice

from rich.cells import cell_len
from textual.content import Content

from memtend.base.characters import counted, one_line, printable
from memtend.base.clock import MINUTE
from memtend.folder.header import read_header
from memtend.folder.layout import kind_of, live_path
from memtend.history.history import History
from memtend.history.records import Change
from memtend.history.usage import Recall
from memtend.store.store import Store
from memtend.text.diff import diff_lines
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import actor_label, full_diff, short_path, verb_label
from memtend_tui.widgets.diff import Line, compare, excerpt

# Telling takes a diff of the index, so only the operations likely to be in sight are folded.
_FOLDED_OPERATIONS = 60


_RECENT_CHANGES = 300
_MAX_EXCERPT_ROWS = 4
# Excerpts are made while drawing, so longer texts wait for the view of the whole diff.
_MAX_EXCERPT_LENGTH = 100_000
_MAX_EXCERPT_LINES = 2_000


_RECENT_RECALLS = 150
_GAP = "  "


def fold_index_lines(history: History, operations: list[list[Change]]) -> list[list[Change]]:
    """Join each edit of an index to the operation beside it, if it is about that file alone."""
    folded: list[list[Change]] = []
    for operation in operations[:_FOLDED_OPERATIONS]:
        pair = [*folded[-1], *operation] if folded else []
        if len(pair) == 2:
            entry, index = sorted(pair, key=lambda change: kind_of(change.path) == "index")
            if _follows(history, entry, index):
                folded[-1] = [entry, index._replace(incidental=True)]
                continue
        folded.append(operation)
    return folded + operations[_FOLDED_OPERATIONS:]


@lru_cache(maxsize=_FOLDED_OPERATIONS * 2)
def _follows(history: History, entry: Change, index: Change) -> bool:
    if (
        (kind_of(entry.path), kind_of(index.path)) != ("entry", "index")
        or entry.action not in ("add", "delete")
        or index.action != "edit"
        or "you" in (entry.actor, index.actor)
        or abs(entry.time - index.time) > MINUTE
    ):
        return False
    lines = diff_lines(history.text(index.before), history.text(index.after))
    changed = [line for line in lines if line.text.strip()]
    sign = "+" if entry.action == "add" else "-"
    name = posixpath.basename(entry.path)
    return len(changed) == 1 and changed[0].sign == sign and name in changed[0].text


class LiveItem(ABC):
    """A heading with a few rows of detail. Making one must be cheap: few are ever drawn.

    `key` identifies it across reloads. `actions` names the keys, by id, that apply to it.
    `state` changes when its details do. If it has `parts`, the cursor stops at each of those
    instead of the heading, and each takes an equal share of the rows of detail.
    `role` names whose it is, if not the project's.
    """

    store: Store
    key: Hashable
    time: float
    unseen = False
    role = ""
    actions: frozenset[str] = frozenset()
    state: Hashable = None
    parts = 0

    @abstractmethod
    def path(self, part: int) -> str: ...

    @property
    def file_count(self) -> int:
        """How many files the cursor stands for."""
        return 1

    @abstractmethod
    def heading(self, width: int) -> Content: ...

    @abstractmethod
    def details(self, width: int, height: int) -> list[Content]: ...


class ChangeItem(LiveItem):
    """One operation: the changes that were meant, then those that follow from them."""

    actions = frozenset({"open_change", "expand_change", "mark_seen", "revert"})

    def __init__(self, store: Store, changes: Iterable[Change]) -> None:
        self.store = store
        self.changes = sorted(changes, key=lambda change: (change.incidental, change.id))
        self.main = self.changes[0]
        self.key = (store.id, self.main.id)
        self.time = self.main.time
        self.unseen = not all(change.seen for change in self.changes)

    @property
    def ids(self) -> list[int]:
        return [change.id for change in self.changes]

    def path(self, part: int) -> str:
        return self.main.path

    @property
    def file_count(self) -> int:
        return len(self._meant())

    def heading(self, width: int) -> Content:
        start = Content.assemble(actor_label(self.main), " ", verb_label(self.main), " ")
        count = len(self._meant())
        name = short_path(self._own_path(), 0)
        if self.role and self.main.actor != "you" and start.cell_length + cell_len(name) > width:
            # The role says enough about who it was, and the file matters more.
            start = Content.assemble(verb_label(self.main), " ")
        room = width - start.cell_length
        subject = counted(count, "file") if count > 1 else short_path(self._own_path(), room)
        return start + Content.styled(subject, "bold" if self.unseen else "")

    def details(self, width: int, height: int) -> list[Content]:
        height = min(height, _MAX_EXCERPT_ROWS)
        if len(meant := self._meant()) > 1:
            return [_note(", ".join(short_path(change.path, 0) for change in meant[:width]))]
        change, history = self.main, self.store.history
        if change.moved_from and live_path(change.moved_from) != live_path(change.path):
            return [_note(f"was {short_path(change.moved_from, width - 4)}")]
        if change.before == change.after:
            return []
        before, after = history.text(change.before), history.text(change.after)
        if _is_large(before) or _is_large(after):
            return [_note(f"large: {_line_count(before)} → {_line_count(after)} lines")]
        if change.before is None:
            return _gist("+", after, width, height)
        if change.after is None:
            return _gist("-", before, width, 1)
        return excerpt(compare(before, after), width, height) or [_note("only spacing changed")]

    def whole_diff(self) -> list[Line]:
        if len(self.changes) == 1:
            return full_diff(self.store.history, self.main)
        lines = []
        for change in self.changes:
            title = Line("", plain(change.path))
            lines += [title, *full_diff(self.store.history, change), Line("", "")]
        return lines

    def _own_path(self) -> str:
        """Less the subfolder that the role's name already gives."""
        return self.main.path.rpartition(f"{self.role}/")[2] if self.role else self.main.path

    def _meant(self) -> list[Change]:
        return [change for change in self.changes if not change.incidental]


def change_items(store: Store, unseen: list[Change]) -> list[LiveItem]:
    """The recent changes and these `unseen` ones, newest first."""
    changes = {change.id: change for change in (*store.history.recent(_RECENT_CHANGES), *unseen)}
    newest_first = (changes[key] for key in sorted(changes, reverse=True))
    operations = groupby(newest_first, lambda change: change.operation)
    groups = fold_index_lines(store.history, [list(group) for _, group in operations])
    return [ChangeItem(store, group) for group in groups]


def _gist(sign: str, text: str, width: int, height: int) -> list[Content]:
    """What a whole file is about: its description, else how it begins."""
    header = read_header(text)
    if description := plain(header.get("description")):
        return Line(sign, description).glimpse(width, height)
    lines = filter(None, map(one_line, printable(header.body).split("\n")))
    opening = [Line(sign, line) for line in islice(lines, height)]
    return excerpt(opening, width, height) or [_note("empty")]


def _is_large(text: str) -> bool:
    return len(text) > _MAX_EXCERPT_LENGTH or text.count("\n") > _MAX_EXCERPT_LINES


def _line_count(text: str) -> str:
    return format(text.count("\n") + (text[-1:] not in "\n"), ",")


def _note(text: str) -> Content:
    return Content.styled(text, "$text-muted")


class RecallItem(LiveItem):
    """The entries that one prompt was given, best first. The cursor stops at each."""

    actions = frozenset({"open_change", "reject_recall"})

    def __init__(self, store: Store, recalls: Iterable[Recall]) -> None:
        self.store = store
        self.recalls = sorted(recalls)
        self.key = (store.id, "recall", self.recalls[0].id)
        self.time = self.recalls[0].time
        self.parts = len(self.recalls) if len(self.recalls) > 1 else 0
        self.state = tuple(self.recalls)

    def path(self, part: int) -> str:
        return self.recalls[part].path

    def heading(self, width: int) -> Content:
        start = Content.styled("recalled ", "$success")
        if self.parts:
            return start + f"{self.parts} entries"
        return start + _name(self.recalls[0], width - start.cell_length)

    def details(self, width: int, height: int) -> list[Content]:
        if not self.parts:
            return [_reason(self.recalls[0])]
        pairs = [(_name(recall, width), _reason(recall)) for recall in self.recalls]
        rows = [name + _GAP + reason for name, reason in pairs]
        if all(row.cell_length <= width for row in rows):
            return rows
        if 2 * self.parts <= height:
            return [row for name, reason in pairs for row in (name, reason.pad_left(len(_GAP)))]
        return [_squeezed(recall, width) for recall in self.recalls]


def recall_items(store: Store) -> list[LiveItem]:
    """Newest first."""
    recalls = store.history.usage.recalls(_RECENT_RECALLS)
    prompts = groupby(recalls, lambda recall: (recall.time, recall.session))
    return [RecallItem(store, group) for _, group in prompts]


def _squeezed(recall: Recall, width: int) -> Content:
    reason = _reason(recall)
    room = max(width - len(_GAP) - reason.cell_length, width // 2)
    return _name(recall, room).truncate(room, ellipsis=True) + _GAP + reason


def _name(recall: Recall, width: int) -> Content:
    return Content.styled(short_path(recall.path, width), "strike" if recall.rejected else "")


def _reason(recall: Recall) -> Content:
    if recall.rejected:
        return Content.styled("not relevant", "$warning")
    return Content.styled(f"← {plain(recall.why)}", "$text-muted")
