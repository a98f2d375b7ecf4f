"""What the agent did with its own tools: to the memory folder, and to the project's files."""

import os
import posixpath
import re
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from memtend.agent.hooks.events import Event
from memtend.base.characters import decode, encode, printable
from memtend.base.errors import BusyError
from memtend.folder.layout import is_instruction_file, is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES, Reading, read_file
from memtend.history.records import Change
from memtend.history.spool import CHANGES_SEARCHED, JUST_NOW, Save
from memtend.store.refresh import maybe_changed
from memtend.store.registry import resolved
from memtend.store.store import Store

_READS = (
    r"\s*(?:$|(?:cat|cd|diff|echo|grep|head|less|ls|rg|stat|tail|wc|sed +-n"
    r"|git +(?:add|blame|commit|diff|log|show|status))\b)"
)
_COMMAND_READ = 20_000


class Written(NamedTuple):
    """Paths that history has, instruction files included, and all that are outside the folder."""

    memory: list[str]
    outside: list[str]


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
    for path in (printable(file.as_posix()) for file in files):
        if store.history.instruction_files.get(path):
            _spool_write(store, event, path)
            paths.append(path)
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
    is_about_the_folder = names_the_folder or Path(event.command_folder).is_relative_to(store.root)

    def is_named(path: str) -> bool:
        if is_instruction_file(path):
            return _may_write(event, path)
        return is_about_the_folder and (uses_a_pattern or posixpath.basename(path) in command)

    is_caught_up = _caught_up(store)
    changes = [
        change
        for change in store.history.recent(CHANGES_SEARCHED)
        if _is_recent(change) and is_named(change.moved_from or change.path)
        if not _precedes_the_turn(store, event, change)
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


def _may_write(event: Event, file: str) -> bool:
    """Whether the command names the file, by any of its names, and does more than read.

    The person edits instruction files too, and the agent often looks at one right afterwards.
    """
    command = re.sub(r"\d?>\s*(?:&\d|/dev/null)", "", event.command)
    parts = re.split(r"[;|&\n]+", command)
    if ">" not in command and all(re.match(_READS, part) for part in parts):
        return False
    start = Path(event.command_folder)
    folders = [start, *(start / name for name in re.findall(r"\bcd +([\w./-]+)", command))]
    words = re.findall(r"""["']([^"'\n]+\.md)["']|([^\s"'<>|;&()=]+)""", command[:_COMMAND_READ])
    names = (os.path.expandvars(a or b) for a, b in words if (a or b).lower().endswith(".md"))
    return any(
        fnmatchcase(file, path := resolved(folder / os.path.expanduser(name)).as_posix())
        or path == file
        for name in names
        if name.isprintable()
        for folder in folders
    )


def _precedes_the_turn(store: Store, event: Event, change: Change) -> bool:
    """The person often edits an instruction file, and at once asks the agent to work on it."""
    prompts = store.history.turns.prompts(event.session) if is_instruction_file(change.path) else []
    return bool(prompts) and change.id <= prompts[-1].after


def _is_recent(change: Change) -> bool:
    return time.time() - change.time < JUST_NOW
