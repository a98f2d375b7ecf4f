"""Transcripts, audit records and catches in one shape, grouped by the session they belong to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memtend.base.characters import shortened
from memtend.learning.audit.narrative import commands_in, corrections_in, errors_in
from memtend.learning.audit.record import ASKED, LED_TO, Record
from memtend.learning.observations import Evidence, Source
from memtend.sessions.catching.candidates import Candidate
from memtend.sessions.catching.kinds import IN_REPLY_TO
from memtend.sessions.catching.prose import own_sentences
from memtend.sessions.conversation import Conversation, Turn
from memtend.text.secrets import masked_line

LONGEST_QUOTE = 200

_SENTENCES_IN_A_TEMPLATE = 4
_INSTRUCTING_KINDS = ("correction", "pattern", "workflow")


class Mention(NamedTuple):
    """A sentence, command or error, with where it came from.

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
    commands: list[Mention] = field(default_factory=list)
    errors: list[Mention] = field(default_factory=list)
    occasion: str = ""

    @property
    def id(self) -> str:
        """Its session's id or, if it names none, its own reference."""
        return self.ties[0]

    def between(self, since: float, until: float) -> "Activity":
        if since <= self.started and self.ended < until:
            return self
        said, decisions, commands, errors = (
            [mention for mention in mentions if since <= mention.time < until]
            for mentions in (self.said, self.decisions, self.commands, self.errors)
        )
        return replace(self, said=said, decisions=decisions, commands=commands, errors=errors)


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
        elif turn.is_command:
            activity.commands.append(mention(turn, turn.text))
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
    activity.commands = mentions(record.commands)
    activity.errors = mentions(it.partition(LED_TO)[2] or it for it in record.errors)
    if not (record.automatic or is_kept):
        activity.commands = activity.commands or mentions(commands_in(record))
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
