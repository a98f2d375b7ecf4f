"""How a change is put into words, in Live and in History."""

import posixpath
from datetime import date, datetime
from pathlib import Path

from rich.cells import cell_len
from textual.content import Content

from memtend.base.clock import short_age
from memtend.base.paths import abbreviate
from memtend.folder.entry import TYPES
from memtend.folder.layout import is_instruction_file, live_path, stem_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend_tui.untrusted import plain
from memtend_tui.widgets.diff import Line, compare

_ACTOR_STYLES = {"you": "$primary", "agent": "$accent", "outside": "$secondary"}
# Spelled out, because an action's name need not be a verb, or a regular one.
PAST_TENSES = {
    "accept": "accepted",
    "add": "added",
    "adopt": "adopted",
    "archive": "archived",
    "copy": "copied",
    "delete": "deleted",
    "demote": "demoted",
    "describe": "described",
    "draft": "drafted",
    "edit": "edited",
    "fit": "fitted",
    "fix": "fixed",
    "forget": "forgot",
    "found": "first seen",
    "handoff": "left a note in",
    "import": "imported",
    "index": "indexed",
    "journal": "wrote in",
    "merge": "merged",
    "move": "moved",
    "promote": "promoted",
    "prune": "pruned",
    "redo": "redid",
    "rename": "renamed",
    "restore": "restored",
    "retype": "retyped",
    "revert": "reverted",
    "rewind": "rewound",
    "save": "saved",
    "supersede": "superseded",
    "tier": "set tier of",
    "undo": "undid",
}


def actor_label(change: Change) -> Content:
    if change.action == "found":
        return Content()
    if change.action == "sync":
        return Content.styled("sync", _ACTOR_STYLES[change.actor])
    return Content.styled(change.actor, _ACTOR_STYLES[change.actor])


def verb_label(change: Change) -> Content:
    if change.action == "sync":
        return Content.styled("deleted", "$error") if change.after is None else Content("brought")
    verb = PAST_TENSES.get(change.action, "changed")
    return Content.styled(verb, "$error") if change.action == "delete" else Content(verb)


def path_label(path: str) -> str:
    return plain(abbreviate(Path(path)) if is_instruction_file(path) else live_path(path))


def tail_of(path: str, width: int) -> str:
    """As many of its last folders as fit, and in any case the file's name."""
    parts = path.split("/")
    tails = (f"…/{'/'.join(parts[start:])}" for start in range(1, len(parts)))
    return next((each for each in (path, *tails) if cell_len(each) <= width), parts[-1])


def short_path(path: str, width: int) -> str:
    """The path, less its extension, folder and type prefix as far as `width` demands."""
    if is_instruction_file(path):
        return tail_of(path_label(path), width)
    path = path_label(path)
    stem = stem_of(path)
    for label in (path, posixpath.splitext(path)[0], stem):
        if cell_len(label) <= width:
            return label
    prefix, _, rest = stem.replace("-", "_").partition("_")
    return stem[len(prefix) + 1 :] if prefix in TYPES and rest else stem


def time_label(moment: float) -> str:
    """Five cells: the time of day for today, else an age."""
    when = datetime.fromtimestamp(moment)
    return f"{when:%H:%M}" if when.date() == date.today() else f"{short_age(moment):>5}"


def full_diff(history: History, change: Change) -> list[Line]:
    """Never empty: a change that shows in no line is described instead."""
    lines = compare(history.text(change.before), history.text(change.after), context=3)
    if change.moved_from:
        lines.insert(0, Line(" ", plain(f"moved from {change.moved_from}")))
    return lines or [Line(" ", "No line differs.")]
