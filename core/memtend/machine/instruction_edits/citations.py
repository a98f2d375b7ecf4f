"""Entries that an instruction file names, which a rename would leave it pointing past."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memtend.base.person import require_person
from memtend.folder.layout import stem_of
from memtend.folder.link_syntax import Link, find_links
from memtend.folder.links import retarget
from memtend.history.records import Operation
from memtend.machine.instruction_edits.target import sharing, writable_files
from memtend.machine.instruction_files import name_of
from memtend.machine.instruction_history import checkout_for, follow
from memtend.store.draft import Draft
from memtend.store.rename import path_for_type, rename, retype
from memtend.store.store import Store
from memtend.text.markdown import Edit, splice
from memtend.text.sections import GENERATED, Page

# Any path will do to see whether a text would change.
_ELSEWHERE = "renamed-elsewhere.md"


def files_naming(store: Store, *references: str) -> list[str]:
    """The real paths of the instruction files that name one of the entries, and may be written."""
    if not (paths := [store.entry(reference).path for reference in references]):
        return []
    follow(store, nested=True)
    draft, start = Draft(store), checkout_for(store)
    return [
        file
        for file in writable_files(store)
        if any(_renamed_in(draft, file, start, it, _ELSEWHERE) != draft.text(file) for it in paths)
    ]


def files_naming_old_type(store: Store, paths: Sequence[str], type: str) -> list[str]:
    """Those that name an entry whose file name would follow this type."""
    return files_naming(store, *(path for path in paths if path_for_type(path, type) != path))


def names_with_sharing(store: Store, files: Sequence[str]) -> str:
    """Their names, each with whether git shares it."""
    start = checkout_for(store)
    names = ((name_of(Path(file), start), sharing(file)) for file in files)
    return ", ".join(f"{name} ({shared})" if shared else name for name, shared in names)


def rename_with(store: Store, reference: str, new_name: str, files: Sequence[str]) -> Operation:
    """Rename the entry, and what these instruction files call it, as one step for undo."""

    def moves(draft: Draft) -> dict[str, str]:
        return {draft.live_entry(reference, "rename").path: rename(draft, reference, new_name)}

    return _perform(store, "rename", moves, files)


def retype_with(store: Store, paths: Sequence[str], type: str, files: Sequence[str]) -> Operation:
    """Retype the entries. Their file names follow, also in these instruction files."""
    return _perform(store, "retype", lambda draft: retype(draft, paths, type, follow=True), files)


def _perform(
    store: Store, action: str, moves: Callable[[Draft], dict[str, str]], files: Sequence[str]
) -> Operation:
    if files:
        require_person("change an instruction file", store.actor)

    def plan(draft: Draft) -> None:
        for old, new in moves(draft).items():
            for file in files if new != old else ():
                draft.admit(file)
                draft.write(file, _renamed_in(draft, file, checkout_for(store), old, new))

    return store.perform(action, plan)


def _renamed_in(draft: Draft, file: str, start: Path, old: str, new: str) -> str:
    text, resolver = draft.text(file), draft.resolver()
    edits = list(_stem_edits(text, old, new))
    for link in find_links(text):
        written = text[link.start : link.end]
        if link.kind == "wiki":
            changed = retarget(written, "", resolver, old, new, stem_of(new))
        elif _leads_to(link, old, draft.root, (Path(file).parent, start)):
            changed = re.sub(rf"(?<![\w.-]){re.escape(old)}", lambda _: new, written)
        else:
            continue
        edits.append(Edit(link.start, link.end, changed))
    page = Page(text)
    free = (it for it in edits if not page.block_at(text.count("\n", 0, it.start), GENERATED))
    return splice(text, free)


def _stem_edits(text: str, old: str, new: str) -> Iterator[Edit]:
    """A name in backticks without `.md` may be code, unless "memory" comes just before it."""
    pattern = rf"(?i:memory)[: ]{{1,3}}`({re.escape(stem_of(old))})`"
    return (Edit(*found.span(1), stem_of(new)) for found in re.finditer(pattern, text))


def _leads_to(link: Link, path: str, root: Path, folders: Sequence[Path]) -> bool:
    """A file of the project's own with that name is meant rather than the entry."""
    if link.target != path and not link.target.endswith(f"/{path}"):
        return False
    places = (folder / posixpath.expanduser(link.target) for folder in folders)
    if found := next((place for place in places if place.exists()), None):
        return found.resolve() == (root / path).resolve()
    return link.target == path or "memory" in link.target.removesuffix(path).lower()
