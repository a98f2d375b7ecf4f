"""Comparing the folder with history, which every command and hook does first.

Every file is always looked at. In a large folder, matching each with its head costs half as
much again, so a look that finds no change leaves a fingerprint for the next to compare instead.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.base.filenames import may_be_misspelled
from memtend.folder.scan import UNSURE, fingerprint, stamp_of, survey
from memtend.history.history import History

# With fewer files than this, a fingerprint saves less than it takes to keep.
LARGE = 500

# Paths that may differ from history, each with whether a file there surely has that very spelling.
Suspects = dict[str, bool]


def find_suspects(root: Path, history: History, paths: Collection[str] | None = None) -> Suspects:
    """The files that may have changed, among `paths` or in the whole folder."""
    if paths is None:
        return _in_whole_folder(root, history)
    stamps = {path: stamp_of(root / path) for path in paths}
    unsure = {path for path in paths if may_be_misspelled(root / path)}
    return {
        path: path not in unsure
        for path, stamp in stamps.items()
        if path in unsure or stamp == UNSURE or stamp != history.heads.get(path).stamp
    }


def _in_whole_folder(root: Path, history: History) -> Suspects:
    note = history.database.path.with_name("last-look.json")
    mark, last = history.mark, _read(note)
    # Not on the first look after a change, so that a run of writes never pays for one.
    seen = fingerprint(root, last["folders"]) if last.get("mark") == mark else None
    if seen is not None and seen == last.get("fingerprint"):
        return {}
    stamps, folders = survey(root)
    known = history.heads.stamps()
    if stamps != known or UNSURE in stamps.values():
        changed = (
            path for path, stamp in stamps.items() if stamp == UNSURE or stamp != known.get(path)
        )
        return dict.fromkeys(changed, True) | dict.fromkeys(known.keys() - stamps.keys(), False)
    if len(stamps) >= LARGE:
        proven = seen if folders == last.get("folders") else None
        with suppress(OSError):
            note.write_text(json.dumps({"mark": mark, "folders": folders, "fingerprint": proven}))
    return {}


def _read(note: Path) -> dict[str, Any]:
    """The note of the last look. It has no lock: a lost or torn one costs one slower look."""
    with suppress(OSError, ValueError):
        match json.loads(note.read_bytes()):
            case {"folders": list(folders)} as last if all(isinstance(f, str) for f in folders):
                return dict(last)
    return {}
