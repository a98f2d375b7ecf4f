"""What the Live pane lists: turns, the files that each changed, and recalls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from itertools import islice

from rich.cells import cell_len
from textual.content import Content

from memtend.base.characters import counted, one_line, spelt_out
from memtend.folder.header import read_header
from memtend.folder.layout import is_instruction_file, live_path
from memtend.history.feed import Item
from memtend.history.news import Notice
from memtend.history.patches import Patch
from memtend.history.usage import Recall
from memtend_tui.panes.change import hunk_lines
from memtend_tui.snapshot import Event
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import actor_label, path_label, short_path, tail_of, verb_label
from memtend_tui.widgets.diff import Line, excerpt

_MAX_EXCERPT_ROWS = 2
# Excerpts are made while drawing, so they look only at how a long diff begins.
_EXCERPT_LINES = 40
_EXCERPT_LENGTH = 20_000
_OF_CHANGES = frozenset({"open_change", "expand_change", "mark_seen", "revert"})
_GAP = "  "
_DECIDED = {"lock": "locked", "unlock": "unlocked", "doubt": "doubted", "trust": "trusted"}

# What the list calls the entry at a path. Empty if it has none there.
Titles = Callable[[str], str]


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
    nested = False
    # What a key on it keeps or reverts.
    items: tuple[Item, ...] = ()

    def __init__(self, event: Event, titles: Titles, *key: Hashable) -> None:
        self._titles = titles
        self.event, self.time, self.role = event, event.first.time, event.role
        self.key = event.root, *key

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

    def remark(self, width: int) -> list[Content]:
        """One row that stays in sight when the details are folded away, or none."""
        if not (remark := next(filter(None, map(self.event.remarks.get, self._ids)), None)):
            return []
        text = remark.text if cell_len(remark.text) <= width else remark.short
        return [Content.styled(text, remark.style)]

    @property
    def _ids(self) -> Iterable[int]:
        """Those that a remark on it goes by."""
        return ()

    def _label(self, path: str, width: int) -> str:
        """Its title. A file that has none, or is a role's, goes by its path."""
        if is_instruction_file(path):
            return tail_of(self._titles(path) or path_label(path), width)
        if not self.role:
            return self._titles(path) or short_path(path, width)
        # Less the subfolder that the role's name already gives.
        return short_path(path.rpartition(f"{self.role}/")[2], width)


class TurnItem(LiveItem):
    """The heading of a turn. While part of it is still to review, it stands for that part."""

    actions = _OF_CHANGES

    def __init__(self, event: Event, titles: Titles) -> None:
        super().__init__(event, titles, "turn", min(item.span[0] for item in event.items))
        unseen = tuple(item for item in event.items if item.unseen)
        self.items, self.unseen = unseen or event.items, bool(unseen)
        self.folded = not unseen
        self.prompt = plain(event.prompt.line) if event.prompt else ""

    def path(self, part: int) -> str:
        return self.items[0].changes[0].path

    @property
    def file_count(self) -> int:
        return _count_files(self.items)

    def heading(self, width: int) -> Content:
        style = "bold" if self.unseen else "$text-muted"
        fold = Content.styled("▸ " * self.folded, "$text-muted")
        if self.prompt:
            words = Content.styled(f"“{self.prompt}", style)
            room = width - fold.cell_length - 1
            return fold + words.truncate(room, ellipsis=True) + Content.styled("”", style)
        files = counted(_count_files(self.event.items), "file")
        return Content.assemble(
            fold, actor_label(self.items[0].changes[0]), " wrote ", (files, style)
        )

    def details(self, width: int, height: int) -> list[Content]:
        return []


class ChangeItem(LiveItem):
    """One operation, or one file of a turn. A `nested` one stands under its turn's heading."""

    actions = _OF_CHANGES

    def __init__(
        self,
        event: Event,
        titles: Titles,
        item: Item,
        patches: tuple[Patch, ...] | None,
        *,
        nested: bool,
    ) -> None:
        super().__init__(event, titles, "change", item.span[0])
        self.items, self.main, self.nested = (item,), item.changes[0], nested
        self.patches, self.unseen = patches, item.unseen
        self.state = patches is None, item.key

    def path(self, part: int) -> str:
        return self.main.path

    @property
    def file_count(self) -> int:
        return _count_files(self.items)

    def heading(self, width: int) -> Content:
        start = Content.assemble(actor_label(self.main), " ", verb_label(self.main), " ")
        name = self._label(self.main.path, 0)
        is_tight = self.main.actor != "you" and start.cell_length + cell_len(name) > width
        if self.nested or (self.role and is_tight):
            # The turn or the role says enough about who it was, and the file matters more.
            start = Content.assemble(verb_label(self.main), " ")
        room, count = width - start.cell_length, self.file_count
        subject = counted(count, "file") if count > 1 else self._label(self.main.path, room)
        heading = start + Content.styled(subject, "bold" if self.unseen else "")
        counted_too = heading + self._tally()
        return counted_too if counted_too.cell_length <= width else heading

    def details(self, width: int, height: int) -> list[Content]:
        height = min(height, _MAX_EXCERPT_ROWS)
        if len(files := self.items[0].files) > 1:
            return [_note(", ".join(self._label(change.path, 0) for change in files[:width]))]
        change = files[0]
        if change.moved_from and live_path(change.moved_from) != live_path(change.path):
            return [_note(f"was {short_path(change.moved_from, width - 4)}")]
        if change.before == change.after:
            return []
        if self.patches is None:
            return [_note("…")]
        patch = self.patches[0]
        if not patch.hunks:
            return [_note("only header stamps" if patch.stamped else "only spacing changed")]
        first = patch.hunks[0]
        if patch.is_whole:
            text = "".join((first.added or first.removed)[:_EXCERPT_LINES])[:_EXCERPT_LENGTH]
            return _gist("-", text, width, 1) if first.removed else _gist("+", text, width, height)
        hunks = patch.hunks[:_EXCERPT_LINES]
        lines = (line for hunk in hunks for line in hunk_lines(hunk, _EXCERPT_LINES))
        opening = islice((line for line in lines if line.text.strip()), height)
        return excerpt(opening, width, height) or [_note("only spacing changed")]

    @property
    def _ids(self) -> Iterable[int]:
        item = self.items[0]
        return (*(change.id for change in item.changes), *item.key)

    def _tally(self) -> Content:
        own = [each for each in self.patches or () if not (each.change.incidental or each.is_whole)]
        added = sum(len(hunk.added) for patch in own for hunk in patch.hunks)
        removed = sum(len(hunk.removed) for patch in own for hunk in patch.hunks)
        return Content.assemble(
            (f" +{added:,}" * bool(added), "$success"), (f" -{removed:,}" * bool(removed), "$error")
        )


def _count_files(items: tuple[Item, ...]) -> int:
    return len({change.path for item in items for change in item.files})


def _gist(sign: str, text: str, width: int, height: int) -> list[Content]:
    """What a whole file is about: its description, else how it begins."""
    header = read_header(text)
    if description := plain(header.get("description")):
        return Line(sign, description).glimpse(width, height)
    lines = filter(None, map(one_line, spelt_out(header.body).split("\n")))
    opening = [Line(sign, line) for line in islice(lines, height)]
    return excerpt(opening, width, height) or [_note("empty")]


def _note(text: str) -> Content:
    return Content.styled(text, "$text-muted")


class NoticeItem(LiveItem):
    """Something that the person decided of an entry, without changing it."""

    actions = frozenset({"open_change"})

    def __init__(self, event: Event, titles: Titles, notice: Notice) -> None:
        super().__init__(event, titles, "notice", notice.id)
        self._notice = notice

    def path(self, part: int) -> str:
        return self._notice.path

    def heading(self, width: int) -> Content:
        start = Content.assemble(("you", "$primary"), f" {_DECIDED[self._notice.kind]} ")
        return start + self._label(self._notice.path, width - start.cell_length)

    def details(self, width: int, height: int) -> list[Content]:
        return []

    @property
    def _ids(self) -> Iterable[int]:
        return (self._notice.id,)


class RecallItem(LiveItem):
    """The entries that one prompt was given, best first. The cursor stops at each."""

    actions = frozenset({"open_change", "reject_recall"})

    def __init__(self, event: Event, titles: Titles) -> None:
        super().__init__(event, titles, "recall", event.first.id)
        self.recalls = self.state = event.recalls
        self.parts = len(self.recalls) if len(self.recalls) > 1 else 0

    def path(self, part: int) -> str:
        return self.recalls[part].path

    def heading(self, width: int) -> Content:
        start = Content.styled("recalled ", "$success")
        if self.parts:
            return start + f"{self.parts} entries"
        return start + self._name(self.recalls[0], width - start.cell_length)

    def details(self, width: int, height: int) -> list[Content]:
        if not self.parts:
            return [_reason(self.recalls[0])]
        pairs = [(self._name(recall, width), _reason(recall)) for recall in self.recalls]
        rows = [name + _GAP + reason for name, reason in pairs]
        if all(row.cell_length <= width for row in rows):
            return rows
        if 2 * self.parts <= height:
            return [row for name, reason in pairs for row in (name, reason.pad_left(len(_GAP)))]
        return [self._squeezed(recall, width) for recall in self.recalls]

    def _squeezed(self, recall: Recall, width: int) -> Content:
        reason = _reason(recall)
        room = max(width - len(_GAP) - reason.cell_length, width // 2)
        return self._name(recall, room).truncate(room, ellipsis=True) + _GAP + reason

    def _name(self, recall: Recall, width: int) -> Content:
        return Content.styled(self._label(recall.path, width), "strike" if recall.rejected else "")


def _reason(recall: Recall) -> Content:
    if recall.rejected:
        return Content.styled("not relevant", "$warning")
    return Content.styled(f"← {plain(recall.why)}", "$text-muted")
