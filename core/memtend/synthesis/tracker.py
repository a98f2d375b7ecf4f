"""Following patterns, gaps and recommendations from week to week, so that ids hold."""

from collections.abc import Iterable, Sequence

from memtend.base.characters import counted, one_line
from memtend.search.similar import is_known
from memtend.store.store import Store
from memtend.synthesis.material import Material
from memtend.synthesis.observations import (
    FOUND_BY_RULES,
    Evidence,
    Gap,
    Pattern,
    Remark,
    sessions_in,
)
from memtend.synthesis.patterns import evidence_for, same_pattern
from memtend.synthesis.recommendations import NOT_YET, WATCHED_WEEKS
from memtend.synthesis.topics import (
    ADVICE,
    ENOUGH_SESSIONS,
    ORIGIN,
    REMARK,
    Sighting,
    Topic,
    Topics,
)
from memtend.synthesis.week import Week
from memtend.text.sameness import is_repeat

_MOST_REMARKS = 5
# Of any other kind, memtend cannot tell whether it came back.
_LOOKED_FOR = (*FOUND_BY_RULES, "ignored-rule")


class Tracker:
    """Stores a week's patterns, gaps and remarks, each under its earlier topic or a new one.

    Create it before the week is cleared, since a rerun also matches against the last run's
    evidence.
    """

    def __init__(self, store: Store, week: Week) -> None:
        self._catalog = store.catalog
        self._week = week
        self._topics = topics = Topics(store.history.database)
        self._known = known = topics.all()
        self._latest = topics.latest()
        wordings = [
            *topics.sightings("found AND week = ?", week.label),
            *self._latest.values(),
            *topics.sightings("found AND week = ?", ORIGIN),
        ]
        pairs = [(known[seen.topic], seen) for seen in dict.fromkeys(wordings)]
        # Where two would fit, what the person decided on comes first.
        pairs.sort(key=lambda pair: pair[0].state == "open")
        self._patterns = [(it.id, topics.pattern(it, seen)) for it, seen in pairs if it.is_pattern]
        self._gaps = [(it.id, topics.gap(it, seen)) for it, seen in pairs if it.is_gap]
        self._placed: set[int] = set()

    def keep(self, material: Material, patterns: Sequence[Pattern], gaps: Sequence[Gap]) -> None:
        """One problem gets one recommendation, even if it is both a pattern and a gap."""
        ignored = _cited(gap.evidence for gap in gaps if gap.kind == "ignored-rule")
        for pattern in patterns:
            self._keep_pattern(pattern, advised=not ignored & _cited([pattern.evidence]))
        for gap in gaps:
            self._keep_gap(gap)
        self._count_others(material)

    def keep_claims(self, claims: Iterable[Pattern | Remark]) -> None:
        for claim in claims:
            if isinstance(claim, Pattern):
                self._keep_pattern(claim)
            else:
                self._keep_remark(claim)

    def _keep_remark(self, remark: Remark) -> None:
        """Replace an earlier one on the same evidence, so that reruns do not pile them up."""
        topics, week = self._topics, self._week.label
        of_remarks = "topic IN (SELECT id FROM topics WHERE kind = ?)"
        earlier = topics.sightings(f"found AND week = ? AND {of_remarks}", week, REMARK)
        same = [
            each
            for each in earlier
            if is_repeat(each.text, remark.text) or {*topics.evidence(each)} == {*remark.evidence}
        ]
        seen = Sighting(0, week, found=True, by_model=True, text=remark.text)
        if same or len(earlier) < _MOST_REMARKS:
            id = same[0].topic if same else topics.add(REMARK, "", seen, remark.evidence)
            topics.put(seen._replace(topic=id), remark.evidence)

    def _keep_pattern(self, pattern: Pattern, advised: bool = True) -> None:
        ids = [id for id, other in self._patterns if _is_same_pattern(pattern, other)]
        if pattern.by_model and self._placed.intersection(ids):
            return
        seen = Sighting(
            0,
            self._week.label,
            self._sessions(pattern.evidence),
            found=True,
            advised=advised and not is_known(self._catalog, pattern.text),
            by_model=pattern.by_model,
            confidence=pattern.confidence,
            text=one_line(pattern.text),
            steps="\n".join(map(one_line, pattern.steps)),
        )
        self._patterns.append((self._place(ids, pattern, seen), pattern))

    def _keep_gap(self, gap: Gap) -> None:
        ids = [id for id, other in self._gaps if _is_same_gap(gap, other)]
        count = self._sessions(gap.evidence)
        seen = Sighting(
            0,
            self._week.label,
            count,
            found=True,
            advised=True,
            text=one_line(gap.text),
            subject=gap.subject,
        )
        self._place(ids, gap, seen)

    def _place(self, ids: list[int], found: Pattern | Gap, seen: Sighting) -> int:
        """Store the sighting under the first of `ids` not yet used this week, or a new topic."""
        entry = found.entry if isinstance(found, Gap) else ""
        id = next((id for id in ids if id not in self._placed), None)
        id = id or self._topics.add(found.kind, entry, seen, found.evidence)
        self._topics.put(seen._replace(topic=id), found.evidence)
        self._placed.add(id)
        return id

    def _count_others(self, material: Material) -> None:
        """Count earlier patterns that are now too rare to be found, so that they show as fading."""
        label, since = self._week.label, self._week.shifted(-WATCHED_WEEKS).label
        claimed = {seen.topic for seen in self._topics.sightings("week = ?", label)}
        for id, seen in self._topics.latest(label).items():
            topic = self._known.get(id)
            if topic and topic.kind in FOUND_BY_RULES and id not in claimed and seen.week >= since:
                evidence = evidence_for(self._topics.pattern(topic, seen), material)
                self._topics.put(Sighting(id, label, self._sessions(evidence)), ())

    def _sessions(self, evidence: Iterable[Evidence]) -> int:
        """How many of this week's sessions it comes from."""
        return sessions_in(each for each in evidence if self._week.holds(each.time))


def _cited(groups: Iterable[Iterable[Evidence]]) -> set[str]:
    return {each.reference for evidence in groups for each in evidence if each.source != "entry"}


def _is_same_pattern(ours: Pattern, theirs: Pattern) -> bool:
    return ours.kind == theirs.kind and (_share_a_quote(ours, theirs) or same_pattern(ours, theirs))


def _is_same_gap(ours: Gap, theirs: Gap) -> bool:
    return (ours.kind, ours.entry) == (theirs.kind, theirs.entry)


def _share_a_quote(ours: Pattern | Gap, theirs: Pattern | Gap) -> bool:
    """One record can bear out several things, so its reference alone does not tell."""
    quoted = {(each.reference, each.quote) for each in ours.evidence}
    return any((each.reference, each.quote) in quoted for each in theirs.evidence)


def keep_advice(topics: Topics, week: Week, advice: Remark) -> int:
    """Store it under the topic that says the same or rests on the same, if any. Returns the id."""
    earlier = topics.sightings("found AND topic IN (SELECT id FROM topics WHERE kind = ?)", ADVICE)
    same = (
        each.topic
        for each in earlier
        if is_repeat(advice.text, each.text) or {*topics.evidence(each)} == {*advice.evidence}
    )
    seen = Sighting(0, week.label, found=True, advised=True, by_model=True, text=advice.text)
    id = next(same, None) or topics.add(ADVICE, "", seen, advice.evidence)
    topics.put(seen._replace(topic=id), advice.evidence)
    return id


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
        is_back = seen.week == week.label and topic.kind in _LOOKED_FOR
        if is_recent or is_back or not done:
            effect = _effect(topics, topic, seen, material, week)
            note = f"{done or NOT_YET} {effect}"
            topics.set_follow_up(topic.id, week.label, note.strip())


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
    if topic.kind not in _LOOKED_FOR:
        return ""
    if topic.is_pattern:
        evidence = tuple(evidence_for(topics.pattern(topic, seen), material))
    else:
        evidence = topics.evidence(seen) if is_found else ()
    since = max(topic.decided, week.start)
    if again := sessions_in(each for each in evidence if each.time >= since):
        return f"It happened again in {counted(again, 'session')}."
    sessions = len({each.occasion for each in material.activities if each.ended >= since})
    if sessions < ENOUGH_SESSIONS:
        return f"Too early to tell the effect, with {counted(sessions, 'session')} to go by."
    if not topic.is_pattern:
        return f"It did not come up in {sessions} sessions."
    return f"It stopped: not once in {sessions} sessions."
