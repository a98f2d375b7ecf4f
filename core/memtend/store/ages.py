"""How old a file's text is, by git. Cloning moves every mtime, but makes nothing new."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from memtend.base.git import GitError, git
from memtend.history.history import History
from memtend.history.records import Head

_MOST_COMMITS = 10_000
# A session's first hook may be waiting.
_GIT_TIMEOUT = 2.0
# Stands for any path that a text has left, since a move does not make it new.
_MOVED = ""


def as_committed(root: Path, history: History, heads: list[Head]) -> Iterator[Head]:
    """Those of the heads that git knows to be older, from one run of git."""
    texts, paths = _first_commits(root)
    for head in heads:
        if head.path in paths and head.blob is not None and not head.problem:
            names = _git_names(history.blobs.get(head.blob), len(next(iter(texts))[1]))
            keys = ((path, name) for name in names for path in (head.path, _MOVED))
            written = [texts[key] * 10**9 for key in keys if key in texts]
            modified_ns = min([head.modified_ns, *written])
            created = min(head.created, paths[head.path], modified_ns / 1e9)
            yield head._replace(created=created, modified_ns=modified_ns)


def _first_commits(root: Path) -> tuple[dict[tuple[str, str], int], dict[str, int]]:
    """The first commit of each text, by path and git's name for it, and of each path."""
    try:
        output = git(
            root,
            *("log", "-z", "--format=/%at", "--raw", "--no-abbrev", "--no-renames", "--root"),
            *("--relative", "--no-color", "--no-follow", f"--max-count={_MOST_COMMITS}", "--", "."),
            timeout=_GIT_TIMEOUT,
        )
    except GitError:
        return {}, {}
    texts: dict[tuple[str, str], int] = {}
    left: set[tuple[str, str]] = set()
    paths: dict[str, int] = {}
    moment = 0
    fields = iter(output.split("\0"))
    for field in fields:
        if field.startswith("/"):
            moment = int(field[1:]) if field[1:].isdigit() else 0
        elif field.strip():
            (*_, before, name, status), path = field.split(), next(fields)
            if status == "D":
                left.add((path, before))
            elif moment:
                for key in [(path, name), *[(_MOVED, name)] * ((path, name) in left)]:
                    texts[key] = min(moment, texts.get(key, moment))
                paths[path] = min(moment, paths.get(path, moment))
    return texts, paths


def _git_names(data: bytes, length: int) -> Iterator[str]:
    """Git may have changed the line endings as it checked the file out."""
    for form in {data, data.replace(b"\r\n", b"\n")}:
        blob = b"blob %d\0%b" % (len(form), form)
        yield hashlib.new("sha1" if length == 40 else "sha256", blob).hexdigest()
