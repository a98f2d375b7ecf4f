"""`memtend.json` on a remote: the format's version, and the ages that git would drop."""

import json
from collections.abc import Mapping

from memtend.base.characters import BOM
from memtend.base.errors import MemtendError, NewerFormatError
from memtend.sync.snapshots import File, Files

MANIFEST = "memtend.json"
FORMAT = 1

_LATEST_NS = 2**63 - 1
_LATEST_SECOND = _LATEST_NS // 10**9


def write_manifest(files: Files) -> str:
    ages = {
        path: {"modified_ns": file.modified_ns, "created": file.created}
        for path, file in sorted(files.items())
    }
    return json.dumps({"format": FORMAT, "ages": ages}, indent=1) + "\n"


def with_ages(texts: Mapping[str, str], manifest: str, branch: str) -> Files:
    """The texts, with the ages that the manifest gives. A file added by hand has none."""
    try:
        found = json.loads(manifest.removeprefix(BOM))
        if found["format"] > FORMAT:
            raise NewerFormatError(
                f"The remote's branch {branch} has format {found['format']}, and this memtend "
                f"knows up to {FORMAT}. Upgrade memtend to sync with it. Nothing was changed."
            )
        ages = {
            path: (_within(age["modified_ns"], _LATEST_NS), _within(age["created"], _LATEST_SECOND))
            for path, age in found["ages"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise MemtendError(
            f"The remote's branch {branch} has no readable {MANIFEST}, so it is not a store. "
            "Repair it, or choose another --name. Nothing was changed."
        ) from error
    return {path: File(text, *ages.get(path, ())) for path, text in texts.items()}


def _within(time: object, latest: int) -> int:
    return time if type(time) is int and 0 <= time <= latest else 0
