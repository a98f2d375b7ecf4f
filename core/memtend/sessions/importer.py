"""Taking transcripts in. Each file is one transaction, so a run can stop anywhere."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import abbreviate
from memtend.folder.discovery import project_root
from memtend.sessions.conversation import Conversation, ImportReport, SessionInfo
from memtend.sessions.database import Storage, agrees, append_chunks, read_chunks
from memtend.sessions.forget import expire, finish_erasing
from memtend.sessions.policy import read_policy
from memtend.sessions.readers.transcript import Reading, open_transcript
from memtend.sessions.titles import class_of, title_of

_KEPT = "kept"
_FORGOTTEN = "forgotten"
_EMPTY = "empty"
_OTHER_FORMAT = "no conversation, or another format"
# Whether a file with one of these outcomes is wanted depends on settings, which can change.
_BY_POLICY = "policy"
# Bytes of transcript. The search index takes many sessions at once far quicker than one by one.
_INDEXED_AT_ONCE = 16 << 20
# A smaller transcript is read again in a few milliseconds.
_CHECKPOINT_FROM = 1 << 18


class _LastRead(NamedTuple):
    """What came of a file when it was last opened, so that it need not be opened again."""

    stamp: str
    outcome: str
    cwd: str = ""
    project: str = ""
    ended: float = 0.0


class _Read(NamedTuple):
    """If it went on from the copy that was `kept`, only the turns after `earlier` are real."""

    conversation: Conversation
    size: int
    checkpoint: str
    earlier: int
    kept: SessionInfo | None


class Importer:
    def __init__(self, sessions: Storage) -> None:
        self._sessions = sessions
        self._database = sessions.database
        self._register = sessions.register
        self._policy = read_policy()
        self._changed: dict[str, None] = {}
        self._changed_files = 0
        self._unindexed: list[tuple[_Read, SessionInfo]] = []
        self._records: Counter[str] = Counter()

    def run(
        self, files: Sequence[Path], progress: Callable[[int, int], None] | None
    ) -> ImportReport:
        finish_erasing(self._sessions)
        expired = expire(self._sessions, self._policy.horizon)
        rows = self._database.rows("SELECT * FROM sightings")
        seen = {path: _LastRead(*fields) for path, *fields in rows}
        outcomes: Counter[str] = Counter()
        problems = []
        # One wait for the disk at the end, instead of two for each file.
        self._database.set_durable(False)
        for done, path in enumerate(files, 1):
            try:
                outcomes[self._import(path, seen.get(bytes(path)))] += 1
            except OSError as error:
                cause = error.strerror or error
                problems.append(f"Cannot read {abbreviate(path)}: {cause}.")
            if progress:
                progress(done, len(files))
        self._database.set_durable(True)
        self._database.checkpoint()
        self._index()
        try:
            self._sessions.level_index()
        except DamagedDatabaseError:
            self._sessions.level_index()  # A damaged index has emptied itself.
        unchanged = outcomes.pop(_KEPT, 0) - self._changed_files
        return ImportReport([*self._changed], unchanged, outcomes, self._records, problems, expired)

    def _import(self, path: Path, last: _LastRead | None) -> str:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            return _OTHER_FORMAT
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if last and last.stamp == stamp and (outcome := self._explain(last)):
            return outcome
        last = self._take(path, stamp, status)
        self._database.run(
            "INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?)", bytes(path), *last
        )
        return self._explain(last)

    def _explain(self, last: _LastRead) -> str:
        """The outcome to report. Empty if the policy left the file out then, and wants it now."""
        if last.outcome != _BY_POLICY:
            return last.outcome
        return self._policy.objection(last.cwd, last.project, last.ended)

    def _take(self, path: Path, stamp: str, status: os.stat_result) -> _LastRead:
        with open_transcript(path) as file:
            read = self._read_on(path, file)
        if not read:
            with open_transcript(path) as file:
                if not (read := _read(Reading(str(path)), file)):
                    return _LastRead(stamp, _OTHER_FORMAT if file.tell() else _EMPTY)
        return self._keep(path, stamp, status, read)

    def _read_on(self, path: Path, file: BinaryIO) -> _Read | None:
        """Only what is new, if the file continues a copy whose reading left a checkpoint."""
        kept, checkpoint = None, ""
        with suppress(DamagedDatabaseError):  # A damaged index has emptied itself.
            if found := self._sessions.index.checkpoint(path):
                session, size, checkpoint = found
                condition = "session = ? AND size = ?"
                kept = next(iter(self._register.select(condition, session, size)), None)
        if not (kept and agrees(read_chunks(self._database, kept.session), file)):
            return None
        if file.tell() != kept.size:
            return None
        read = _read(Reading(str(path), checkpoint), file, kept)
        is_same = read and read.conversation.session == self._register.origin(kept.session)
        return read if is_same else None

    def _keep(self, path: Path, stamp: str, status: os.stat_result, read: _Read) -> _LastRead:
        conversation = read.conversation
        info = self._describe(conversation, read.size, status.st_mtime)
        if self._policy.objection(info.cwd, info.project, info.ended):
            return _LastRead(stamp, _BY_POLICY, info.cwd, info.project, info.ended)
        with self._database.transaction():
            sql = "SELECT 1 FROM forgotten WHERE origin IN (?, ?)"
            if self._database.value(sql, info.session, info.parent):
                return _LastRead(stamp, _FORGOTTEN)
            stored = self._store(path, info, _opening(conversation), read.kept)
        if stored:
            self._changed[stored.session] = None
            self._changed_files += 1
            self._records.update(conversation.skipped)
            self._unindexed.append((read, stored))
            if sum(each.size for _, each in self._unindexed) > _INDEXED_AT_ONCE:
                self._index()
        return _LastRead(stamp, _KEPT, ended=info.ended)

    def _index(self) -> None:
        """Index what is new, under the archive's lock so that nothing just forgotten comes back."""
        index = self._sessions.index
        # A damaged index empties itself, and is refilled at the end of the run.
        with (
            suppress(DamagedDatabaseError),
            self._database.transaction(),
            index.database() as words,
            words.transaction(),
        ):
            for read, info in self._unindexed:
                if self._register.get(info.session) != info:
                    continue
                if read.kept:
                    index.extend(read.conversation, read.earlier, read.kept, info)
                else:
                    index.put(read.conversation, info)
                if read.checkpoint:
                    index.set_checkpoint(self._register.path(info.session), info, read.checkpoint)
        self._unindexed.clear()

    def _store(
        self, path: Path, info: SessionInfo, opening: bytes | None, compared: SessionInfo | None
    ) -> SessionInfo | None:
        """Add to the copy that the file continues, or else begin another. None if all is held.

        The file is known to continue the copy that was `compared` with it.
        """
        origin = info.session
        for kept in self._register.select("origin = ?", origin):
            with open_transcript(path) as file:
                if kept == compared and file.seekable():
                    file.seek(kept.size)
                elif not agrees(read_chunks(self._database, kept.session), file):
                    continue
                if info.size <= kept.size:
                    return None
                append_chunks(self._database, kept.session, kept.size, file, info.size)
            info = info._replace(session=kept.session)
            return self._register.put(info, origin, path, opening)
        info = info._replace(session=self._register.free_name(origin))
        with open_transcript(path) as file:
            append_chunks(self._database, info.session, 0, file, info.size)
        return self._register.put(info, origin, path, opening)

    def _describe(self, conversation: Conversation, size: int, modified: float) -> SessionInfo:
        return SessionInfo(
            session=conversation.session,
            client=conversation.client,
            project=self._project_of(conversation.cwd),
            cwd=conversation.cwd,
            title=title_of(conversation),
            kind=class_of(conversation),
            started=conversation.started or modified,
            ended=conversation.ended or modified,
            files=tuple(conversation.files),
            parent=conversation.parent,
            agent=conversation.agent,
            prompts=sum(turn.role == "person" for turn in conversation.turns),
            size=size,
        )

    def _project_of(self, cwd: str) -> str:
        """A worktree that is gone no longer leads to its repository, but an earlier session may."""
        if not os.path.isabs(cwd):
            return cwd  # Unknown, or a path of another system.
        sql = "SELECT project FROM sessions WHERE cwd = ? LIMIT 1"
        known = None if os.path.isdir(cwd) else self._database.value(sql, cwd)
        return known or printable(str(project_root(Path(cwd))))


def _read(reading: Reading, file: BinaryIO, kept: SessionInfo | None = None) -> _Read | None:
    if (conversation := reading.read(file)) is None:
        return None
    # The client may be writing: keep as much as was read, and the rest next time.
    size = file.tell()
    checkpoint = reading.checkpoint(conversation) if size >= _CHECKPOINT_FROM else ""
    return _Read(conversation, size, checkpoint, reading.earlier, kept)


def _opening(conversation: Conversation) -> bytes | None:
    """A hash of the first turn, which a session shares with its forks."""
    for turn in conversation.turns:
        return hashlib.sha256(f"{turn.uuid} {turn.time} {turn.text}".encode()).digest()
    return None
