"""Telling that a file was renamed, archived or restored, from two snapshots alone."""

from collections.abc import Callable

from memtend.folder.header import read_header
from memtend.folder.layout import kind_of, live_path
from memtend.sync.snapshots import Files

# Surest first. Renaming an entry changes the name in its header, but not its body.
_LIKENESSES: tuple[Callable[[str, str], object], ...] = (
    lambda path, text: (live_path(path), text),
    lambda path, text: text.strip(),
    lambda path, text: live_path(path),
    lambda path, text: read_header(text).body.strip(),
)


def destinations(base: Files, ours: Files, theirs: Files) -> list[dict[str, str]]:
    """For base, ours and theirs, the renames after which each file has one path in all three.

    Where both sides moved a file, the remote's choice stands: other machines may have it already.
    """
    sides = (ours, theirs)
    moves = [find_moves(base, side) for side in sides]
    renames: list[dict[str, str]] = [{}, {}, {}]
    for old in sorted(moves[0].keys() | moves[1].keys()):
        places = [moved.get(old, old) for moved in moves]
        new = places[0] if places[1] == old else places[1]
        held = zip(places, sides, strict=True)
        if all(place in side and (place == new or new not in side) for place, side in held):
            for rename, place in zip(renames, (old, *places), strict=True):
                if place != new:
                    rename[place] = new
    return renames


def find_moves(base: Files, side: Files) -> dict[str, str]:
    """Old path to new, for each entry that is gone and is like exactly one that is new."""
    gone, new = _entries_only_in(base, side), _entries_only_in(side, base)
    moves: dict[str, str] = {}
    for likeness in _LIKENESSES:
        if not (gone and new):
            break
        left, came = (_grouped(texts, likeness) for texts in (gone, new))
        for key, (old, *rivals) in left.items():
            if key and not rivals and len(came.get(key, ())) == 1:
                moves[old] = came[key][0]
                del gone[old], new[moves[old]]
    return moves


def _entries_only_in(files: Files, other: Files) -> dict[str, str]:
    return {path: files[path].text for path in files.keys() - other if kind_of(path) == "entry"}


def _grouped(
    texts: dict[str, str], likeness: Callable[[str, str], object]
) -> dict[object, list[str]]:
    groups: dict[object, list[str]] = {}
    for path, text in texts.items():
        groups.setdefault(likeness(path, text), []).append(path)
    return groups
