"""Keeping the project's store on its instruction files, as a session finds and changes them."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from memtend.agent.hooks import background
from memtend.agent.hooks.events import Event
from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.machine.instruction_history import follow, follow_file, follow_if_changed
from memtend.store.registry import resolved
from memtend.store.store import Store

_MAY_LOAD = r"/(?:CLAUDE|AGENTS|GEMINI)[.\w]*\.md$|/\.claude/rules/.*\.md$"
_SEARCHED = "instructions searched"
# With a larger git index, about 10,000 files, searching the project would delay the session.
_LARGE_INDEX = 1_000_000


def notice(store: Store, event: Event, start: Path) -> None:
    """Call it before the event is handled, which then takes in whatever changed."""
    if event.moment == "start" and _is_search_due(store):
        store.history.set_fact(_SEARCHED, time.time())
        if _is_small(start):
            follow(store, start, nested=True)
        else:
            background.start_in_background("instructions", store.root, str(start))
    follow_if_changed(store, start)
    # An agent reads a file before it writes it, which is in time to keep its first version.
    for file in event.files if event.moment == "tool" else ():
        if re.search(_MAY_LOAD, file.as_posix()) and file.exists():
            with suppress(MemtendError):
                is_new = event.text("tool_response", "type") == "create"
                follow_file(store, file, start, is_new=is_new)


def search(store: Store, start: str) -> None:
    follow(store, Path(start), nested=True)


def _is_search_due(store: Store) -> bool:
    return bool(abs(time.time() - (store.history.fact(_SEARCHED) or 0)) > DAY)


def _is_small(start: Path) -> bool:
    from memtend.folder.discovery import project_root

    index = project_root(resolved(start)) / ".git/index"
    return not os.path.isfile(index) or os.path.getsize(index) < _LARGE_INDEX
