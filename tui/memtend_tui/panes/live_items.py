"""What the Live pane lists: changes, with their index lines, and recalls."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from itertools import islice

from rich.cells import cell_len
from textual.content import Content

from memtend.base.characters import counted, one_line, printable
from memtend.folder.header import read_header
from memtend.folder.layout import live_path
from memtend.history.records import Change
from memtend.history.usage import Recall
from memtend_tui.snapshot import Event, Texts
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import actor_label, short_path, verb_label
from memtend_tui.widgets.diff import Line, compare, excerpt

_MAX_EXCERPT_ROWS = 4
_GAP = "  "


class LiveItem(ABC):
    """A heading with a few rows of detail. Making one must be cheap: few are ever drawn.

    `actions` names the keys, by id, that apply to it. `state` changes when its details do. If it
    has `parts`, the cursor stops at each of those instead of the heading, and each takes an equal
    share of the rows of detail.
    """

    unseen = False
    actions: frozenset[str] = frozenset()
    state: Hashable = None
    parts = 0

    def __init__(self, event: Event) -> None:
        self.event, self.key, self.time, self.role = event, event.key, event.first.time, event.role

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

    def __init__(self, event: Event, texts: Texts | None) -> None:
        super().__init__(event)
        self.main = event.changes[0]
        self.texts = texts
        self.state = texts is None, len(event.changes)
        self.unseen = not all(change.seen for change in event.changes)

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
        change = self.main
        if change.moved_from and live_path(change.moved_from) != live_path(change.path):
            return [_note(f"was {short_path(change.moved_from, width - 4)}")]
        if change.before == change.after:
            return []
        if self.texts is None:
            return [_note("…")]
        before, after, lines = self.texts
        if lines:
            return [_note(f"large: {lines[0]:,} → {lines[1]:,} lines")]
        if change.before is None:
            return _gist("+", after, width, height)
        if change.after is None:
            return _gist("-", before, width, 1)
        return excerpt(compare(before, after), width, height) or [_note("only spacing changed")]

    def _own_path(self) -> str:
        """Less the subfolder that the role's name already gives."""
        return self.main.path.rpartition(f"{self.role}/")[2] if self.role else self.main.path

    def _meant(self) -> list[Change]:
        return [change for change in self.event.changes if not change.incidental]


def _gist(sign: str, text: str, width: int, height: int) -> list[Content]:
    """What a whole file is about: its description, else how it begins."""
    header = read_header(text)
    if description := plain(header.get("description")):
        return Line(sign, description).glimpse(width, height)
    lines = filter(None, map(one_line, printable(header.body).split("\n")))
    opening = [Line(sign, line) for line in islice(lines, height)]
    return excerpt(opening, width, height) or [_note("empty")]


def _note(text: str) -> Content:
    return Content.styled(text, "$text-muted")


class RecallItem(LiveItem):
    """The entries that one prompt was given, best first. The cursor stops at each."""

    actions = frozenset({"open_change", "reject_recall"})

    def __init__(self, event: Event) -> None:
        super().__init__(event)
        self.recalls = self.state = event.recalls
        self.parts = len(self.recalls) if len(self.recalls) > 1 else 0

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
