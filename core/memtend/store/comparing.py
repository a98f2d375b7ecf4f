"""Comparing a whole folder with history, which every command and hook does first.

Every file is always looked at. In a large folder, matching each with its head costs half as
much again, so a look that finds no change leaves a fingerprint for the next to compare instead.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.folder.scan import UNSURE, fingerprint, survey
from memtend.history.history import History

# With fewer files than this, a fingerprint saves less than it takes to keep.
LARGE = 500


def differences(root: Path, history: History) -> dict[str, bool]:
    """The paths that may differ from history, each with whether it is in the folder."""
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
    """It is written with no lock. Losing it, or finding half of it, costs one slower look."""
    with suppress(OSError, ValueError):
        match json.loads(note.read_bytes()):
            case {"folders": list(folders)} as last if all(isinstance(f, str) for f in folders):
                return dict(last)
    return {}
