"""What the agent did with its own tools: to the memory folder, and to the project's files."""

import posixpath
import re
import time
from pathlib import Path
from typing import NamedTuple

from memtend.agent.hooks.events import Event
from memtend.base.characters import decode, encode, printable
from memtend.base.errors import BusyError
from memtend.folder.layout import is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES, Reading, read_file
from memtend.history.records import Change
from memtend.history.spool import CHANGES_SEARCHED, JUST_NOW, Save
from memtend.store.refresh import maybe_changed
from memtend.store.store import Store


class Written(NamedTuple):
    """Paths in the memory folder, and absolute ones outside it."""

    memory: list[str]
    outside: list[str]


def may_matter(event: Event) -> bool:
    """Most reads and commands have nothing to do with memory, and should cost no more."""
    if event.command:
        return bool(re.search(r"(?i)memory|\.md\b", event.command))
    files = event.files
    return any(file.suffix.lower() == ".md" for file in files) if event.only_reads else bool(files)


def record_tool_use(store: Store, event: Event) -> Written:
    """Count a read, or credit a write."""
    if event.command:
        return Written(_credit_command(store, event), [])
    files = event.files
    inside = (file.relative_to(store.root) for file in files if file.is_relative_to(store.root))
    paths = list(filter(is_memory_file, map(Path.as_posix, inside)))
    for path in paths:
        if event.only_reads:
            store.history.usage.note_read(event.session, path)
        else:
            _spool_write(store, event, path)
    outside = [printable(str(file)) for file in files if not file.is_relative_to(store.root)]
    if event.only_reads:
        return Written([], [])
    # While the lock is busy, there is nothing in history to check yet.
    return Written(paths if paths and _caught_up(store, paths) else [], outside)


def _spool_write(store: Store, event: Event, path: str) -> None:
    """Leave word of what this call wrote, for whoever next catches up."""
    found = _as_found(store, event, path)
    if not (saved := event.text("tool_response", "content")):
        added = event.text("tool_input", "new_string").strip().partition("\n")[0]
        save = found._replace(added=added)
    elif _plain(saved) == _plain(found.text or ""):
        save = found._replace(added=None)
    else:
        text = saved if len(encode(saved)) <= MAX_FILE_BYTES else None
        save = found._replace(text=text, replaced=True, added=None)
    store.history.spool.put(save)


def _as_found(store: Store, event: Event, path: str) -> Save:
    reading = read_file(store.root, path) or Reading(None)
    text = None if reading.data is None else decode(reading.data)
    return Save(time.time(), event.session, path, text, reading.modified_ns, added="")


def _plain(text: str) -> str:
    """A client may keep a file's line ends and byte order mark, and report neither."""
    return text.replace("\r\n", "\n").removeprefix("\ufeff")


def _caught_up(store: Store, paths: list[str] | None = None) -> bool:
    """False if another process kept the lock."""
    try:
        store.catch_up(paths)
    except BusyError:
        return False
    return True


def _credit_command(store: Store, event: Event) -> list[str]:
    """Credit the agent with the recent changes that a shell command names.

    Returns the files that nobody had been credited with yet.
    """
    command = event.command
    names_the_folder = "/".join(store.root.parts[-2:]) in command.replace("\\", "/")
    uses_a_pattern = names_the_folder and "*" in command
    is_about_the_folder = names_the_folder or event.cwd.is_relative_to(store.root)

    def is_named(path: str) -> bool:
        return is_about_the_folder and (uses_a_pattern or posixpath.basename(path) in command)

    is_caught_up = _caught_up(store)
    changes = [
        change
        for change in store.history.recent(CHANGES_SEARCHED)
        if _is_recent(change) and is_named(change.moved_from or change.path)
    ]
    paths = list(dict.fromkeys(change.path for change in changes if change.actor == "outside"))
    if is_caught_up:
        store.history.credit(changes, event.session)
        return paths
    # What memtend itself has under way looks changed too, but is then logged as memtend's.
    for path in filter(is_named, maybe_changed(store.root, store.history).keys() | paths):
        save = _as_found(store, event, path)
        if save.text is None or save.time - save.modified_ns / 1e9 < JUST_NOW:
            store.history.spool.put(save)
    return []


def _is_recent(change: Change) -> bool:
    return time.time() - change.time < JUST_NOW
