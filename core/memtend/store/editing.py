"""Adding entries and changing what they say."""

from collections.abc import Mapping

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError, MergeConflictError
from memtend.folder.entry import Entry
from memtend.folder.header_edit import set_field
from memtend.folder.header_values import Scalar
from memtend.folder.layout import free_path, kind_of
from memtend.folder.new_entry import Style, new_entry, style_of
from memtend.store import listing
from memtend.store.draft import Draft
from memtend.text.diff import Merged, merge, merge_lists

_STYLE_SAMPLES = 30


def add(
    draft: Draft,
    *,
    type: str,
    name: str,
    description: str,
    body: str,
    metadata: Mapping[str, Scalar],
    subfolder: str = "",
) -> str:
    """Returns the new entry's path. Without `subfolder`, it goes where its type usually does."""
    type, name, description = one_line(type), one_line(name), one_line(description)
    if not name:
        raise MemtendError("An entry needs a name.")
    entries = draft.catalog.entries()
    style = _style(draft, entries)
    if subfolder:
        style = style._replace(type_prefix="", subfolders={type.lower(): subfolder})
    path, text = new_entry(
        type=type,
        name=name,
        description=description,
        body=body,
        metadata=metadata,
        style=style,
    )
    path = free_path(path, draft.is_taken)
    draft.write(path, text)
    # An index that named only this entry would hide the others from a client that lists them.
    if listing.index_for(draft, path) or not entries:
        listing.list_entries(draft, [Entry(path, name, description, type)])
    return path


def save(draft: Draft, path: str, text: str, base: str | None) -> None:
    current = draft.read(path)
    if current is not None and base not in (None, current):
        merged = merge_versions(path, base or "", text, current)
        if merged.conflicted:
            raise MergeConflictError(path, current, merged.text)
        text = merged.text
    draft.write(path, text)
    if current is None:
        listing.relist(draft, {gone: path for gone in draft.history.deleted() if gone.path == path})


def merge_versions(path: str, base: str, ours: str, theirs: str) -> Merged:
    return (merge_lists if kind_of(path) == "index" else merge)(base, ours, theirs)


def describe(draft: Draft, reference: str, description: str, *, index: bool) -> None:
    path = draft.entry(reference, "describe").path
    description = one_line(description)
    draft.write(path, set_field(draft.text(path), "description", description))
    if index:
        listing.set_hook(draft, path, description)


def set_index_hook(draft: Draft, reference: str, hook: str) -> None:
    entry = draft.live_entry(reference, "index")
    if not entry.indexed:
        raise MemtendError(f"{entry.path} has no line in the index.")
    listing.set_hook(draft, entry.path, one_line(hook))
    draft.describe("update the index line of", [entry.path])


def _style(draft: Draft, entries: list[Entry]) -> Style:
    """The folder's style, judged from its newest entries, since a folder's habits change."""
    readable = (entry for entry in entries if not (entry.problem or entry.target))
    newest = sorted(readable, key=lambda entry: -entry.modified)[:_STYLE_SAMPLES]
    paths = [entry.path for entry in newest] + draft.indexes()
    return style_of({path: draft.read(path) or "" for path in paths})
