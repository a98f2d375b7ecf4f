"""What was recalled for the agent's prompts, as the Live pane lists it."""

from collections.abc import Iterable
from itertools import groupby

from textual.content import Content

from memtend.history.usage import Recall
from memtend.store.store import Store
from memtend_tui.panes.live_items import LiveItem
from memtend_tui.showing import plain
from memtend_tui.widgets.changes import short_path

_RECENT_RECALLS = 150
_GAP = "  "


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
