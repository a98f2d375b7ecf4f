"""The keys that move a cursor or scroll a text, which are the same wherever there is one."""

from typing import Any

from textual.scroll_view import ScrollView

from memtend_tui.widgets.lists import CursorList


class ListKeys:
    """The actions of the scope `list`."""

    @property
    def cursor_list(self) -> CursorList[Any]:
        raise NotImplementedError

    def action_down(self) -> None:
        self.cursor_list.move_by(1)

    def action_up(self) -> None:
        self.cursor_list.move_by(-1)

    def action_top(self) -> None:
        self.cursor_list.move_to(0)

    def action_bottom(self) -> None:
        self.cursor_list.move_to(len(self.cursor_list.rows))

    def action_next_page(self) -> None:
        self.cursor_list.move_by(self.cursor_list.rows_per_page)

    def action_previous_page(self) -> None:
        self.cursor_list.move_by(-self.cursor_list.rows_per_page)


class TextKeys:
    """The actions of the scope `text`."""

    @property
    def text_view(self) -> ScrollView:
        raise NotImplementedError

    def action_text_down(self) -> None:
        self.text_view.scroll_down(animate=False)

    def action_text_up(self) -> None:
        self.text_view.scroll_up(animate=False)

    def action_text_page_down(self) -> None:
        self.text_view.scroll_page_down(animate=False)

    def action_text_page_up(self) -> None:
        self.text_view.scroll_page_up(animate=False)

    def action_text_top(self) -> None:
        self.text_view.scroll_home(animate=False, immediate=True)

    def action_text_bottom(self) -> None:
        self.text_view.scroll_end(animate=False)
