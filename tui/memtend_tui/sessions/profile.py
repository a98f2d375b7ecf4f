"""One entity: its entry, the memories that mention it, and the sessions in which it came up."""

from functools import partial

from textual import work
from textual.content import Content

from memtend.base.clock import long_age
from memtend.base.errors import MemtendError
from memtend.entities.profiles import Entity, profile
from memtend.folder.entry import Entry
from memtend.sessions.conversation import facts_of
from memtend.sessions.records import SessionInfo
from memtend.store.store import Store
from memtend.text.secrets import mask
from memtend_tui.actions import bindings_for
from memtend_tui.background import in_background
from memtend_tui.screens.browser import Browser
from memtend_tui.sessions.conversation import ConversationScreen
from memtend_tui.sessions.filters import session_tag
from memtend_tui.showing import plain
from memtend_tui.widgets.items import Item
from memtend_tui.widgets.reader import Reader

Mention = Entry | SessionInfo


class ProfileScreen(Browser[Mention]):
    BINDINGS = bindings_for("profile")
    OPENS = "open_mention"

    def __init__(self, store: Store, entity: Entity) -> None:
        super().__init__(store, Reader())
        self._entity = entity

    def on_mount(self) -> None:
        self.listing.border_title = Content(plain(f"{self._entity.name} · {self._entity.kind}"))
        self.reload()

    def reload(self) -> None:
        self._find()

    def preview(self, value: Mention) -> None:
        if isinstance(value, Entry):
            self.detail.border_title = Content(plain(value.path))
            self.detail.show(mask(self.store.history.current_text(value.path) or ""))
        else:
            self.detail.border_title = Content(plain(value.title))
            self.detail.show("\n".join([facts_of(value), "", *(f"- {f}" for f in value.files)]))

    def action_open_mention(self) -> None:
        if isinstance(mention := self.items.current, Entry):
            self.go_to_entry(mention.path)
        elif mention:
            self.app.push_screen(ConversationScreen(mention.session))

    @work(exclusive=True)
    async def _find(self) -> None:
        try:
            found = await in_background(partial(profile, self.store, self._entity.path))
        except MemtendError as error:
            self.say(str(error), "$error")
            return
        own = self.store.catalog.entry(self._entity.path)
        items: list[Item[Mention]] = [_item(own)] if own else []
        for heading, mentions in (("memories", found.memories), ("sessions", found.sessions)):
            if mentions:
                items += [Item(mentions[0], heading, heading=True), *map(_item, mentions)]
        if found.last_seen:
            self.listing.border_subtitle = f"last came up {long_age(found.last_seen)}"
        self.show(items, Content("This entity is gone."))


def _item(mention: Mention) -> Item[Mention]:
    if isinstance(mention, Entry):
        return Item(mention, mention.name, mention.type, mention.description, mention.modified)
    return Item(mention, mention.title, session_tag(mention), mention.client, mention.ended)
