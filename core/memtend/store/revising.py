"""Changing part of a file, for a writer who may not have seen its latest version."""

from typing import NamedTuple

from memtend.base.characters import newline_of, one_line
from memtend.base.errors import ConflictError, MemtendError
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.store import listing
from memtend.store.draft import Draft
from memtend.store.references import find_entry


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
    draft.write(path, text)
    description = one_line(after.get("description"))
    if description and (revision.description or description != one_line(before.get("description"))):
        listing.set_hook(draft, path, description)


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
