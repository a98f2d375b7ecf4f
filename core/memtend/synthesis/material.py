"""What a synthesis reads: the audit trail, sessions, the inbox, and both histories."""

import errno
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memtend.audit.record import ASKED, LED_TO, Record
from memtend.audit.trail import read_trail
from memtend.base.characters import printable, shortened
from memtend.base.errors import MemtendError
from memtend.base.git import GitError, git
from memtend.folder.discovery import repository_root
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Change
from memtend.inbox.proposals import IN_REPLY_TO, Candidate, Candidates
from memtend.inbox.prose import own_sentences, sentences_in
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import Conversation, Turn
from memtend.store.store import Store
from memtend.synthesis.observations import Evidence, Source
from memtend.synthesis.week import Week
from memtend.text.secrets import mask, masked_line

_CORRECTION = re.compile(
    r"""(?: correction:
    | (?:the\ )?user\ (?:corrected|reminded|told|said)(?:\ me|\ us)?(?:\ again)?
      (?::|,|\ that|\ to|(?=\ (?:not|never)\ to))
    | (?:i\ )?was\ (?:corrected|reminded|told)(?:\ again)?(?::|,|\ to) )\s*(.+)""",
    re.IGNORECASE | re.VERBOSE,
)
# Not `errno.errorcode`, which on Windows has WSAECONNREFUSED in place of ECONNREFUSED.
_ERROR_NAME = rf"(?:\w+(?:Error|Exception)|{'|'.join(filter(str.isupper, dir(errno)))})\b"
# A name alone is not enough: "Added a test for KeyError" reports no error.
_MEETING_AN_ERROR = re.compile(
    r"(?i:\b(?:failed|crashed|errored)(?::| with| because)|^error:)"
    rf"|(?i:^|\b(?:hit|got|raised|threw|ran into) (?:an? |the )?)`?{_ERROR_NAME}"
)


LONGEST_QUOTE = 200

_SENTENCES_IN_A_TEMPLATE = 4
_INSTRUCTING_KINDS = ("correction", "pattern", "workflow")


# A week's patterns may draw on this many weeks before it.
WEEKS_BEFORE = 3


def corrections_in(record: Record) -> list[str]:
    lines = (*record.summary.split("\n"), *record.actions)
    return [found[1] for found in map(_CORRECTION.match, lines) if found]


def errors_in(record: Record) -> list[str]:
    return list(filter(_MEETING_AN_ERROR.search, _sentences(record)))


def _sentences(record: Record) -> Iterator[str]:
    for line in (*record.summary.split("\n"), *record.actions, *record.data):
        if not line.startswith(ASKED):
            yield from sentences_in(line)


class Mention(NamedTuple):
    """A sentence or an error, with where it came from.

    `opens` is true for the first sentence of a session's first prompt, which sets its task.
    """

    text: str
    time: float
    source: Source
    reference: str
    session: str
    opens: bool = False

    def evidence(self, quote: str = "") -> Evidence:
        text = shortened(masked_line(quote or self.text), LONGEST_QUOTE)
        return Evidence(self.source, self.reference, self.time, text, self.session)


@dataclass
class Activity:
    """What one transcript, audit record or catch holds.

    `said` has the person's own sentences. `ties` link it to others of the same session: the ids of
    its session and parent, and its first turn, which a fork repeats. Linked activities share an
    `occasion`, and count as one session.
    """

    ties: list[str]
    started: float
    ended: float
    said: list[Mention] = field(default_factory=list)
    decisions: list[Mention] = field(default_factory=list)
    errors: list[Mention] = field(default_factory=list)
    occasion: str = ""

    @property
    def id(self) -> str:
        """Its session's id or, if it names none, its own reference."""
        return self.ties[0]

    def between(self, since: float, until: float) -> "Activity":
        if since <= self.started and self.ended < until:
            return self
        said, decisions, errors = (
            [mention for mention in mentions if since <= mention.time < until]
            for mentions in (self.said, self.decisions, self.errors)
        )
        return replace(self, said=said, decisions=decisions, errors=errors)


def transcript_activity(
    conversation: Conversation, origin: str, since: float, until: float
) -> Activity:
    """The part from `since` to `until`. `origin` is the session id inside the transcript."""
    session = conversation.session
    opening = next((turn for turn in conversation.turns if turn.role == "person"), None)
    ties = [session, origin, conversation.parent]
    if opening and opening.uuid and opening.time:
        ties.append(f"{opening.uuid}@{opening.time}")
    activity = Activity([*filter(None, ties)], conversation.started, conversation.ended)
    # A subagent's prompts are an agent's words, and a script says the same on every run.
    is_typed = not conversation.parent and not conversation.headless

    def mention(turn: Turn, text: str, opens: bool = False) -> Mention:
        return Mention(text, turn.time, "session", f"{session}#{turn.uuid}", session, opens)

    for turn in conversation.turns:
        if not since <= turn.time < until:
            continue
        if turn.role == "person" and is_typed:
            for place, sentence in enumerate(_typed(turn.text)):
                activity.said.append(mention(turn, sentence, turn is opening and not place))
        if turn.error:
            activity.errors.append(mention(turn, turn.error))
    return activity


def activities_of(
    transcripts: list[Activity], records: Iterable[Record], catches: Iterable[Candidate]
) -> list[Activity]:
    """All three as activities, oldest first. What was copied from a kept transcript counts once."""
    kept = {activity.id for activity in transcripts}
    activities = [
        *transcripts,
        *(_of_record(record, record.session in kept) for record in records),
        *(_of_catch(catch, catch.session in kept) for catch in catches),
    ]
    activities.sort(key=lambda activity: activity.started)
    _name_occasions(activities)
    _drop_pasted_openings(activities)
    return activities


def _of_record(record: Record, is_kept: bool) -> Activity:
    def mentions(texts: Iterable[str]) -> list[Mention]:
        return [Mention(it, record.time, "audit", record.reference, record.session) for it in texts]

    activity = Activity(
        [*filter(None, (record.session or record.reference, record.parent))],
        record.time,
        record.time,
        said=mentions(corrections_in(record)),
        decisions=mentions(decision.text for decision in record.decisions),
    )
    if record.automatic and is_kept:
        return activity
    activity.errors = mentions(it.partition(LED_TO)[2] or it for it in record.errors)
    if not (record.automatic or is_kept):
        activity.errors = activity.errors or mentions(errors_in(record))
    prompts = [it.removeprefix(ASKED) for it in record.actions if it.startswith(ASKED)]
    if prompts and not record.parent:
        activity.ties.append(f"{prompts[0]}@{record.time}")
        asked = mentions(sentence for prompt in prompts for sentence in _typed(prompt))
        activity.said += [it._replace(opens=not place) for place, it in enumerate(asked)]
    return activity


def _typed(prompt: str) -> list[str]:
    return [] if prompt.startswith(("/", "!")) else own_sentences(prompt)


def _of_catch(catch: Candidate, is_kept: bool) -> Activity:
    reference = f"{catch.session}#{catch.uuid}"
    activity = Activity([catch.session or reference], catch.time, catch.time)
    text = catch.text.partition(IN_REPLY_TO)[0]
    mention = Mention(text, catch.time, "session", reference, catch.session)
    if catch.kind == "decision":
        activity.decisions.append(mention)
    elif catch.kind in _INSTRUCTING_KINDS and not is_kept:
        activity.said.append(mention)
    return activity


def _drop_pasted_openings(activities: list[Activity]) -> None:
    """A long first prompt that comes again word for word is a template, and was said once."""
    seen = set()
    for activity in activities:
        if activity.said and (first := activity.said[0]).opens:
            opening = tuple(it.text for it in activity.said if it.reference == first.reference)
            if len(opening) >= _SENTENCES_IN_A_TEMPLATE and opening in seen:
                del activity.said[: len(opening)]
            seen.add(opening)


def _name_occasions(activities: list[Activity]) -> None:
    """Give one `occasion` to activities that share a tie, directly or through others."""
    leaders: dict[str, str] = {}

    def leader(tie: str) -> str:
        while (above := leaders.setdefault(tie, tie)) != tie:
            leaders[tie] = leaders[above]  # Shortens the way for the next call.
            tie = leaders[tie]
        return tie

    for activity in activities:
        for tie in activity.ties[1:]:
            leaders[leader(activity.id)] = leader(tie)
    for activity in activities:
        activity.occasion = leader(activity.id)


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
    changes = (change for change in store.history.since(since) if change.time < until)
    return Material(
        since,
        until,
        trail.records,
        activities_of(transcripts, trail.records, catches),
        [change for change in changes if not is_instruction_file(change.path)],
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
