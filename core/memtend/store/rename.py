"""Giving an entry another name or type, with everything that points to it."""

import posixpath
import re
from collections.abc import Collection

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.folder.entry import TYPES, Entry
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.index_edit import move_to_type_section
from memtend.folder.index_style import type_of_section
from memtend.folder.layout import extension_of, free_path, is_archived, kind_of, stem_of
from memtend.folder.links import rebase, retarget
from memtend.folder.new_entry import file_name
from memtend.folder.scan import link_in
from memtend.search.catalog import Catalog
from memtend.store.draft import Draft
from memtend.store.storage import Storage

_TYPE_PREFIX = rf"(?i)^({'|'.join(TYPES)})[_-]"


def rename(draft: Draft, reference: str, new_name: str) -> str:
    """`new_name` is a file name, or a path from the top of the folder. Returns the new path."""
    entry = draft.live_entry(reference, "rename")
    path = _destination(entry.path, new_name.strip())
    if path == entry.path:
        return path
    if draft.is_taken(path, leaving=entry.path):
        raise MemtendError(f"There is already a {path}. Choose another name.")
    name = _name_to_match(draft, entry, path)
    move(draft, entry.path, path, name)
    if name:
        draft.amend(path, set_field(draft.text(path), "name", name))
    draft.describe("rename", [entry.path], f"to {path}")
    return path


def move(draft: Draft, old: str, new: str, new_name: str = "") -> None:
    draft.move(old, new)
    draft.amend(new, rebase(draft.text(new), old, new, draft.resolver()))
    relink(draft, old, new, new_name)


def relink(draft: Draft, old: str, new: str, new_name: str = "") -> None:
    """Point every link to `old` at `new`, and wikilinks at `new_name` if the name changes too."""
    resolver = draft.resolver([old])
    for source in dict.fromkeys([*draft.catalog.backlinks(old), *draft.indexes(), new]):
        is_link = link_in(draft.history.heads.get(source).problem)
        if not is_link and (text := draft.read(source)) is not None:
            text = retarget(text, source, resolver, old, new, new_name or None)
            draft.amend(source, text, incidental=True)


def type_prefix(stem: str) -> str:
    """The standard type that a file name starts with, if any."""
    return match[1] if (match := re.match(_TYPE_PREFIX, stem)) else ""


def retype(draft: Draft, references: Collection[str], type: str, *, follow: bool) -> dict[str, str]:
    """Returns the new path of each entry that `follow` was applied to, by its old one."""
    if not (type := one_line(type)):
        raise MemtendError("Give a type: user, feedback, project, reference, or one of your own.")
    entries = list(dict.fromkeys(draft.entry(reference, "retype") for reference in references))
    paths = {}
    for entry in entries:
        if entry.type != type:
            draft.amend(entry.path, set_field(draft.text(entry.path), "type", type))
        if follow:
            paths[entry.path] = _follow(draft, entry.path, type)
    draft.describe("retype", [entry.path for entry in entries], f"to {type}")
    return paths


def names_of_old_type(store: Storage, path: str, new_type: str) -> list[str]:
    """The places that still name the old type, which `follow` would change."""
    stale = {
        "file name": path_for_type(path, new_type) != path,
        "index section": _is_in_other_section(store.catalog, path, new_type),
    }
    return [place for place, is_stale in stale.items() if is_stale]


def _destination(old: str, new_name: str) -> str:
    parts = new_name.replace("\\", "/").split("/")
    if any(not part or part.startswith(".") for part in parts):
        raise MemtendError(
            f"{new_name!r} cannot be the name: no part of it may be empty or start with a dot."
        )
    stem, extension = re.sub(r"(?i)\.mdc?$", "", parts.pop()), extension_of(old)
    folder = "/".join(map(_safe, parts)) or posixpath.dirname(old)
    if kind_of(posixpath.join(folder, stem + extension)) != "entry":
        raise MemtendError(f"{stem}.md has a special meaning here. Choose another name.")
    return posixpath.join(folder, _safe(stem) + extension)


def _safe(part: str) -> str:
    """As typed where that suits every platform, else made into a slug."""
    return part if file_name(part) == part.lower() else file_name(part)


def _name_to_match(draft: Draft, entry: Entry, path: str) -> str:
    """A `name` that only repeated the file name goes on repeating it. A title stays."""
    name = read_header(draft.text(entry.path)).get("name")
    old, new = stem_of(entry.path), stem_of(path)
    for stem, new_stem in ((old, new), (_unprefixed(old), _unprefixed(new))):
        if name == stem:
            return new_stem
        if name == stem.replace("_", "-"):
            return new_stem.replace("_", "-")
    return ""


def _unprefixed(stem: str) -> str:
    return re.sub(_TYPE_PREFIX, "", stem)


def _follow(draft: Draft, path: str, type: str) -> str:
    if _is_in_other_section(draft.catalog, path, type):
        index = draft.catalog.indexes_naming(path)[0]
        text = move_to_type_section(draft.text(index), index, draft.resolver(), path, type)
        draft.write(index, text, incidental=True)
    if (wanted := path_for_type(path, type)) != path:
        wanted = free_path(wanted, draft.is_taken)
        move(draft, path, wanted)
    return wanted


def path_for_type(path: str, type: str) -> str:
    folder, name = posixpath.split(path)
    prefix = type_prefix(name)
    if prefix.lower() in ("", type.lower()) or is_archived(path) or not type.isalnum():
        return path
    return posixpath.join(folder, type.lower() + name.removeprefix(prefix))


def _is_in_other_section(catalog: Catalog, path: str, type: str) -> bool:
    line = catalog.index_line(path)
    return line is not None and type_of_section(line.section) not in ("", type.lower())
