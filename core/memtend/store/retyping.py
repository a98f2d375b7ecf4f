"""Changing an entry's type, and on request the other places that name the old one."""

import posixpath
from collections.abc import Collection
from typing import TYPE_CHECKING

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.folder.header_edit import set_field
from memtend.folder.index_edit import move_to_type_section
from memtend.folder.index_style import type_of_section
from memtend.folder.layout import free_path, is_archived
from memtend.search.catalog import Catalog
from memtend.store.draft import Draft
from memtend.store.renaming import move, type_prefix

if TYPE_CHECKING:
    from memtend.store.store import Store


def retype(draft: Draft, references: Collection[str], type: str, *, follow: bool) -> None:
    if not (type := one_line(type)):
        raise MemtendError("Give a type: user, feedback, project, reference, or one of your own.")
    entries = list(dict.fromkeys(draft.entry(reference, "retype") for reference in references))
    for entry in entries:
        if entry.type != type:
            draft.amend(entry.path, set_field(draft.text(entry.path), "type", type))
        if follow:
            _follow(draft, entry.path, type)
    draft.describe("retype", [entry.path for entry in entries], f"to {type}")


def names_of_old_type(store: "Store", path: str, new_type: str) -> list[str]:
    """The places that still name the old type, which `follow` would change."""
    stale = {
        "file name": _path_for(path, new_type) != path,
        "index section": _is_in_other_section(store.catalog, path, new_type),
    }
    return [place for place, is_stale in stale.items() if is_stale]


def _follow(draft: Draft, path: str, type: str) -> None:
    if _is_in_other_section(draft.catalog, path, type):
        index = draft.catalog.indexes_naming(path)[0]
        text = move_to_type_section(draft.text(index), index, draft.resolver(), path, type)
        draft.write(index, text, incidental=True)
    if (wanted := _path_for(path, type)) != path:
        move(draft, path, free_path(wanted, draft.is_taken))


def _path_for(path: str, type: str) -> str:
    folder, name = posixpath.split(path)
    prefix = type_prefix(name)
    if prefix.lower() in ("", type.lower()) or is_archived(path) or not type.isalnum():
        return path
    return posixpath.join(folder, type.lower() + name.removeprefix(prefix))


def _is_in_other_section(catalog: Catalog, path: str, type: str) -> bool:
    line = catalog.index_line(path)
    return line is not None and type_of_section(line.section) not in ("", type.lower())
