"""Recording in history what other programs did to the folder."""

import os
import time
from pathlib import Path

from memtend.folder.scan import Reading, read_file
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.history.records import Change
from memtend.store.caching import Progress
from memtend.store.comparing import Suspects

_NS_PER_SECOND = 1e9


def record(
    root: Path, history: History, suspects: Suspects, progress: Progress | None = None
) -> list[Change]:
    """Read the suspects, and log those that really differ. The caller holds the store's lock."""
    with history.database.transaction():
        observer = _Observer(root, history)
        for done, (path, listed) in enumerate(sorted(suspects.items())):
            observer.look_at(path, listed)
            if progress:
                progress(done, len(suspects))
        return observer.finish()


class _Observer:
    def __init__(self, root: Path, history: History) -> None:
        self._root = root
        self._history = history
        self._first_look = history.fact("found") is None
        self._earliest = history.latest_time
        self._changes: list[Change] = []
        self._heads: dict[str, Head] = {}
        self._restamped: list[Head] = []
        self._listings: dict[Path, set[str]] = {}

    def look_at(self, path: str, listed: bool) -> None:
        old = self._history.heads.get(path)
        reading = read_file(self._root, path)
        if reading is None or not (listed or self._really_there(path, reading)):
            new = Head(path, created=old.created)
            moment = self._time_of_deletion(path)
        else:
            new = self._head_from(old, reading)
            moment = max(reading.modified_ns / _NS_PER_SECOND, reading.changed)
        if new._replace(stamp=0) != old._replace(stamp=0):
            self._heads[path] = new
        elif new.stamp != old.stamp:
            self._restamped.append(new)
        if new.blob != old.blob:
            self._changes.append(self._change(old, new, moment))

    def finish(self) -> list[Change]:
        changes = sorted(self._with_renames(), key=lambda change: change.time)
        changes = self._history.append(changes, together=False)
        self._history.heads.put(self._heads.values())
        self._history.heads.restamp(self._restamped)
        if self._first_look:
            self._history.set_fact("found", self._history.latest)
        return changes

    def _really_there(self, path: str, reading: Reading) -> bool:
        """Whether it has this very name: a disk that ignores case answers to an old one too."""
        file = self._root / path
        if reading.problem:
            return not os.path.isdir(file)
        return all(map(self._is_listed, (file, *file.parents[: path.count("/")])))

    def _is_listed(self, file: Path) -> bool:
        if file.name not in self._listings.get(file.parent, ()):
            try:
                self._listings[file.parent] = set(os.listdir(file.parent))
            except (FileNotFoundError, NotADirectoryError):
                return False
        return file.name in self._listings[file.parent]

    def _head_from(self, old: Head, reading: Reading) -> Head:
        blob = old.blob if reading.data is None else self._history.blobs.put(reading.data, old.blob)
        created = old.created or reading.modified_ns / _NS_PER_SECOND
        return Head(old.path, blob, reading.stamp, created, reading.modified_ns, reading.problem)

    def _time_of_deletion(self, path: str) -> float:
        try:
            return (self._root / path).parent.stat().st_mtime
        except OSError:
            return time.time()

    def _change(self, old: Head, new: Head, moment: float) -> Change:
        action = "add" if old.blob is None else "delete" if new.blob is None else "edit"
        return Change(
            id=0,
            operation=0,
            # File times come from a coarse clock, so keep this after the last recorded change.
            time=min(max(moment, self._earliest + 0.001), time.time()),
            actor="outside",
            action="found" if self._first_look else action,
            path=new.path,
            before=old.blob,
            after=new.blob,
            seen=self._first_look,
            before_modified_ns=old.modified_ns,
            after_modified_ns=new.modified_ns,
        )

    def _with_renames(self) -> list[Change]:
        """A text that left one path and turned up at another was moved."""
        deletions = {change.before: change for change in self._changes if change.after is None}
        by_path = {change.path: change for change in self._changes}
        for change in self._changes:
            if change.before is None and (source := deletions.pop(change.after, None)):
                del by_path[source.path]
                by_path[change.path] = change._replace(
                    action="rename",
                    moved_from=source.path,
                    before=source.before,
                    before_modified_ns=source.before_modified_ns,
                )
                created = self._heads[source.path].created
                self._heads[change.path] = self._heads[change.path]._replace(created=created)
        return list(by_path.values())
