"""What travels from one store to another: the folder's files, and perhaps their past."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.folder.layout import AUDIT, is_memory_file, main_index, name_problem
from memtend.folder.scan import read_file
from memtend.history.audits import Audits
from memtend.history.records import Change
from memtend.history.usage import Use
from memtend.store.store import Store

MAX_FILES = 200_000

_REPORT_FOLDERS = (AUDIT, "synthesis")
# A repository's settings and hooks can run programs. The others are litter.
_LEFT_BEHIND = r"(?i)\.git|\.memtend-\d+\.tmp|\._.*|\.DS_Store"


class Text(NamedTuple):
    text: str
    modified_ns: int


class Tree(NamedTuple):
    """`texts` are the memory files. `left_out` has the reason for each file that cannot travel."""

    texts: dict[str, Text]
    others: dict[str, Path]
    folders: list[str]
    left_out: dict[str, str]


class BundledHistory(NamedTuple):
    """`logs` has the changes to each file, oldest first, by its last path.

    `version` gives the text for a change's `before` or `after`. `reports` are the audit records
    and syntheses, and `audited` says which session each automatic record is about.
    """

    logs: Mapping[str, Sequence[Change]]
    version: Callable[[int], bytes]
    uses: Sequence[Use]
    reports: Mapping[str, Path]
    audited: Sequence[tuple[str, str, str]]


class Bundle(NamedTuple):
    tree: Tree
    created: Mapping[str, float]
    past: BundledHistory | None = None
    transcripts: Sequence[Path] = ()


def bundle_of(store: Store, *, with_past: bool) -> Bundle:
    store.catch_up()
    created = {head.path: head.created for head in store.history.heads.since(0)}
    return Bundle(read_tree(store.root), created, _past_of(store) if with_past else None)


def memory_in(folder: Path) -> Path:
    """The folder, or its `memory` subfolder if it is a client's project folder or an export."""
    is_outer = (folder / "memory").is_dir() and not main_index(os.listdir(folder))
    return folder / "memory" if is_outer else folder


def require_memory(tree: Tree, name: str) -> None:
    """Refuse a folder that is no memory, before attachments are copied: undo leaves those."""
    if not main_index(tree.texts) and len(tree.texts) < max(len(tree.others), 1):
        raise MemtendError(
            f"{name} does not look like a memory: it has no index, and few or no Markdown files."
        )


def read_tree(root: Path) -> Tree:
    tree = Tree({}, {}, [], {})
    for count, (path, item) in enumerate(_walk(root, "")):
        if count == MAX_FILES:
            raise MemtendError(f"{root} holds over {MAX_FILES:,} files. Is it the right folder?")
        is_memory = is_memory_file(path) and not name_problem(path)
        reading = read_file(root, path) if is_memory else None
        if item.is_dir(follow_symlinks=False):
            tree.folders.append(path)
        elif reading and reading.data is not None:
            tree.texts[path] = Text(decode(reading.data), reading.modified_ns)
        elif not item.is_file(follow_symlinks=False):
            tree.left_out[path] = "It is a link, or not an ordinary file."
        elif not os.access(item, os.R_OK):
            tree.left_out[path] = "It cannot be read."
        elif "\\" in path:
            tree.left_out[path] = "Its name has a backslash, which not every system allows."
        else:
            tree.others[path] = Path(item)
    return tree


def reports_in(home: Path) -> dict[str, Path]:
    files = (file for name in _REPORT_FOLDERS for file in sorted((home / name).rglob("*.md")))
    return {file.relative_to(home).as_posix(): file for file in files if file.is_file()}


def _past_of(store: Store) -> BundledHistory:
    history = store.history
    # The past of a file that became a link has the text that is now behind the link.
    paths = (path for path in history.heads.paths() if not os.path.islink(store.root / path))
    logs = {path: log[::-1] for path in paths if (log := history.of_entry(path))}
    audited = Audits(history.database).records()
    return BundledHistory(
        logs, history.blobs.get, history.usage.all(), reports_in(store.home), audited
    )


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    with os.scandir(folder) as listing:
        items = sorted(listing, key=lambda item: item.name)
    for item in items:
        if not re.fullmatch(_LEFT_BEHIND, item.name):
            yield prefix + item.name, item
            if item.is_dir(follow_symlinks=False):
                yield from _walk(Path(item), f"{prefix}{item.name}/")
