"""Where the four panes stand. The stylesheet has the sizes of each arrangement."""

from textual.containers import Container
from textual.widget import Widget

_NARROWEST_PAIR = 60
_NARROWEST_THREE = 110


class Panes(Container):
    """Its two children hold two panes each: the list and the entry, then Handoff and Live."""

    def __init__(self, index: Widget) -> None:
        super().__init__(id="panes")
        self._index = index
        self.zoomed = False

    def on_mount(self) -> None:
        self._rearrange()

    def on_resize(self) -> None:
        self._rearrange()

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self._rearrange()

    def bring_forward(self, chosen: Widget) -> None:
        """When there is room for one pane it is this one, and in a stack it gets more room."""
        for group in self.children:
            group.set_class(chosen in group.children, "-front")
            for pane in group.children:
                pane.set_class(pane is chosen, "-front")
        self._rearrange()

    def arrangement(self, width: int) -> dict[str, bool]:
        """The classes for the screen."""
        is_single = self.zoomed or width < _NARROWEST_PAIR
        is_wide = width >= _NARROWEST_THREE
        return {
            "-one-pane": is_single,
            "-stacked": not (is_single or is_wide),
            "-columns": is_wide and not is_single,
        }

    def _rearrange(self) -> None:
        width, height = self.app.size
        classes = self.arrangement(width)
        self.screen.update_classes(classes)
        if not self.children:
            return
        # The stack joins panes of two parents, whose shares the stylesheet would round apart.
        activity, rows = self.children[-1], height - 2
        below = rows * (7 if activity.has_class("-front") else 5) // 10
        self._index.styles.height = rows - below if classes["-stacked"] else None
        activity.styles.height = below if classes["-stacked"] else None
