"""Taking another store's files into this one, overwriting nothing. It serves adopt and import."""

from typing import Literal, NamedTuple

from memtend.base.characters import counted
from memtend.folder.handoff_notes import holds_notes, merge_notes
from memtend.folder.index_edit import join, line_set
from memtend.folder.layout import ARCHIVE_INDEX, INDEX, is_archived
from memtend.folder.links import Resolver
from memtend.history.records import Operation
from memtend.store.archive import listed_as
from memtend.store.draft import Draft
from memtend.store.registry import require_writable
from memtend.store.store import Store
from memtend.sync.changes import after_the_merge
from memtend.sync.transfer.bundle import Bundle
from memtend.sync.transfer.history import (
    copy_files,
    inherit,
    inherit_reports,
    keep_ages,
    make_folders,
    plan_copies,
)
from memtend.sync.transfer.placement import Placement, is_joined

Outcome = Literal["add", "rename", "merge", "copy", "same"]


class Arrival(NamedTuple):
    """What comes of the file at `source` in the other store. `path` is where it is in this one."""

    outcome: Outcome
    source: str
    path: str


class Preview(NamedTuple):
    """`versions`, `reports` and `sessions` count what is offered. Some may be here already."""

    arrivals: list[Arrival]
    left_out: dict[str, str]
    versions: int
    reports: int
    sessions: int

    @property
    def is_empty(self) -> bool:
        has_more = self.versions or self.reports or self.sessions
        return not has_more and all(each.outcome == "same" for each in self.arrivals)


def merge_preview(store: Store, bundle: Bundle) -> Preview:
    require_writable(store.root)
    store.catch_up()
    arrivals, _ = _plan(Draft(store.root, store.history, store.catalog), bundle)
    copies = plan_copies(bundle.tree.others, store.root)
    arrivals += [
        Arrival("copy" if path in copies else "same", path, copies.get(path, path))
        for path in bundle.tree.others
    ]
    past = bundle.past
    return Preview(
        arrivals,
        bundle.tree.left_out,
        versions=sum(map(len, past.logs.values())) if past else 0,
        reports=len(past.reports) if past else 0,
        sessions=len(bundle.transcripts),
    )


def merge(store: Store, bundle: Bundle, action: str, origin: str) -> Operation:
    """The memory files arrive as one step for undo. `origin` says where from, for its summary."""

    def plan(draft: Draft) -> None:
        arrivals, placement = _plan(draft, bundle)
        if bundle.past:
            inherit(store.history, bundle.past, placement)
        ages = {
            each.path: bundle.created.get(each.source) or texts[each.source].modified_ns / 1e9
            for each in arrivals
        }
        keep_ages(store.history, ages)
        changed = sum(each.outcome != "same" for each in arrivals)
        draft.summary = f"{action} {counted(changed, 'file')} from {origin}"

    texts, others = bundle.tree.texts, bundle.tree.others
    with store.lock.transaction():
        copies = plan_copies(others, store.root)
        operation = store.perform(action, plan)
        with after_the_merge():
            copy_files(others, store.root, copies)
            make_folders(store.root, bundle.tree.folders)
            if bundle.past:
                inherit_reports(store, bundle.past)
            store.catch_up()
    return operation


def _plan(draft: Draft, bundle: Bundle) -> tuple[list[Arrival], Placement]:
    theirs = bundle.tree.texts
    reserved = [*bundle.tree.others, *(bundle.past.logs if bundle.past else ())]
    placement = Placement(draft, {path: file.text for path, file in theirs.items()}, reserved)
    outcomes: dict[str, Outcome] = dict.fromkeys(placement.held, "same")
    to_join = []
    for path in sorted(theirs.keys() - placement.held):
        place = placement.places[path]
        if is_joined(path) and draft.is_taken(place):
            to_join.append(path)
        else:
            text, modified_ns = placement.text(path), theirs[path].modified_ns
            draft.write(place, text, modified_ns=modified_ns, incidental=is_joined(path))
            outcomes[path] = "add" if place == path else "rename"
    live, archived = _resolvers(draft) if to_join else (Resolver(()), Resolver(()))
    for path in to_join:
        place = placement.places[path]
        ours = draft.text(place)
        resolver = archived if place == ARCHIVE_INDEX else live
        # Equal indexes can still be about different entries, one of which got a suffix.
        is_same = ours == theirs[path].text and holds_notes(path)
        text = ours if is_same else _joined(place, ours, placement.text(path), resolver)
        outcomes[path] = "same" if text == ours else "merge"
        modified_ns = max(draft.modified_ns(place) or 0, theirs[path].modified_ns)
        if text != ours:
            draft.write(place, text, modified_ns=modified_ns, incidental=True)
    draft.plan()  # Refuses what cannot be written, before history takes in anything.
    return [Arrival(outcomes[path], path, placement.places[path]) for path in theirs], placement


def _resolvers(draft: Draft) -> tuple[Resolver, Resolver]:
    """For the live entries and for the archived ones, each with those that are arriving."""
    arriving = draft.written()
    archived = [entry.path for entry in draft.catalog.entries(archived=True)]
    archived += filter(is_archived, arriving)
    live = draft.resolver(path for path in arriving if not is_archived(path))
    return live, Resolver((listed_as(path), "") for path in archived)


def _joined(path: str, ours: str, theirs: str, resolver: Resolver) -> str:
    """`ours`, with what only `theirs` says. The resolver knows the entries of both."""
    if holds_notes(path) and line_set(ours) and not line_set(theirs) <= line_set(ours):
        return merge_notes("", ours, theirs, _both)
    return join(ours, theirs, INDEX if path == ARCHIVE_INDEX else path, resolver)


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    known = set(ours)
    return ours + [line for line in theirs if line not in known or not line.strip()]
