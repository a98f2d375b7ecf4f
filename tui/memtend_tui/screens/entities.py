"""The people, projects and organisations in memory, and the names that match none of them."""

import asyncio
from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input

from memtend.base.characters import counted
from memtend.base.clock import long_age, short_age
from memtend.entities.profiles import Entity, Profile, entities, profile
from memtend.entities.unknown import (
    Unknown,
    create_entity,
    heed_name,
    ignore_name,
    link_name,
    unknown_names,
)
from memtend.folder.entry import Entry
from memtend.search.entities import KINDS
from memtend.search.jump import JumpIndex
from memtend.sessions.conversation import SessionInfo, facts_of
from memtend.store.store import Store
from memtend.text.secrets import mask
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.browser import Browser, Undo
from memtend_tui.screens.conversation import ConversationScreen
from memtend_tui.screens.sessions import session_tag
from memtend_tui.screens.tabs import Tab
from memtend_tui.untrusted import plain
from memtend_tui.widgets.dialogs import Choose, Dialog
from memtend_tui.widgets.lists import CursorList, Item, ItemList, JumpInput
from memtend_tui.widgets.reader import Reader

Mention = Entry | SessionInfo

_FOR_UNKNOWN = ("link_name", "create_entity", "ignore_name")
_KIND_KEYS = dict(zip("123", KINDS, strict=True))
_EMPTY = Content.assemble(
    ("No entities yet.\n\n", "bold $foreground"),
    "An entity is an entry about a person, a project or an organisation: a prompt that names it "
    "gets its latest memories. Names that keep coming up are offered here, and "
    "`memtend entities create` adds any other.",
)


class EntityPicker(Dialog[str | None]):
    """Answers with the entity's path. `entries` are the entities' own."""

    def __init__(self, title: str, entities: Sequence[Entity], entries: Sequence[Entry]) -> None:
        super().__init__()
        self._heading = title
        self._entities = {entity.path: entity for entity in entities}
        self._names = JumpIndex(entries)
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
        self._offer([each.path for each in self._names.find(query)] if query else [*self._entities])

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


class ProfileScreen(Browser[Mention]):
    BINDINGS = bindings_for("profile")
    OPENS = "open_mention"

    def __init__(self, store: Store, entity: Entity) -> None:
        super().__init__(store, Reader())
        self._entity = entity

    def on_mount(self) -> None:
        self.listing.border_title = Content(plain(f"{self._entity.name} · {self._entity.kind}"))
        self.reload()

    @job(replaces=True)
    async def preview(self, value: Mention) -> None:
        if isinstance(value, Entry):
            self.detail.border_title = Content(plain(value.path))
            self.detail.show(
                await run(lambda: mask(self.store.history.current_text(value.path) or ""))
            )
        else:
            self.detail.border_title = Content(plain(value.title))
            self.detail.show("\n".join([facts_of(value), "", *(f"- {f}" for f in value.files)]))

    def action_open_mention(self) -> None:
        if isinstance(mention := self.items.current, Entry):
            self.go_to_entry(mention.path)
        elif mention:
            self.app.push_screen(ConversationScreen(mention.session))

    @job("Reading the profile", replaces=True)
    async def reload(self) -> None:
        found = await run(profile, self.store, self._entity.path)
        own = await run(self.store.catalog.entry, self._entity.path)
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


class EntitiesScreen(Tab[Entity | Unknown]):
    BINDINGS = bindings_for("entities", "answers")
    OPENS = "open_entity"
    TAB = "entities"

    def __init__(self, store: Store) -> None:
        super().__init__(store, Reader())
        self._entities: list[Entity] = []
        self._unknown: list[Unknown] = []

    def on_mount(self) -> None:
        self.listing.border_title = "People, projects and organisations"
        self.reload()

    @job(replaces=True)
    async def preview(self, value: Entity | Unknown) -> None:
        self.detail.border_title = Content(plain(value.name))
        if isinstance(value, Entity):
            await asyncio.sleep(DEBOUNCE_SECONDS)
            found = await run(profile, self.store, value.path)
            entry = await run(self.store.catalog.entry, value.path)
            self.detail.show(_profile_text(entry.description if entry else "", found))
            return
        link, create, ignore = (key_for(self.app, id) for id in _FOR_UNKNOWN)
        self.detail.show(
            f"It came up {counted(value.count, 'time')}, and matches no entity.\n\n"
            f"> {value.example}\n\n"
            f"`{link}` makes it another name of an entity.\n"
            f"`{create}` creates an entity for it.\n`{ignore}` ignores it from now on."
        )

    def allows(self, action: str) -> bool | None:
        if action == "open_entity":
            return isinstance(self.items.current, Entity) or None
        return action not in _FOR_UNKNOWN or isinstance(self.items.current, Unknown) or None

    def action_open_entity(self) -> None:
        if isinstance(entity := self.items.current, Entity):
            self.app.push_screen(ProfileScreen(self.store, entity))

    @job(holds_keys=True)
    async def action_link_name(self) -> None:
        if not self._entities:
            self.say("There is no entity to link it to yet.", "$warning")
        elif unknown := self.items.current:

            def link(path: str | None) -> None:
                if path:
                    self.write(
                        partial(link_name, self.store, unknown.name, path),
                        partial(self._remove_from_list, unknown),
                    )

            paths = [entity.path for entity in self._entities]
            entries = await run(lambda: [*filter(None, map(self.store.catalog.entry, paths))])
            title = f"“{plain(unknown.name)}” is another name of"
            self.app.push_screen(EntityPicker(title, self._entities, entries), link)

    def action_create_entity(self) -> None:
        if unknown := self.items.current:

            def create(key: str | None) -> None:
                if key:
                    self.write(
                        partial(create_entity, self.store, unknown.name, _KIND_KEYS[key]),
                        partial(self._remove_from_list, unknown),
                    )

            title = f"What is “{plain(unknown.name)}”?"
            self.app.push_screen(Choose(title, list(_KIND_KEYS.items())), create)

    def action_ignore_name(self) -> None:
        if unknown := self.items.current:

            def ignore() -> Undo:
                ignore_name(self.store, unknown.name)
                return partial(heed_name, self.store, unknown.name)

            self.decide(f"ignore {unknown.name}", ignore, partial(self._remove_from_list, unknown))

    @job("Looking for names", replaces=True)
    async def reload(self) -> None:
        """The entities come at once. Unknown names take reading every entry and many prompts."""
        self._entities = await run(entities, self.store)
        if not self.items.rows:
            self._list(Content("Looking for names…"))
        self._unknown = await run(unknown_names, self.store)
        self._list(_EMPTY)

    def _remove_from_list(self, answered: Entity | Unknown) -> None:
        """At once, or the next key would answer for it again while the names are recounted."""
        self._unknown = [each for each in self._unknown if each != answered]
        self._list(_EMPTY)

    def _list(self, if_none: Content) -> None:
        items: list[Item[Entity | Unknown]] = [
            Item(each, each.name, each.kind, ", ".join(each.aliases)) for each in self._entities
        ]
        if self._unknown:
            items.append(Item(Unknown("", 0, ""), "names that match nothing", heading=True))
        items += [Item(each, each.name, f"{each.count:,}×", each.example) for each in self._unknown]
        self.show(items, if_none)


def _profile_text(description: str, found: Profile) -> str:
    seen = f"Last came up {long_age(found.last_seen)}." if found.last_seen else "Never came up."
    memories = [f"- {each.name} ({short_age(each.modified)})" for each in found.memories]
    sessions = [f"- {each.title} ({short_age(each.ended)})" for each in found.sessions]
    lines = [description, seen]
    if memories:
        lines += ["", f"## {counted(len(memories), 'memory', 'memories')}", *memories]
    if sessions:
        lines += ["", f"## {counted(len(sessions), 'session')}", *sessions]
    return "\n".join(lines)
