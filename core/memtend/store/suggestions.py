"""Help with references to entries: accept paths as a shell spells them, and suggest near ones."""

import os
import posixpath
from pathlib import Path

from memtend.base.characters import printable
from memtend.store.references import find_deletion, find_instruction_file
from memtend.store.registry import resolved
from memtend.store.store import Store

_NEAR_MATCHES = 3


def within(root: Path, reference: str) -> str:
    """A path that is absolute, or starts at the working directory, as a path in the folder.

    Any other reference is returned as it is, and so is a path to a file outside the folder.
    """
    if printable(reference) != reference or not os.path.dirname(reference):
        return reference
    is_anchored = os.path.isabs(reference) or reference.startswith(".")
    if not is_anchored and os.path.lexists(root / reference):
        return reference
    # The file itself may be a link out of the folder, and is still the entry.
    file = resolved(os.path.dirname(reference)) / os.path.basename(reference)
    if file.is_relative_to(root) and (is_anchored or os.path.lexists(file)):
        return file.relative_to(root).as_posix()
    if reference.startswith("./") and not os.path.lexists(file):
        return posixpath.normpath(reference)
    return reference


def explain_miss(store: Store, reference: str, way_out: str, outside: tuple[str, ...] = ()) -> str:
    """Why `reference` leads to no entry. Paths that start with one of `outside` are not offered."""
    if find_instruction_file(store.history, reference):
        return f"{reference} is an instruction file, and this is only done to entries."
    if os.path.isabs(reference) and not Path(reference).is_relative_to(store.root):
        return f"No entry is called '{reference}', nor any Markdown file that a client loads here."
    if deletion := find_deletion(store.history, reference):
        return f"{deletion.path} was deleted. `memtend restore` brings it back."
    words = reference.removesuffix(".md")
    hits = store.find(words, _NEAR_MATCHES) or store.search(words, _NEAR_MATCHES)
    near = [hit.path for hit in hits if not hit.path.startswith(outside)]
    guess = f" Near matches: {', '.join(near)}." if near else ""
    return f"No entry is called '{reference}'.{guess} {way_out}"
