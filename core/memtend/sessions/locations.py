"""Where the clients keep their transcripts."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.paths import real_path
from memtend.machine.clients import CLIENTS

# What the clients keep among their transcripts, which can be large and is none of them.
_OTHER_FOLDERS = {"tool-results", "memory", "node_modules", ".git"}


def find_transcripts(paths: Iterable[Path | str] = ()) -> Iterator[Path]:
    """Files that may be transcripts, each once: under `paths`, or else in the usual places.

    A path that is not a folder is passed on whatever its name, even if nothing is there.
    """
    seen = set()
    for root in [Path(path).expanduser() for path in paths] or _usual_folders():
        # Resolving each file instead would take much of the time of a repeated import.
        root = real_path(root)
        for path in _walk(root) if root.is_dir() else [root]:
            if path not in seen:
                seen.add(path)
                yield path


def places_of_session(transcript: str) -> list[str]:
    """Those that exist of a session's transcript and the folder of its subagents beside it."""
    return [path for path in (transcript, os.path.splitext(transcript)[0]) if os.path.exists(path)]


def require_present(places: Iterable[Path]) -> None:
    if missing := next((place for place in places if not place.exists()), None):
        raise MemtendError(f"There is no {missing}. Give a transcript, or a folder of them.")


def _usual_folders() -> list[Path]:
    patterns = ((each.home(), glob) for each in CLIENTS.values() for glob in each.transcripts)
    return [path for home, glob in patterns for path in sorted(home.glob(glob)) if path.is_dir()]


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(set(subfolders) - _OTHER_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if _may_be_transcript(name))


def _may_be_transcript(name: str) -> bool:
    name = name.lower()
    if name.endswith(".json"):
        return not name.endswith((".meta.json", "sessions-index.json"))
    return name.endswith((".jsonl", ".jsonl.zst"))
