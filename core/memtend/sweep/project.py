"""The project that a store is about: its files, present and past, and where entries cite them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtend.base.clock import MINUTE
from memtend.base.git import git
from memtend.folder.entry import Entry
from memtend.sweep.git_log import Departure, commit_times, departures

_CHECK_IGNORE_STATUSES = (0, 1, 128)  # some, none, and a path that is now past a link

_LONGEST = 300
_CODE_SPAN = re.compile(rf"`([^`\n]{{1,{_LONGEST}}}+)`")
_PLACE_IN_FILE = re.compile(r"(?::\d|::|#).*")
_RUN = r"[\w./\\@+~$-]*"
# Starts at the first dot or slash, which is many times quicker than trying every word.
_TAIL = re.compile(rf"[./\\](?:(?<!\.)|(?=[\w/\\])){_RUN}")
_HEAD = re.compile(_RUN)
_WILDCARD = re.compile(r"\*(?!\*(?!/))|[{<\[]")
_UNSPACED_PROSE = re.compile(r"^[^\x00-\u2e7f]+|[^\x00-\u2e7f]+$")


class Checkout:
    """Paths are relative to `root`, with forward slashes. That of a folder ends in one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        self.files = files = set(listed.split("\0")) - {""}
        self._present = files | {folder for path in files for folder in _folders_of(path)}
        self._gone = self._absent(departures(root).values())
        self._present_by_name = _by_name(self._present)
        self._gone_by_name = _by_name(self._gone)
        self._located: dict[str, str] = {}

    def locate(self, name: str) -> str:
        """The one path, present or gone, that `name` stands for. Empty if none or several."""
        last = _name_of(name)
        if last not in self._present_by_name and last not in self._gone_by_name:
            return ""
        if name not in self._located:
            self._located[name] = self._locate(name)
        return self._located[name]

    def knows(self, name: str) -> bool:
        """Whether any path, present or gone, ends in `name`."""
        last = _name_of(name)
        paths = [*self._present_by_name.get(last, ()), *self._gone_by_name.get(last, ())]
        return name in paths or bool(_ending_in(paths, [name]))

    @cached_property
    def has_code(self) -> bool:
        """Whether it holds more than notes and the settings of tools."""
        return any(not ("/." in f"/{path}" or path.endswith((".md", "/"))) for path in self.files)

    def departure(self, path: str) -> Departure | None:
        return self._gone.get(path)

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that git is told not to track, and so knows nothing about."""
        asked = "".join(f"./{path}\0" for path in paths)
        command = ("check-ignore", "--no-index", "--stdin", "-z")
        answer = git(self.root, *command, input=asked, accept=_CHECK_IGNORE_STATUSES)
        return {path.removeprefix("./") for path in answer.split("\0")}

    def _locate(self, name: str) -> str:
        # A word with neither a slash nor a dot is a word, whatever file shares it.
        if "/" not in name and "." not in name:
            return ""
        spellings = [name, f"{name}/"] if "/" in name else [name]
        if exact := next((path for path in spellings if path in self._present), ""):
            return exact
        present = _ending_in(self._present_by_name.get(_name_of(name), ()), spellings)
        gone = next((self._gone[path] for path in spellings if path in self._gone), None)
        if present and not (gone and gone.target and "/" in name.rstrip("/")):
            return present[0] if len(present) == 1 else ""
        path = gone.path if gone else self._only_gone(name)
        is_back = path and any(os.path.lexists(self.root / each) for each in (name, path))
        return "" if is_back else path

    def _only_gone(self, name: str) -> str:
        """The one vanished file that `name` fits. One that moved before it went counts once."""
        if name.endswith("/") and name.count("/") == 1:
            return ""
        paths = _ending_in(self._gone_by_name.get(_name_of(name), ()), [name])
        ends = {self._gone[path].target or self._gone[path].source for path in paths}
        return paths[0] if len(ends) == 1 else ""

    def _absent(self, departed: Iterable[Departure]) -> dict[str, Departure]:
        gone = {}
        emptied = defaultdict(list)
        for each in departed:
            # A target that is not there either went in a merge, which the log leaves out.
            if each.path not in self._present and (not each.target or each.target in self._present):
                gone[each.path] = each
                for folder in _folders_of(each.path):
                    if folder not in self._present:
                        emptied[folder].append(each)
        return gone | {folder: _of_folder(folder, files) for folder, files in emptied.items()}


class Citation(NamedTuple):
    """`name` is written at `text[start:end]`, with either slash, and stands for `path`."""

    start: int
    end: int
    name: str
    path: str


class Project:
    """`cited` has, for each entry, the project's files that it cites. Memory files are left out."""

    def __init__(self, root: Path, folder: Path, texts: Iterable[tuple[Entry, str]]) -> None:
        self.checkout = Checkout(root)
        self._folder = folder
        self._prefix = ""
        if root in folder.parents:
            self._prefix = f"{folder.relative_to(root).as_posix()}/"
        self._entries: list[Entry] = []
        self.cited: dict[Entry, list[Citation]] = {}
        for entry, text in texts:
            self._entries.append(entry)
            if found := list(filter(self._is_outside, find_citations(text, self.checkout))):
                self.cited[entry] = found

    def first_written(self, entry: Entry) -> float | None:
        """When the entry was written. None if most share that minute, as in a copied folder."""
        moment = self._earliest(entry)
        minute = int(moment // MINUTE)
        alike = sum(self._minutes[minute + offset] for offset in (-1, 0, 1))
        return None if 2 * alike > len(self._entries) else moment

    def last_written(self, entry: Entry) -> float:
        """Its mtime or, if that may only be the time of a clone, its latest commit."""
        commits = self._commits.get(self._prefix + entry.path)
        is_as_cloned = commits and entry.modified <= entry.created
        return min(entry.modified, commits[0]) if commits and is_as_cloned else entry.modified

    def _earliest(self, entry: Entry) -> float:
        return min(entry.created, entry.modified, *self._commits.get(self._prefix + entry.path, ()))

    @cached_property
    def _minutes(self) -> Counter[int]:
        return Counter(int(self._earliest(entry) // MINUTE) for entry in self._entries)

    @cached_property
    def _commits(self) -> dict[str, list[int]]:
        return commit_times(self.checkout.root, self._prefix) if self._prefix else {}

    def _is_outside(self, citation: Citation) -> bool:
        if self._prefix and citation.path.startswith(self._prefix):
            return False
        return not (citation.name.endswith(".md") and (self._folder / citation.name).exists())


def find_citations(text: str, checkout: Checkout) -> list[Citation]:
    """In order. Only what is or once was in the checkout counts, so no route or package does."""
    # Only backticks can set off a name that holds spaces or brackets.
    quoted = [
        citation
        for span in _CODE_SPAN.finditer(text)
        if not span[1].isidentifier()
        and (citation := _cited(_PLACE_IN_FILE.sub("", span[1]), span.start(1), checkout))
    ]
    covered = {position for each in quoted for position in range(each.start, each.end)}
    return sorted([*quoted, *_plain(text, checkout, covered)])


def _of_folder(folder: str, files: list[Departure]) -> Departure:
    """The departure of a folder: to wherever most of its last files went."""
    commit = files[0].commit
    last = [file for file in files if file.commit == commit]
    targets = Counter(
        file.target.removesuffix(rest)
        for file in last
        if file.target.endswith("/" + (rest := file.path.removeprefix(folder)))
    )
    target, count = targets.most_common(1)[0] if targets else ("", 0)
    return Departure(folder, commit, commit, folder, target if 2 * count > len(last) else "")


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path + "/"


def _name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    named = defaultdict(list)
    for path in paths:
        named[_name_of(path)].append(path)
    return named


def _ending_in(paths: Iterable[str], names: list[str]) -> list[str]:
    endings = tuple(f"/{name}" for name in names)
    return [path for path in paths if path.endswith(endings)]


def _plain(text: str, checkout: Checkout, covered: set[int]) -> Iterator[Citation]:
    for tail in _TAIL.finditer(text):
        if tail.start() in covered or (tail[0][-1] in "/\\" and _WILDCARD.match(text, tail.end())):
            continue
        head = _HEAD.match(text[max(tail.start() - _LONGEST, 0) : tail.start()][::-1])
        start = tail.start() - (head.end() if head else 0)
        word = text[start : tail.end()].rstrip(".")
        citation = _cited(word, start, checkout)
        if not citation and not word.isascii():
            bare = _UNSPACED_PROSE.sub("", word[:_LONGEST])
            citation = _cited(bare, start + word.find(bare), checkout)
        if citation:
            yield citation


def _cited(word: str, start: int, checkout: Checkout) -> Citation | None:
    name = word.replace("\\", "/").removeprefix("./")
    if name.startswith("/") or name[1:2] == ":":
        name = name.removeprefix(f"{checkout.root.as_posix()}/")
    path = checkout.locate(name)
    end = start + len(word)
    return Citation(end - len(name), end, name, path) if path else None
