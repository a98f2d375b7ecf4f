"""What the project's git log says about its files. Each question takes one run of git."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.base.git import GitError, git
from memtend.folder.layout import name_problem

MAX_COMMITS = 10_000
# Git compares every changed file with every path that it is given.
_MAX_PATHSPECS = 500
_RENAME_CANDIDATES = 3000
_COMMIT = re.compile(r"/([0-9a-f]+) (\d+) (.*)", re.DOTALL)


class Commit(NamedTuple):
    id: str
    time: int
    subject: str


class Departure(NamedTuple):
    """A file that left `path` in `commit`.

    `last` is the commit of its latest move, from `source` to `target`. An empty `target` means that
    it was deleted there.
    """

    path: str
    commit: Commit
    last: Commit
    source: str
    target: str


class Revision(NamedTuple):
    time: int
    lines: int


def departures(root: Path) -> dict[str, Departure]:
    """The latest departure from each path, newest first, with renames followed to their end."""
    try:
        return _departures(root, "--find-renames")
    except GitError:
        # A partial clone lacks the old contents, and a huge history takes too long to compare.
        return _departures(root, "--find-renames=100%")


def commit_times(root: Path, folder: str) -> dict[str, list[int]]:
    """When each file under `folder` was committed, newest first."""
    times = defaultdict(list)
    for commit, _, fields in _log(root, "--name-status", "--no-renames", paths=[folder]):
        times[next(fields)].append(commit.time)
    return times


def revisions(root: Path, paths: Collection[str], since: float) -> dict[str, list[Revision]]:
    """The commits that changed the text of each of these files."""
    found = defaultdict(list)
    options = ("--numstat", "--no-renames", "--diff-filter=M", f"--max-age={max(int(since), 0)}")
    for commit, row, _ in _log(root, *options, paths=paths if len(paths) <= _MAX_PATHSPECS else ()):
        added, removed, path = row.split("\t", 2)
        if path in paths and added.isdigit():
            found[path].append(Revision(commit.time, max(int(added), int(removed))))
    return found


def _departures(root: Path, renames: str) -> dict[str, Departure]:
    latest: dict[str, Departure] = {}
    following: dict[str, Departure] = {}
    options = ("--name-status", "--diff-filter=DR", renames, f"-l{_RENAME_CANDIDATES}")
    for commit, status, fields in _log(root, *options):
        path = next(fields)
        target = next(fields) if status.startswith("R") else ""
        departure = Departure(path, commit, commit, path, target)
        if onward := following.get(target):
            departure = onward._replace(path=path, commit=commit)
        following[path] = departure
        latest.setdefault(path, departure)
    return latest


def _log(
    root: Path, *options: str, paths: Collection[str] = ()
) -> Iterator[tuple[Commit, str, Iterator[str]]]:
    """Each changed file's commit and first field. The caller takes its other fields."""
    # On standard input, paths meet no limit on the length of a command.
    pathspecs = "".join(f":(literal){path}\n" for path in paths if not name_problem(path))
    output = git(
        root,
        *("log", "-z", "--format=/%h %ct %s", "--encoding=UTF-8", "--no-color", "--no-merges"),
        *("--no-ext-diff", "--no-textconv", "--no-follow", "--root", *options),
        *(f"--max-count={MAX_COMMITS}", "--ignore-missing", "HEAD", "--stdin"),
        input=f"--\n{pathspecs}",
    )
    fields = iter(output.split("\0"))
    commit = Commit("", 0, "")
    for field in fields:
        if header := _COMMIT.fullmatch(field):
            commit = Commit(header[1], int(header[2]), header[3])
        elif field.strip():
            yield commit, field.lstrip("\n"), fields
