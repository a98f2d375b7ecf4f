"""What each file in a memory folder is for, told from its path alone.

Paths are relative to the folder and use forward slashes on every platform. An absolute one is an
instruction file's, which lies outside the folder.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Literal

Kind = Literal["entry", "index", "handoff", "journal", "instructions"]

INDEX = "MEMORY.md"
PLAIN_INDEX = "index.md"
HANDOFF = "message.md"
JOURNAL = "self_observation.md"
ARCHIVE = ".archive/"
ARCHIVE_INDEX = ".archive/INDEX.markdown"
# A file of this name marks the global store, so that it is not taken for a project's memory.
GLOBAL_MARK = ".global"
# Of Cursor's rules, which are Markdown too.
RULE_EXTENSION = ".mdc"
AUDIT = "audit"
AUDIT_DAY = r"([0-9]{4})[-_.]?([0-9]{2})[-_.]?([0-9]{2})"
# Windows opens a device for a file of such a stem.
WINDOWS_DEVICES = r"con|prn|aux|nul|(?:com|lpt)\d"

_DAY = r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d"
_SHORTEST_SERIES = 3
_INDEX_NAMES = (INDEX.lower(), PLAIN_INDEX)
_ARCHIVE_EXTENSION = ".markdown"
# What a cloud drive adds to the name of the losing copy. "port (1)" and "port 2" could be anything.
_COPY_MARK = r"""(?ix) (?:
    \ \( [^()/]{0,80}? (?: conflicted\ copy | sfconflict | \#\ edit\ conflict
        | in\ konflikt\ stehende\ kopie | copie\ en\ conflit | copia\ en\ conflicto )
      (?: [^()/] | \(\d+\) ){0,80} \)                  # Dropbox, Nextcloud, Seafile, Proton
  | \.sync-conflict-\d{8}-\d{6} (?:-[a-z0-9]{7})?     # Syncthing
  | _conflict-\d{8}-\d{6}                             # ownCloud
  | \ [(\[]conflicted (?:\ \d+)? [)\]]                # pCloud
)+ (?=\.md$)"""
_REFUSED_IN_NAMES = {
    "a line break": "[\n\r\x85\u2028\u2029]",
    "a control character": "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]",
    "bytes that are not UTF-8": "[\ud800-\udfff]",
    "a backslash": r"\\",
}


def is_instruction_file(path: str) -> bool:
    return path.startswith("/") or (os.name == "nt" and path[1:2] == ":")


def kind_of(path: str) -> Kind:
    if is_instruction_file(path):
        return "instructions"
    name = posixpath.basename(original_of(path) or path)
    # Only capitals mark a second-level index: memory_leak.md is an entry.
    second_level = name.startswith(("MEMORY-", "MEMORY_"))
    if name.lower() in _INDEX_NAMES or second_level or path == ARCHIVE_INDEX:
        return "index"
    if path.lower() == HANDOFF:
        return "handoff"
    if path.lower() == JOURNAL:
        return "journal"
    return "entry"


def original_of(path: str) -> str:
    """The file that this is a cloud drive's conflicted copy of. Empty for any other."""
    if "onfli" not in path:
        return ""
    original = re.sub(_COPY_MARK, "", path)
    return original if original != path and not _is_hidden(original) else ""


def main_index(paths: Iterable[str], folder: str = "") -> str | None:
    """The index that the agent starts from, for the whole store or one of its subfolders."""
    found = {path.lower(): path for path in sorted(paths, reverse=True)}
    wanted = (posixpath.join(folder, name).lower() for name in _INDEX_NAMES)
    return next((found[path] for path in wanted if path in found), None)


def is_memory_file(path: str) -> bool:
    """Whether memtend keeps track of the file at this path."""
    return path.lower().endswith(extensions_in(path)) and not _is_hidden(path)


def name_problem(path: str) -> str:
    """Why memtend writes no file of this name, or "". Any script's spaces and joiners are fine."""
    if path.isprintable() and "\\" not in path:
        return ""
    found = (what for what, pattern in _REFUSED_IN_NAMES.items() if re.search(pattern, path))
    return next((f"Its file name holds {what}, so memtend cannot write it." for what in found), "")


def extensions_in(folder: str) -> tuple[str, ...]:
    return (_ARCHIVE_EXTENSION,) if is_archived(folder) else (".md", RULE_EXTENSION)


def extension_of(path: str) -> str:
    """For a file that takes over from this one."""
    return RULE_EXTENSION if is_rule(path) else ".md"


def is_rule(path: str) -> bool:
    return path.lower().endswith(RULE_EXTENSION)


def is_memory_folder(path: str) -> bool:
    """Whether a subfolder at this path can hold memory files."""
    return not _is_hidden(path + "/")


def is_archived(path: str) -> bool:
    return path.startswith(ARCHIVE)


def is_audit_record(path: str) -> bool:
    """Only folders named for a day hold records: `audit/checklist.md` is an entry."""
    top, _, rest = path.partition("/")
    return top.lower() == AUDIT and bool(re.match(AUDIT_DAY + "/", rest))


def logs_among(paths: Iterable[str]) -> set[str]:
    """Files that are named for a day and nothing else, or in a series that differs only by day."""
    series: dict[tuple[str, str], list[str]] = {}
    day = re.compile(_DAY)
    for path in filter(day.search, paths):
        folder, _, name = path.rpartition("/")
        if day.search(name):
            series.setdefault((folder, day.sub("", stem_of(name))), []).append(path)
    logs = (days for (_, rest), days in series.items() if not rest or len(days) >= _SHORTEST_SERIES)
    return {path for days in logs for path in days}


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def archived_path(path: str) -> str:
    return ARCHIVE + (path if is_rule(path) else posixpath.splitext(path)[0]) + _ARCHIVE_EXTENSION


def live_path(path: str) -> str:
    """Where an archived entry came from. Any other path is returned as it is."""
    if not is_archived(path):
        return path
    name = re.sub(r"~\d+$", "", posixpath.splitext(path.removeprefix(ARCHIVE))[0])
    return name if is_rule(name) else name + ".md"


def free_path(path: str, is_taken: Callable[[str], bool]) -> str:
    """`path`, with a numbered suffix if it is taken."""
    stem, extension = posixpath.splitext(path)
    # In the archive, a tilde tells our suffix from a number that belongs to the name.
    separator = "~" if is_archived(path) else "-"
    candidate, number = path, 1
    while is_taken(candidate):
        number += 1
        candidate = f"{stem}{separator}{number}{extension}"
    return candidate


def _is_hidden(path: str) -> bool:
    is_dotted = "/." in "/" + path.removeprefix(ARCHIVE)
    return is_dotted or is_audit_record(path) or is_instruction_file(path)
