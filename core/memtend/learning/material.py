"""What a synthesis reads: the audit trail, sessions, the inbox, and both histories."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.git import GitError, git
from memtend.folder.discovery import repository_root
from memtend.history.records import Change
from memtend.learning.activities import Activity, activities_of, transcript_activity
from memtend.learning.audit.reading import read_trail
from memtend.learning.audit.record import Record
from memtend.learning.week import Week
from memtend.sessions.archive import Sessions
from memtend.sessions.catching.candidates import Candidates
from memtend.store.store import Store
from memtend.text.secrets import mask

# A week's patterns may draw on this many weeks before it.
WEEKS_BEFORE = 3


class Commit(NamedTuple):
    id: str
    time: float
    subject: str


@dataclass
class Material:
    """What happened from `since` to before `until`, oldest first.

    `activities` are the transcripts, records and catches in one shape. `skipped` says what could
    not be read.
    """

    since: float
    until: float
    records: list[Record]
    activities: list[Activity]
    changes: list[Change]
    commits: list[Commit]
    has_git_log: bool
    skipped: list[str]

    def occasion_of(self, record: Record) -> str:
        return self._occasions[record.session or record.reference]

    @cached_property
    def _occasions(self) -> dict[str, str]:
        return {activity.id: activity.occasion for activity in self.activities}

    def sessions_in(self, week: Week) -> int:
        start, end = week.start, week.end
        return len(
            {it.occasion for it in self.activities if it.started < end and it.ended >= start}
        )


def gather(store: Store, since: float, until: float) -> Material:
    """Read a span of time. For a week, that is from `window_start(week)` to the week's end."""
    store.catch_up()
    trail = read_trail(store, since, until)
    skipped = [f"Audit record {reference}: {message}" for reference, message in trail.problems]
    sayings = Candidates(store.history.database).sayings(since, until)
    catches = sorted((it for it in sayings if it.state != "rejected"), key=lambda it: it.time)
    transcripts = list(_transcripts(store, since, until, skipped))
    commits = _commits(store, since, until, skipped)
    return Material(
        since,
        until,
        trail.records,
        activities_of(transcripts, trail.records, catches),
        [change for change in store.history.since(since) if change.time < until],
        commits or [],
        commits is not None,
        skipped,
    )


def window_start(week: Week) -> float:
    return week.shifted(-WEEKS_BEFORE).start


def _transcripts(
    store: Store, since: float, until: float, skipped: list[str]
) -> Iterator[Activity]:
    """One at a time, so that only their activities stay in memory."""
    if not Sessions.exists():
        return
    try:
        with Sessions.open() as sessions:
            for info in reversed(sessions.list(project=store.project, since=since, until=until)):
                try:
                    conversation = sessions.conversation(info.session)
                except MemtendError as error:
                    skipped.append(f"Session {info.session}: {error}")
                else:
                    origin = sessions.register.origin(info.session)
                    yield transcript_activity(conversation, origin, since, until)
    except MemtendError as error:
        skipped.append(f"The session archive: {error}")


def _commits(store: Store, since: float, until: float, skipped: list[str]) -> list[Commit] | None:
    """None if the project has no git log that can be read."""
    if not repository_root(store.project):
        return None
    try:
        log = git(
            store.project,
            *("log", "-z", "--format=%h %ct %s", "--encoding=UTF-8", "--no-color", "--no-merges"),
            *(f"--max-age={max(int(since), 0)}", "--ignore-missing", "HEAD", "--"),
        )
    except GitError as error:
        skipped.append(f"The project's commits: {error}")
        return None
    rows = (row.split(" ", 2) for row in log.split("\0") if row)
    commits = (Commit(id, float(time), printable(mask(subject))) for id, time, subject in rows)
    return sorted((it for it in commits if since <= it.time < until), key=lambda it: it.time)
