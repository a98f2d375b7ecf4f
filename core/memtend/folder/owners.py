"""Which tool a memory folder belongs to, and so which of Claude Code's rules hold in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.paths import real_path
from memtend.folder.layout import INDEX, RULE_EXTENSION

_OPENING_BYTES = 4096
_FOLDERS_SEEN = 20
_NOTES_SAMPLED = 5
_CLAUDE_PLACE = r"/projects/[^/]*-[^/]*/memory/|/agent-memory(?:-local)?/"
_LINE_FOR_A_FILE = rb"(?m)^[-*+] \[[^\]\n]*\]\((?:\./)?[^/()\n]+\.md\)"
_PERMALINK = rb"\A(?:\xef\xbb\xbf)?---[ \t]*\r?\n(?=(?:.+\n)*?permalink:)(?=(?:.+\n)*?type:)"


class Owner(NamedTuple):
    """`place` is a pattern for where the tool keeps its folder. Elsewhere, it is known by all the
    names in one of its `marks`. `fields` are the keys that its headers have; None is for any.
    """

    name: str
    place: str = ""
    marks: tuple[str, ...] = ()
    fields: tuple[str, ...] | None = ()
    has_memory_file: bool = False
    lists_entries: bool = False

    @property
    def is_other(self) -> bool:
        return self != CLAUDE

    def has_field(self, key: str) -> bool:
        return self.fields is None or key.lower() in self.fields


# Also stands for a folder of no tool's, which is kept in the same way.
CLAUDE = Owner("", fields=None, has_memory_file=True, lists_entries=True)
SERENA = Owner(
    "Serena",
    r"/\.serena/memories/",
    ("suggested_commands.md memory_maintenance.md", "suggested_commands.md project_overview.md"),
)
CURSOR = Owner("Cursor", r"/\.cursor/rules/", fields=("description", "globs", "alwaysapply"))
BASIC_MEMORY = Owner("basic-memory", fields=None)
_OTHERS = (
    SERENA,
    CURSOR,
    BASIC_MEMORY,
    Owner("Cline", marks=("projectbrief.md activecontext.md",)),
    Owner(
        "OpenClaw",
        r"/\.openclaw/workspace[^/]*/",
        ("soul.md agents.md", "soul.md memory"),
        has_memory_file=True,
    ),
    Owner(
        "Codex",
        r"/\.codex/memories/",
        ("memory_summary.md rollout_summaries", "memory_summary.md raw_memories.md"),
        has_memory_file=True,
    ),
    Owner("Gemini", r"/\.gemini/tmp/[^/]+/memory/", has_memory_file=True, lists_entries=True),
)
OWNERS = {owner.name: owner for owner in (CLAUDE, *_OTHERS)}


def owner_of(root: Path, project: Path | None = None) -> Owner:
    """A folder that Claude Code loads is its own, whatever it holds and wherever it is."""
    place = root.as_posix() + "/"
    if re.search(_CLAUDE_PLACE, place):
        return CLAUDE
    placed = (each for each in _OTHERS if each.place and re.search(each.place, place))
    owner = next(placed, None) or _by_contents(root)
    if owner.is_other and project:
        from memtend.folder.discovery import locate

        if real_path(locate(project).default) == root:
            return CLAUDE
    return owner


def _by_contents(root: Path) -> Owner:
    has_memory_file = os.path.lexists(root / INDEX)
    if has_memory_file and re.search(_LINE_FOR_A_FILE, _opening(root / INDEX)):
        return CLAUDE
    try:
        names = {name.lower() for name in os.listdir(root)}
    except OSError:
        return CLAUDE
    for owner in _OTHERS:
        is_marked = any(names.issuperset(mark.split()) for mark in owner.marks)
        if is_marked and (owner.has_memory_file or not has_memory_file):
            return owner
    notes = [] if has_memory_file else list(islice(_notes(root), _NOTES_SAMPLED))
    if 2 * sum(note.suffix.lower() == RULE_EXTENSION for note in notes) > len(notes):
        return CURSOR
    linked = sum(bool(re.match(_PERMALINK, _opening(note))) for note in notes)
    return BASIC_MEMORY if 2 * linked > len(notes) else CLAUDE


def _notes(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in islice(os.walk(root), _FOLDERS_SEEN):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        notes = (name for name in sorted(names) if name.lower().endswith((".md", RULE_EXTENSION)))
        yield from (Path(folder, name) for name in notes if name[0] != ".")


def _opening(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.read(_OPENING_BYTES)
    return b""
