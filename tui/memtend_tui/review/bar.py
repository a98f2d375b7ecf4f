"""Review's top line: its views, and the week on show."""

from typing import Literal, get_args

from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from memtend.synthesis.week import Week
from memtend_tui.keymap import key_for

View = Literal["trail", "synthesis", "queue"]
VIEWS: tuple[View, ...] = get_args(View)
TITLES: dict[View, str] = {"trail": "Trail", "synthesis": "Synthesis", "queue": "Recommendations"}


class ReviewBar(Static):
    ALLOW_SELECT = False
    DEFAULT_CSS = "ReviewBar { height: 1; padding: 0 1; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.auto_links = False

    def show(self, current: View, week: Week | None) -> None:
        parts = [self._tab(view, view == current) for view in VIEWS]
        if week:
            earlier, later = (self._key(id) for id in ("earlier_week", "later_week"))
            parts.append(Content.assemble("  ", earlier, f" {week.label} ", later))
        self.update(Content(" ").join(parts))

    def _tab(self, view: View, chosen: bool) -> Content:
        look = "bold reverse $primary" if chosen else "$text-muted"
        label = Content.assemble(self._key(f"show_{view}"), " ", (f" {TITLES[view]} ", look), " ")
        return _clickable(label, f"show_{view}")

    def _key(self, id: str) -> Content:
        return _clickable(Content.styled(key_for(self.app, id), "bold $accent"), id)


def _clickable(label: Content, action: str) -> Content:
    return label.stylize(Style.from_meta({"@click": f"screen.{action}"}))
