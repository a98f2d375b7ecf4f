"""The immutable state that the panes and bars draw. What reads it from a store runs in a job."""

import heapq
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.auto_notes import AutoNote, pending_notes
from memtend.agent.tiers import ALWAYS, tier_of
from memtend.base.clock import long_age
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.layout import GLOBAL_MARK, is_instruction_file
from memtend.folder.links import Resolver
from memtend.history.feed import Item, recent_recalls, recent_turns
from memtend.history.history import mass_deletion, still_gone
from memtend.history.news import Notice
from memtend.history.patches import Patch, patches_of
from memtend.history.records import Change
from memtend.history.turns import Prompt
from memtend.history.usage import Recall, Tally
from memtend.inbox.proposals import Candidates
from memtend.search.catalog import edits_between
from memtend.store.instruction_files import as_entry
from memtend.store.registry import require_writable
from memtend.store.standing import Standings
from memtend.store.store import Store
from memtend.store.symlinks import text_at
from memtend.sweep.schedule import is_due
from memtend_tui.remarks import Remark, Remarks, read_remarks
from memtend_tui.roles import Roles

if TYPE_CHECKING:
    from memtend.machine.places import Place

_SCREENFUL = 100
_PLACEMENTS = {"cut": "past the cut-off", "unindexed": "not in the index"}
# Older unseen changes are counted, and join the list as newer ones are dealt with.
_LISTED_UNSEEN = 1_000
_READ_AHEAD = 4


class Folder(NamedTuple):
    """`read_only` is the reason why nothing may be written to it, if there is one."""

    root: Path
    name: str
    read_only: str = ""


class Overview(NamedTuple):
    """`budget` is the share of the agent's limit that the index takes, if there is an index."""

    entry_count: int = 0
    not_loaded: int = 0
    budget: float | None = None
    inbox: int = 0
    sweep_due: bool = False
    is_gone: bool = False
    latest_change: int = 0
    unseen: frozenset[str] = frozenset()
    unseen_in_roles: int = 0
    doubted: frozenset[str] = frozenset()
    locked: frozenset[str] = frozenset()


class FileLoad(NamedTuple):
    """How an instruction file loads. `when` is empty for every start; `ways` are by client."""

    name: str
    tokens: int
    when: str
    ways: tuple[str, ...]
    notes: tuple[str, ...]


class InstructionLoads(NamedTuple):
    """`files` are by path, in order. `tokens` are theirs at the start of every session."""

    files: Mapping[str, FileLoad] = {}
    is_known: bool = False
    tokens: int = 0
    session_tokens: int = 0


@dataclass(frozen=True, eq=False)
class Contents:
    """Every file, the entries in the order of the index. `mark` is the catalog's."""

    mark: str = ""
    entries: Sequence[Entry] = ()
    archived: Sequence[Entry] = ()
    documents: Sequence[Entry] = ()
    by_path: dict[str, Entry] = field(default_factory=dict)
    resolver: Resolver = field(default_factory=lambda: Resolver(()))
    instructions: Sequence[Entry] = ()
    # Whether an entry is expected to have a line in an index.
    is_listed: bool = False


class Page(NamedTuple):
    """One file. `hook` is what its index line says of it, if it has one."""

    path: str | None = None
    entry: Entry | None = None
    text: str = ""
    links: tuple[str, ...] = ()
    backlinks: tuple[str, ...] = ()
    use: Tally = Tally()
    hook: str | None = None
    badges: tuple[str, ...] = ()


class Handoff(NamedTuple):
    page: Page = Page()
    notes: tuple[AutoNote, ...] = ()


class Event(NamedTuple):
    """A turn's `items`, a prompt's `recalls`, or the `notice` of a lock or a doubt.

    With a `place`, it is in that role's store. `remarks` go by the id of a change or of the notice.
    """

    items: tuple[Item, ...] = ()
    prompt: Prompt | None = None
    recalls: tuple[Recall, ...] = ()
    place: "Place | None" = None
    role: str = ""
    notice: Notice | None = None
    remarks: Mapping[int, Remark] = {}

    @property
    def first(self) -> Change | Recall | Notice:
        return self.items[0].changes[-1] if self.items else self.notice or self.recalls[0]

    @property
    def root(self) -> Path | None:
        return self.place.root if self.place else None

    def diff_key(self, item: Item) -> "DiffKey":
        return self.root, item.key


DiffKey = tuple[Path | None, tuple[int, ...]]


class Live(NamedTuple):
    """`events` are newest first. `diffs` are those of the few items that are likely to be in sight.

    `unlisted` counts the unseen changes that are too old to list, and `unlisted_missed` those of
    them from before the panes `opened`. `deleted` is a mass deletion that still stands, and
    `breached` has the locked entries that are not as they were locked.
    """

    events: tuple[Event, ...] = ()
    diffs: Mapping[DiffKey, tuple[Patch, ...]] = {}
    opened: float = 0
    unlisted: int = 0
    unlisted_missed: int = 0
    deleted: tuple[Change, ...] = ()
    breached: tuple[str, ...] = ()


class Findings(NamedTuple):
    """`reasons` has the severity and message of each file's findings, the worst first."""

    cards: int = 0
    reasons: Mapping[str, Sequence[tuple[str, str]]] = {}


class Snapshot(NamedTuple):
    """The parts are replaced one at a time, the quickest to read first."""

    folder: Folder
    overview: Overview = Overview()
    live: Live = Live()
    handoff: Handoff = Handoff()
    contents: Contents = Contents()
    findings: Findings = Findings()
    loading: InstructionLoads = InstructionLoads()


def read_folder(store: Store, label: str) -> Folder:
    name = store.root.name
    with suppress(MemtendError):
        name = label or _name_of(store)
    try:
        require_writable(store.root)
    except MemtendError as error:
        return Folder(store.root, name, str(error))
    return Folder(store.root, name)


def read_overview(store: Store, roles: Roles) -> Overview:
    catalog, history = store.catalog, store.history
    index = catalog.index_state(with_cut=False)
    return Overview(
        entry_count=catalog.count(),
        not_loaded=catalog.count_cut(),
        budget=index.fraction if index.path else None,
        inbox=Candidates(history.database).count_open() + _open_edits(store),
        sweep_due=is_due(store),
        is_gone=not store.root.is_dir(),
        latest_change=history.latest,
        unseen=frozenset(history.unseen_paths()),
        unseen_in_roles=sum(len(role.store.history.unseen_paths()) for role in roles.apart),
        doubted=frozenset(history.decisions.doubted()),
        locked=frozenset(history.locks.all()),
    )


def read_contents(store: Store, known: Contents | None, loading: InstructionLoads) -> Contents:
    """With nothing `known` yet, only enough for the first frame."""
    contents, instructions = _read_catalog(store, known), _instructions(store, loading)
    if contents is known and instructions == known.instructions:
        return known
    by_path = dict(contents.by_path)
    for entry in known.instructions if known else ():
        by_path.pop(entry.path, None)
    by_path |= {entry.path: entry for entry in instructions}
    return replace(contents, by_path=by_path, instructions=instructions)


def _instructions(store: Store, loading: InstructionLoads) -> tuple[Entry, ...]:
    """Those that load here, in order, and then any other whose change is still to be reviewed."""
    history = store.history
    found = {head.path: as_entry(store, head.path) for head in history.instruction_files.present()}
    loaded = [
        found.pop(path)._replace(name=loads.name, description=loads.when)
        for path, loads in loading.files.items()
        if path in found
    ]
    shown = history.unseen_paths() if found and loading.is_known else found
    return *loaded, *(entry for path, entry in found.items() if path in shown)


def _read_catalog(store: Store, known: Contents | None) -> Contents:
    catalog = store.catalog
    if known is None:
        mark, entries, archived = "", catalog.first_entries(_SCREENFUL), list[Entry]()
    elif (mark := catalog.mark) == known.mark:
        return known
    else:
        entries, archived = catalog.entries(), catalog.entries(archived=True)
    documents = catalog.documents()
    files = (*entries, *archived, *documents)
    known = known or Contents()
    edits = edits_between((*known.entries, *known.archived, *known.documents), files)
    if edits is not None and all(old.name == new.name for old, new in edits):
        by_path, resolver = known.by_path | {new.path: new for _, new in edits}, known.resolver
    else:
        by_path = {each.path: each for each in files}
        resolver = Resolver((each.path, each.name) for each in (*entries, *documents))
    lists = tuple(entries), tuple(archived), tuple(documents)
    return Contents(mark, *lists, by_path, resolver, is_listed=store.catalog.has_list_of_files())


def _open_edits(store: Store) -> int:
    undecided = "decision = ''"
    if not store.history.verifications.proposals(undecided):
        return 0
    # The first frame of most stores can do without it.
    from memtend.inbox.edits import proposals

    return sum(each.state == "open" for each in proposals(store.history, undecided))


def read_page(store: Store, path: str | None) -> Page:
    catalog = store.catalog
    if path and is_instruction_file(path) and store.history.heads.get(path).present:
        return Page(path, as_entry(store, path), text_at(store.history, path))
    if not (path and (entry := catalog.entry(path))):
        return Page(path)
    return Page(
        path,
        entry,
        text_at(store.history, path),
        tuple(catalog.links(path)),
        tuple(catalog.backlinks(path)),
        store.history.usage.tally(path),
        catalog.hook_of(path),
        tuple(filter(None, _badges(store, entry))) if entry.kind == "entry" else (),
    )


def _badges(store: Store, entry: Entry) -> Iterator[str]:
    """A few words each, to stand after the entry's type. Empty ones are left out."""
    yield entry.status.lower()
    yield "pinned" * (entry.tier == ALWAYS)
    yield "locked" * (entry.path in store.history.locks.all())
    if guard := store.history.guards.get(entry.path):
        yield f"guard: {guard.mode}"
    if tier_of(entry) == ALWAYS and Standings(store).is_unreviewed(entry.path):
        yield "not loaded whole until you keep it"
    yield "doubted" * (entry.path in store.history.decisions.doubted())
    confirmed = store.history.decisions.confirmed().get(entry.path)
    yield f"confirmed {long_age(confirmed)}" if confirmed else ""
    if entry.archived:
        yield "archived"
    elif entry.placement in _PLACEMENTS and store.catalog.has_list_of_files():
        yield _PLACEMENTS[entry.placement]


def read_handoff(store: Store) -> Handoff:
    path = next((each.path for each in store.catalog.documents() if each.kind == "handoff"), None)
    return Handoff(read_page(store, path), tuple(pending_notes(store)))


def read_live(store: Store, roles: Roles, known: Live, in_sight: Collection[DiffKey]) -> Live:
    """New events come in at the top, so the first few get their diffs before they are in sight."""
    history = store.history
    unseen = history.unseen(_LISTED_UNSEEN)
    remarks = read_remarks(store)
    events = tuple(_events(store, roles, unseen, remarks))
    unlisted, missed = (
        history.count_unseen(unseen[0].id, before) if unseen else 0
        for before in (math.inf, known.opened)
    )
    deleted = still_gone(history, mass_deletion(history.unseen_around_deletions()))
    live = Live(
        events, known.diffs, known.opened, unlisted, missed, tuple(deleted), remarks.breached
    )
    return with_diffs(live, roles, in_sight)


def with_diffs(live: Live, roles: Roles, in_sight: Collection[DiffKey]) -> Live:
    diffs = {}
    items = ((event, item) for event in live.events for item in event.items)
    for place, (event, item) in enumerate(items):
        if (key := event.diff_key(item)) in in_sight or place < _READ_AHEAD:
            history = roles.store_at(event.place).history
            diffs[key] = live.diffs.get(key) or patches_of(history, item)
    return live._replace(diffs=diffs)


def _events(store: Store, roles: Roles, unseen: list[Change], remarks: Remarks) -> Iterator[Event]:
    kinds: list[Iterable[Event]] = [
        [Event(*turn, remarks=remarks.on_changes) for turn in recent_turns(store.history, unseen)],
        [Event(notice=notice, remarks=remarks.on_notices) for notice in remarks.notices],
        [Event(recalls=recalls) for recalls in recent_recalls(store.history)],
    ]
    for role in roles.all:
        history, place = role.store.history, role.place
        kinds.append([Event((), None, each, place, place.role) for each in recent_recalls(history)])
        if not role.prefix:
            turns = recent_turns(history, history.unseen(_LISTED_UNSEEN))
            said = read_remarks(role.store).on_changes
            kinds.append([Event(*turn, (), place, place.role, None, said) for turn in turns])
    for event in heapq.merge(*kinds, key=lambda event: event.first.time, reverse=True):
        paths = [item.changes[0].path for item in event.items] or [event.first.path]
        inside = "" if event.place else roles.name_for(paths[0])
        is_all_inside = inside and all(roles.name_for(path) == inside for path in paths)
        yield event._replace(role=inside) if is_all_inside else event


def _name_of(store: Store) -> str:
    if os.path.exists(store.root / GLOBAL_MARK):
        return "global"
    # Not `store.project`, which would settle on the working directory just for a title.
    known = store.registry.find(store.root)
    names = (
        (known.project.name, store.root.name) if known and known.project else store.root.parts[-2:]
    )
    return " › ".join(name for name in dict.fromkeys(names) if name != "memory")
