"""How old a file's text is. Copying, cloning or touching a file moves its mtime, but not that."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from memtend.base.git import GitError, git
from memtend.history.heads import Head
from memtend.history.history import History

_MOST_COMMITS = 10_000
# A session's first hook may be waiting.
_PATIENCE = 2.0


def as_committed(root: Path, history: History, heads: list[Head]) -> Iterator[Head]:
    """Those of the heads that git knows to be older, from one run of git."""
    texts, paths = _first_commits(root)
    for head in heads:
        if head.path in paths and head.blob is not None and not head.problem:
            names = _git_names(history.blobs.get(head.blob), len(next(iter(texts))))
            written = [texts[name] * 10**9 for name in names if name in texts]
            modified_ns = min([head.modified_ns, *written])
            created = min(head.created, paths[head.path], modified_ns / 1e9)
            yield head._replace(created=created, modified_ns=modified_ns)


def _first_commits(root: Path) -> tuple[dict[str, int], dict[str, int]]:
    """When each text was committed, by git's name for it, and when each path first was."""
    try:
        output = git(
            root,
            *("log", "-z", "--format=/%at", "--raw", "--no-abbrev", "--no-renames", "--root"),
            *("--relative", "--no-color", "--no-follow", f"--max-count={_MOST_COMMITS}", "--", "."),
            timeout=_PATIENCE,
        )
    except GitError:
        return {}, {}
    texts: dict[str, int] = {}
    paths: dict[str, int] = {}
    moment = 0
    fields = iter(output.split("\0"))
    for field in fields:
        if field.startswith("/"):
            moment = int(field[1:]) if field[1:].isdigit() else 0
        elif field.strip():
            name, path = field.split()[3], next(fields)
            if moment:
                texts[name] = min(moment, texts.get(name, moment))
                paths[path] = min(moment, paths.get(path, moment))
    return texts, paths


def _git_names(data: bytes, length: int) -> Iterator[str]:
    """Git may have changed the line endings as it checked the file out."""
    for form in {data, data.replace(b"\r\n", b"\n")}:
        blob = b"blob %d\0%b" % (len(form), form)
        yield hashlib.new("sha1" if length == 40 else "sha256", blob).hexdigest()
