"""File names on disks that ignore letter case and Unicode form, as is usual on macOS and Windows.

It is a trait of the disk, not of the platform, so the disk is asked.
"""

import os
import unicodedata
from pathlib import Path


def any_case(name: str) -> str:
    """A key that is equal for names that differ only in letter case or Unicode form."""
    return unicodedata.normalize("NFC", name).casefold()


def may_be_misspelled(path: Path) -> bool:
    """Whether the file exists on a disk that ignores case, so its real name may differ."""
    return os.path.lexists(path.parent / path.name.swapcase()) and os.path.lexists(path)


def is_respelling(path: Path, old: Path) -> bool:
    """Whether the disk takes `path` for the file at `old`, and only the name's spelling differs."""
    is_alike = path.parent == old.parent and any_case(path.name) == any_case(old.name)
    return is_alike and os.path.lexists(path) and path.name not in os.listdir(path.parent)


def as_on_disk(path: Path) -> Path:
    """The absolute `path` as its folders list it. One that leads nowhere stays as it is."""
    if not may_be_misspelled(path):
        return path
    found = Path(path.anchor)
    for part in path.parts[1:]:
        found /= _listed_name(found, part)
    return found


def _listed_name(folder: Path, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names:
        return name
    wanted = any_case(name)
    return next((each for each in names if any_case(each) == wanted), name)
