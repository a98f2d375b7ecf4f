"""Starting a new memory folder."""

from pathlib import Path
from typing import Literal

from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.folder.layout import HANDOFF, INDEX, PLAIN_INDEX, main_index
from memtend.folder.owners import owner_of
from memtend.store.registry import require_writable

Layout = Literal["typed", "plain"]

# The index comes last: a folder that has one counts as finished.
_FILES: dict[Layout, dict[str, str]] = {
    "typed": {INDEX: "# Memory\n"},
    "plain": {HANDOFF: "", PLAIN_INDEX: "# Memory\n\n## Priorities\n"},
}
_SUBFOLDERS: dict[Layout, tuple[str, ...]] = {
    "typed": (),
    "plain": ("projects", "people", "ideas", "patterns"),
}


def create_folder(root: Path, layout: Layout) -> None:
    """A folder that already has an index, or whose tool keeps none, is left as it is."""
    require_writable(root)
    try:
        root.mkdir(parents=True, exist_ok=True)
        if main_index(file.name for file in root.iterdir()) or not owner_of(root).lists_entries:
            return
        for folder in _SUBFOLDERS[layout]:
            (root / folder).mkdir(exist_ok=True)
        for name, text in _FILES[layout].items():
            if not (root / name).exists():
                replace_file(root / name, text.encode())
    except OSError as error:
        raise MemtendError(f"Cannot create a memory folder at {root}: {error.strerror}.") from error
