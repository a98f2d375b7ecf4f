"""Whether an accepted recommendation was carried out, and whether its problem stopped."""

from memtend.base.characters import counted
from memtend.learning.material import Material
from memtend.learning.observations import sessions_in
from memtend.learning.patterns.finding import evidence_for
from memtend.learning.recommendations import NOT_YET, WATCHED_WEEKS
from memtend.learning.topics import Sighting, Topic, Topics
from memtend.learning.trends import ENOUGH_SESSIONS
from memtend.learning.week import Week
from memtend.sessions.catching.sameness import is_known
from memtend.store.store import Store

# Patterns of these kinds are meant to go on: accepting one makes it the usual way.
_HABITS = ("commands", "decision")


def follow_up(store: Store, material: Material, week: Week) -> None:
    """Note how each accepted recommendation has fared. Call it after the week's are tracked.

    One that was carried out some weeks ago, and has not come back, gets no note.
    """
    topics = Topics(store.history.database)
    latest = topics.latest(week.label)
    for topic in topics.all().values():
        seen = latest.get(topic.id)
        if not seen or topic.state not in ("accepted", "done") or topic.decided >= week.end:
            continue
        done = _carried_out(store, topic, seen)
        is_recent = topic.decided >= week.shifted(-WATCHED_WEEKS).start
        is_back = seen.week == week.label and topic.kind not in _HABITS
        if is_recent or is_back or not done:
            effect = _effect(topics, topic, seen, material, week)
            topics.set_follow_up(
                topic.id, week.label, f"{done} {effect}" if done else NOT_YET + effect
            )


def _carried_out(store: Store, topic: Topic, seen: Sighting) -> str:
    if topic.state == "done":
        return f"Carried out: {topic.procedure}." if topic.procedure else "Carried out."
    if topic.is_pattern and is_known(store.catalog, seen.text):
        return "Carried out: memory now says it."
    changes = store.history.of_entry(topic.entry, 1) if topic.entry else []
    if changes and changes[0].time > topic.decided and changes[0].action != "draft":
        return f"Carried out: {topic.entry} has changed since."
    return ""


def _effect(topics: Topics, topic: Topic, seen: Sighting, material: Material, week: Week) -> str:
    is_found = seen.week == week.label
    if topic.kind == "overdue":
        return "Still overdue." if is_found else "No longer listed as overdue."
    if topic.is_pattern:
        evidence = tuple(evidence_for(topics.pattern(topic, seen), material))
    else:
        evidence = topics.evidence(seen) if is_found else ()
    since = max(topic.decided, week.start)
    if again := sessions_in(each for each in evidence if each.time >= since):
        verb = "It was followed" if topic.kind in _HABITS else "It happened again"
        return f"{verb} in {counted(again, 'session')}."
    sessions = len({each.occasion for each in material.activities if each.ended >= since})
    if sessions < ENOUGH_SESSIONS:
        return f"Too early to tell the effect, with {counted(sessions, 'session')} to go by."
    if topic.kind in _HABITS or not topic.is_pattern:
        return f"It did not come up in {sessions} sessions."
    return f"It stopped: not once in {sessions} sessions."
