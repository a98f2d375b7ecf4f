"""Adding entries and changing what they say."""

from collections.abc import Mapping
from typing import NamedTuple

from memtend.base.characters import newline_of, one_line
from memtend.base.errors import ConflictError, MemtendError, MergeConflictError
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.header_values import Writable
from memtend.folder.layout import free_path, kind_of
from memtend.folder.new_entry import Style, new_entry, style_of
from memtend.store import index_lines
from memtend.store.draft import Draft
from memtend.store.references import find_entry
from memtend.text.diff import Merged, merge, merge_lists

_STYLE_SAMPLES = 30


def add(
    draft: Draft,
    *,
    type: str,
    name: str,
    description: str,
    body: str,
    metadata: Mapping[str, Writable],
    subfolder: str = "",
    hook: str = "",
) -> str:
    """Returns the new entry's path. Without `subfolder`, it goes where its type usually does.

    Its index line says `hook`, or else the description.
    """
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
        owner=draft.owner,
    )
    path = free_path(path, draft.is_taken)
    draft.write(path, text)
    # An index that named only this entry would hide the others from a client that lists them.
    if index_lines.index_for(draft, path) or not entries or hook.strip():
        index_lines.list_entries(draft, [Entry(path, name, one_line(hook) or description, type)])
    return path


def save(draft: Draft, path: str, text: str, base: str | None) -> None:
    draft.admit(path)
    current = draft.read(path)
    if current is not None and base not in (None, current):
        merged = merge_versions(path, base or "", text, current)
        if merged.conflicted:
            raise MergeConflictError(path, current, merged.text)
        text = merged.text
    draft.write(path, text)
    if current is None:
        index_lines.relist(
            draft, {gone: path for gone in draft.history.deleted() if gone.path == path}
        )


def merge_versions(path: str, base: str, ours: str, theirs: str) -> Merged:
    return (merge_lists if kind_of(path) == "index" else merge)(base, ours, theirs)


def describe(draft: Draft, reference: str, description: str, *, index: bool) -> None:
    path = draft.entry(reference, "describe").path
    description = one_line(description)
    text = set_field(draft.text(path), "description", description)
    draft.require_known_fields(path, text)
    draft.write(path, text)
    if index:
        index_lines.set_hook(draft, path, description)


def set_index_hook(draft: Draft, reference: str, hook: str) -> None:
    entry = draft.live_entry(reference, "index")
    if not entry.indexed:
        raise MemtendError(f"{entry.path} has no line in the index.")
    index_lines.set_hook(draft, entry.path, one_line(hook))
    draft.describe("update the index line of", [entry.path])


class Revision(NamedTuple):
    """`old` must occur exactly once, and gives way to `new`. Empty parts change nothing."""

    old: str = ""
    new: str = ""
    addition: str = ""
    description: str = ""


def revise(draft: Draft, reference: str, revision: Revision) -> None:
    """However the description comes to change, the index line follows it."""
    entry = find_entry(draft.catalog, reference)
    path = entry.path
    if entry.archived:
        raise MemtendError(f"{path} is in the archive. `memtend restore` brings it back.")
    if entry.kind == "journal":
        raise MemtendError(f"{path} is append-only: add a note to the journal instead.")
    if revision.description and entry.kind != "entry":
        raise MemtendError(f"{path} is not an entry, so it has no description.")

    original = draft.text(path)
    text = _revised(path, original, revision)
    before, after = read_header(original), read_header(text)
    if before.body.strip() and not after.body.strip():
        raise MemtendError(f"That would leave {path} empty. Archive or prune it instead.")
    if before.blocks and not before.problem and (after.problem or not after.blocks):
        raise MemtendError(f"That would break the header of {path}. Leave its --- lines alone.")
    draft.require_known_fields(path, text)
    draft.write(path, text)
    description = one_line(after.get("description"))
    if description and (revision.description or description != one_line(before.get("description"))):
        index_lines.set_hook(draft, path, description)


def _style(draft: Draft, entries: list[Entry]) -> Style:
    """The folder's style, judged from its newest entries, since a folder's habits change."""
    readable = (entry for entry in entries if not (entry.problem or entry.target))
    newest = sorted(readable, key=lambda entry: -entry.modified)[:_STYLE_SAMPLES]
    paths = [entry.path for entry in newest] + draft.indexes()
    return style_of({path: draft.read(path) or "" for path in paths})


def _revised(path: str, text: str, revision: Revision) -> str:
    newline = newline_of(text)
    old, new, addition = (
        part.replace("\r\n", "\n").replace("\n", newline)
        for part in (revision.old, revision.new, revision.addition.strip("\r\n"))
    )
    if old:
        text = _replaced(path, text, old, new)
    if addition.strip():
        text = text.rstrip("\r\n") + newline * 2 + addition + newline
    if description := one_line(revision.description):
        text = set_field(text, "description", description)
    return text


def _replaced(path: str, text: str, old: str, new: str) -> str:
    count = text.count(old)
    if count == 0:
        raise ConflictError(
            f"The old text is not in {path}, which may have changed. "
            "Read it again and copy the passage exactly."
        )
    if count > 1:
        raise MemtendError(f"The old text occurs {count} times in {path}. Give more of it.")
    return text.replace(old, new)
