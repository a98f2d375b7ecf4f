"""Recording in history what other programs did to the folder, and which of it the agent did."""

import json
import os
import time
from pathlib import Path

from memtend.base.characters import encode
from memtend.folder.layout import is_instruction_file
from memtend.folder.scan import UNSURE, Reading, link_in, read_file, stamp_of
from memtend.history.history import History
from memtend.history.records import TEXT_LOST, Change, Head
from memtend.history.spool import CHANGES_SEARCHED, JUST_NOW, Save
from memtend.store.storage import MaybeChanged, Progress, Storage
from memtend.store.symlinks import needs_consent, placeholder

_NS_PER_SECOND = 1e9
# The fact that names the saves last logged, which a kill may have left in the spool.
_DRAINED = "drained"


def record(
    store: Storage, candidates: MaybeChanged, progress: Progress | None = None
) -> list[Change]:
    """Read the candidates, and log those that really differ. The caller holds the store's lock.

    What hooks have left in the spool is logged too, as the agent's.
    """
    history = store.history
    with history.database.transaction():
        saves = _Saves(history)
        # The candidates were found before the lock was ours.
        saved = store.maybe_changed(saves.waiting)
        candidates = dict.fromkeys(saves.waiting, False) | saved | candidates
        observer = _Observer(store)
        for done, (path, listed) in enumerate(sorted(candidates.items())):
            observer.look_at(path, listed, saves.take(path))
            if progress:
                progress(done, len(candidates))
        changes = observer.finish()
        saves.credit()
    if not history.database.in_transaction:
        history.spool.remove(saves.logged)
    return changes


class _Saves:
    """The spool, followed for as long as one look at the folder takes."""

    def __init__(self, history: History) -> None:
        self._history = history
        names = history.spool.names()
        drained = history.fact(_DRAINED) if names else None
        self.logged: set[str] = set(json.loads(drained or "[]")).intersection(names)
        self.waiting: dict[str, dict[str, Save]] = {}
        self._taken: dict[str, list[Save]] = {}
        self._read = set(self.logged)
        self._stamp = UNSURE
        self._read_new()

    def take(self, path: str) -> list[Save]:
        """The saves of this file, oldest first."""
        self._read_new()
        if not (saves := self.waiting.pop(path, None)):
            return []
        self.logged.update(saves)
        self._taken[path] = list(saves.values())
        return self._taken[path]

    def credit(self) -> None:
        """Name the agent as the writer of what was taken, once that is in the log."""
        for path, saves in self._taken.items():
            changes = self._history.of_entry(path, CHANGES_SEARCHED + len(saves))
            for save in reversed(saves):
                if ours := self._made_by(save, changes):
                    self._history.credit([ours], save.session)
                    changes.remove(ours)
        if self._taken:
            self._history.set_fact(_DRAINED, json.dumps(sorted(self.logged)))

    def _made_by(self, save: Save, changes: list[Change]) -> Change | None:
        """The watcher may have recorded it already, and someone may have written since."""
        blob = None if save.text is None else self._history.blobs.find(encode(save.text))
        if save.added is None:
            return next((change for change in changes if blob and change.after == blob), None)
        # Without the saved text, an edit is known by what it put in.
        recent = [change for change in changes if save.time - change.time < JUST_NOW]
        seen = next((place for place, change in enumerate(recent) if change.after == blob), 0)
        recent = recent[seen:]
        bringing = (change for change in recent if self._brings_in(change, save.added))
        return next(bringing, recent[0] if recent else None)

    def _brings_in(self, change: Change, line: str) -> bool:
        text = self._history.text
        return bool(line) and text(change.after).count(line) > text(change.before).count(line)

    def _read_new(self) -> None:
        spool = self._history.spool
        if (stamp := stamp_of(spool.folder)) == self._stamp:
            return
        self._stamp = stamp
        for name in spool.names():
            if name not in self._read and (save := spool.get(name)):
                self._read.add(name)
                self.waiting.setdefault(save.path, {})[name] = save


def _differs(old: Head, new: Head) -> bool:
    """History does not hold a link's target, so only the stamp tells that it changed."""
    if link_in(new.problem):
        return new != old or new.stamp == UNSURE
    return new._replace(stamp=0) != old._replace(stamp=0)


class _Observer:
    def __init__(self, store: Storage) -> None:
        self._store = store
        self._root = store.root
        self._history = history = store.history
        self._first_look = history.fact("found") is None
        self._earliest = history.latest_time
        self._changes: list[Change] = []
        # Versions that are no longer on disk.
        self._passed: list[Change] = []
        self._heads: dict[str, Head] = {}
        self._restamped: list[Head] = []
        self._listings: dict[Path, set[str]] = {}

    def look_at(self, path: str, listed: bool, saves: list[Save]) -> None:
        is_outside = is_instruction_file(path)
        if is_outside and not self._history.instruction_files.get(path):
            return
        old = self._history.heads.get(path)
        reading = read_file(self._root, path)
        if reading and not (listed or is_outside or self._really_there(path, reading)):
            reading = None
        passed_until = 0.0
        if reading and link_in(reading.problem):
            saves = []  # They hold the target's text.
        for save in self._missed(path, saves, reading):
            passed_until = max(passed_until, save.time)
            old = self._pass_through(old, save, passed_until)
        if reading is None:
            new = Head(path, created=old.created)
            moment = self._time_of_deletion(path)
        else:
            new = self._head_from(old, reading)
            moment = max(reading.modified_ns / _NS_PER_SECOND, reading.changed)
        if path in self._heads or _differs(old, new):
            self._heads[path] = new
        elif new.stamp != old.stamp:
            self._restamped.append(new)
        if new.blob != old.blob or (link_in(new.problem) and new.problem != old.problem):
            change = self._change(old, new, max(moment, passed_until))
            is_theirs = is_outside and not saves and self._is_the_persons(change, reading, moment)
            self._changes.append(change._replace(actor="you", seen=True) if is_theirs else change)

    def finish(self) -> list[Change]:
        if self._first_look and self._heads:
            self._date_by_git()
        changes = sorted(self._passed + self._with_renames(), key=lambda change: change.time)
        changes = self._history.append(changes, together=False)
        self._history.heads.put(self._heads.values())
        self._history.heads.restamp(self._restamped)
        if self._first_look:
            self._history.set_fact("found", self._history.latest)
        return changes

    def _is_the_persons(self, change: Change, reading: Reading | None, moment: float) -> bool:
        from memtend.store.instruction_files import is_signed

        return is_signed(self._store, change, reading.changed if reading else moment)

    def _missed(self, path: str, saves: list[Save], reading: Reading | None) -> list[Save]:
        """The saves whose text neither the log has, nor this look will find."""
        saves = [save for save in saves if save.text is not None]
        while saves and reading and reading.data == encode(saves[-1].text or ""):
            saves.pop()
        changes = self._history.of_entry(path, CHANGES_SEARCHED) if saves else []
        return [save for save in saves if not self._is_among(save, changes)]

    def _is_among(self, save: Save, changes: list[Change]) -> bool:
        blob = self._history.blobs.find(encode(save.text or ""))
        return any(
            save.time - change.time < JUST_NOW
            # A change that kept the entry's age does not hold the file's mtime.
            if save.replaced or change.after_modified_ns == change.before_modified_ns
            else change.after_modified_ns == save.modified_ns
            for change in changes
            if blob and change.after == blob
        )

    def _pass_through(self, old: Head, save: Save, moment: float) -> Head:
        """Note a version that came after `old`, and return the head that it leaves."""
        blob = self._history.blobs.put(encode(save.text or ""), old.blob)
        if blob == old.blob:
            return old
        modified_ns = min(save.modified_ns, self._known_age(old, blob) or save.modified_ns)
        new = Head(old.path, blob, UNSURE, old.created or save.time, modified_ns)
        change = self._change(old, new, moment)
        if save.replaced and old.blob and old.modified_ns == save.modified_ns:
            # What replaced it is logged already, so it can only be kept beside the line of changes.
            self._passed.append(change._replace(action="draft", seen=True))
            return old
        self._passed.append(change)
        self._heads[old.path] = new
        return new

    def _date_by_git(self) -> None:
        """A clone gives every file the time of the cloning."""
        from memtend.folder.discovery import repository_root

        if repository_root(self._root):
            from memtend.store.ages import as_committed

            heads = [h for h in self._heads.values() if not is_instruction_file(h.path)]
            self._heads |= {h.path: h for h in as_committed(self._root, self._history, heads)}
            self._changes = [
                change._replace(after_modified_ns=self._heads[change.path].modified_ns)
                for change in self._changes
            ]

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
        data = placeholder(link) if (link := link_in(reading.problem)) else reading.data
        blob = old.blob if data is None else self._history.blobs.put(data, old.blob)
        created = old.created or reading.modified_ns / _NS_PER_SECOND
        known_ns = 0 if reading.problem else self._known_age(old, blob)
        modified_ns = min(reading.modified_ns, known_ns or reading.modified_ns)
        return Head(old.path, blob, reading.stamp, created, modified_ns, reading.problem)

    def _known_age(self, old: Head, blob: int | None) -> int:
        """The age that it had, if the file says nothing new, or was deleted and put back."""
        if old.blob is None and old.created:
            deletions = (c for c in self._history.of_entry(old.path, 1) if c.before == blob)
            return next((change.before_modified_ns for change in deletions), 0)
        is_same = not old.problem and self._history.says_the_same(old.blob, blob)
        return old.modified_ns if is_same else 0

    def _time_of_deletion(self, path: str) -> float:
        try:
            return (self._root / path).parent.stat().st_mtime
        except OSError:
            return time.time()

    def _change(self, old: Head, new: Head, moment: float) -> Change:
        action = "add" if old.blob is None else "delete" if new.blob is None else "edit"
        # An instruction file is new only where it is known to have been missing.
        is_first_sight = is_instruction_file(new.path) and bool(old.problem or not old.created)
        is_found = old.blob is None and (
            self._first_look or old.problem == TEXT_LOST or is_first_sight
        )
        return Change(
            id=0,
            operation=0,
            # File times come from a coarse clock, so keep this after the last recorded change.
            time=min(max(moment, self._earliest + 0.001), time.time()),
            actor="outside",
            action="found" if is_found else action,
            path=new.path,
            before=old.blob,
            after=new.blob,
            seen=(self._first_look or is_found) and not needs_consent(new),
            before_modified_ns=old.modified_ns,
            after_modified_ns=new.modified_ns,
        )

    def _with_renames(self) -> list[Change]:
        """A text that left one path and turned up at another was moved."""
        inside = [change for change in self._changes if not is_instruction_file(change.path)]
        deletions = {change.before: change for change in inside if change.after is None}
        by_path = {change.path: change for change in self._changes}
        for change in inside:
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
