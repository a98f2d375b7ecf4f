"""What the agent did with its own tools: to the memory folder, and to the project's files."""

import posixpath
import re
import time
from pathlib import Path
from typing import NamedTuple

from memtend.agent.hooks.events import Event
from memtend.base.text import encode, printable
from memtend.folder.layout import is_memory_file
from memtend.history.records import Change
from memtend.store.opening import resolved
from memtend.store.store import Store

_READERS = ("Read", "read_file")
_SHELLS = ("Bash", "run_shell_command")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
# A change older than this, in seconds, was not made by the tool call that has just ended.
_JUST_NOW = 60
_CHANGES_SEARCHED = 500


class Written(NamedTuple):
    """Paths in the memory folder, and absolute ones outside it."""

    memory: list[str]
    outside: list[str]


def may_matter(event: Event) -> bool:
    """Most reads and commands have nothing to do with memory, and should cost no more."""
    tool = event.text("tool_name")
    if tool in _SHELLS:
        return bool(re.search(r"(?i)memory|\.md\b", _command(event)))
    files = _files(event)
    return any(file.suffix.lower() == ".md" for file in files) if tool in _READERS else bool(files)


def record_tool_use(store: Store, event: Event) -> Written:
    """Count a read, or credit a write."""
    tool = event.text("tool_name")
    if tool in _SHELLS:
        return Written(_credit_command(store, event), [])
    files = _files(event)
    inside = (file.relative_to(store.root) for file in files if file.is_relative_to(store.root))
    paths = list(filter(is_memory_file, map(Path.as_posix, inside)))
    for path in paths:
        if tool in _READERS:
            store.history.usage.note_read(event.session, path)
        else:
            _credit_write(store, event, path)
    outside = [printable(str(file)) for file in files if not file.is_relative_to(store.root)]
    return Written([], []) if tool in _READERS else Written(paths, outside)


def _files(event: Event) -> list[Path]:
    if event.text("tool_name") == "apply_patch":
        named = re.findall(_PATCHED_FILE, _command(event))
    else:
        keys = ("file_path", "notebook_path", "absolute_path")
        named = [name for key in keys if (name := event.text("tool_input", key))]
    return [resolved(event.cwd / name) for name in named]


def _command(event: Event) -> str:
    return event.text("tool_input", "command") or event.text("tool_input")


def _credit_write(store: Store, event: Event, path: str) -> None:
    """Credit the agent with the change that this call made.

    The watcher may have recorded it already, and someone may have written since.
    """
    store.catch_up([path])
    history = store.history
    changes = history.of_entry(path, _CHANGES_SEARCHED)
    if saved := event.text("tool_response", "content"):
        blob = history.blobs.find(encode(saved))
        ours = [change for change in changes if blob and change.after == blob]
    else:
        # An edit's payload lacks the saved text, so it is known by what it put in.
        added = event.text("tool_input", "new_string").strip().partition("\n")[0]
        recent = [change for change in changes if _is_recent(change)]
        ours = [change for change in recent if _brings_in(store, change, added)] or recent
    history.credit(ours[:1], event.session)


def _brings_in(store: Store, change: Change, line: str) -> bool:
    before, after = store.history.text(change.before), store.history.text(change.after)
    return bool(line) and after.count(line) > before.count(line)


def _credit_command(store: Store, event: Event) -> list[str]:
    """Credit the agent with the recent changes that a shell command names.

    Returns the files that nobody had been credited with yet.
    """
    store.catch_up()
    command = _command(event)
    names_the_folder = "/".join(store.root.parts[-2:]) in command.replace("\\", "/")
    uses_a_pattern = names_the_folder and "*" in command
    changes = [
        change
        for change in store.history.recent(_CHANGES_SEARCHED)
        if _is_recent(change)
        and (names_the_folder or event.cwd.is_relative_to(store.root))
        and (uses_a_pattern or posixpath.basename(change.moved_from or change.path) in command)
    ]
    store.history.credit(changes, event.session)
    return list(dict.fromkeys(change.path for change in changes if change.actor == "outside"))


def _is_recent(change: Change) -> bool:
    return time.time() - change.time < _JUST_NOW
