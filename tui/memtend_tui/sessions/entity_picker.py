"""Choose an entity by typing a few letters of it."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from memtend.entities.profiles import Entity
from memtend.folder.entry import Entry
from memtend_tui.panes.index_jump import Jumper
from memtend_tui.screens.dialogs import Dialog
from memtend_tui.widgets.cursor_list import CursorList
from memtend_tui.widgets.items import Item, ItemList
from memtend_tui.widgets.jump_input import JumpInput


class EntityPicker(Dialog[str | None]):
    """Answers with the entity's path. `entries` are the entities' own."""

    def __init__(self, title: str, entities: Sequence[Entity], entries: Sequence[Entry]) -> None:
        super().__init__()
        self._heading = title
        self._entities = {entity.path: entity for entity in entities}
        self._jumper = Jumper()
        self._jumper.offer(entries)
        self._list: ItemList[str] = ItemList()

    def compose(self) -> ComposeResult:
        with self.box(self._heading, "enter link · esc cancel"):
            yield JumpInput()
            yield self._list

    def on_mount(self) -> None:
        self._offer(list(self._entities))

    @on(Input.Changed)
    def _narrow(self, typed: Input.Changed) -> None:
        self._list.lit = query = typed.value.strip()
        self._offer(
            [each.path for each in self._jumper.find(query)] if query else [*self._entities]
        )

    @on(JumpInput.Stepped)
    def _step(self, message: JumpInput.Stepped) -> None:
        self._list.move_by(message.rows)

    @on(JumpInput.Accepted)
    @on(CursorList.Clicked)
    def _accept(self) -> None:
        if self._list.current:
            self.dismiss(self._list.current)

    @on(JumpInput.Cancelled)
    def _cancel(self) -> None:
        self.dismiss()

    def _offer(self, paths: list[str]) -> None:
        chosen = map(self._entities.__getitem__, paths)
        items = [Item(each.path, each.name, each.kind, ", ".join(each.aliases)) for each in chosen]
        self._list.show(items, position=0)
