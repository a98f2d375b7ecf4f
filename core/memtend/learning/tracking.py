"""Recognising this week's patterns and gaps as topics of earlier runs, so that ids hold."""

from collections.abc import Iterable, Sequence

from memtend.base.text import one_line
from memtend.learning.material import Material
from memtend.learning.observations import Evidence, Gap, Pattern
from memtend.learning.patterns.finding import occurrences, same_pattern
from memtend.learning.recommendations import WATCHED_WEEKS
from memtend.learning.topics import ORIGIN, Sighting, Topics, sessions_in
from memtend.learning.week import Week
from memtend.sessions.catching.sameness import is_known
from memtend.store.store import Store


class Tracker:
    """Make it before the week is cleared, since a rerun goes by the last run's evidence too."""

    def __init__(self, store: Store, week: Week) -> None:
        self._catalog = store.catalog
        self.week = week
        self.topics = topics = Topics(store.history.database)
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
            self.keep_pattern(pattern, advised=not ignored & _cited([pattern.evidence]))
        for gap in gaps:
            self._keep_gap(gap)
        self._count_others(material)

    def keep_pattern(self, pattern: Pattern, advised: bool = True) -> None:
        ids = [id for id, other in self._patterns if _is_same_pattern(pattern, other)]
        if pattern.by_model and self._placed.intersection(ids):
            return
        seen = Sighting(
            0,
            self.week.label,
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
        seen = Sighting(0, self.week.label, count, True, True, text=one_line(gap.text))
        self._place(ids, gap, seen._replace(subject=gap.subject))

    def _place(self, ids: list[int], found: Pattern | Gap, seen: Sighting) -> int:
        entry = found.entry if isinstance(found, Gap) else ""
        id = next((id for id in ids if id not in self._placed), None)
        id = id or self.topics.add(found.kind, entry, seen, found.evidence)
        self.topics.put(seen._replace(topic=id), found.evidence)
        self._placed.add(id)
        return id

    def _count_others(self, material: Material) -> None:
        """Earlier patterns that are too rare to be found now, which is how fading shows."""
        label, since = self.week.label, self.week.shifted(-WATCHED_WEEKS).label
        claimed = {seen.topic for seen in self.topics.sightings("week = ?", label)}
        for id, seen in self.topics.latest(label).items():
            topic = self._known.get(id)
            if topic and topic.is_pattern and id not in claimed and seen.week >= since:
                evidence = occurrences(self.topics.pattern(topic, seen), material)
                self.topics.put(Sighting(id, label, self._sessions(evidence)), ())

    def _sessions(self, evidence: Iterable[Evidence]) -> int:
        """Evidence reaches back into earlier weeks, which have their own counts."""
        return sessions_in(each for each in evidence if self.week.holds(each.time))


def _cited(groups: Iterable[Iterable[Evidence]]) -> set[str]:
    return {each.reference for evidence in groups for each in evidence if each.source != "entry"}


def _is_same_pattern(ours: Pattern, theirs: Pattern) -> bool:
    return ours.kind == theirs.kind and (_share_a_quote(ours, theirs) or same_pattern(ours, theirs))


def _is_same_gap(ours: Gap, theirs: Gap) -> bool:
    if (ours.kind, ours.entry) != (theirs.kind, theirs.entry):
        return False
    # One record may name a third agent, so a shared quote says nothing of which two are meant.
    return ours.subject == theirs.subject or (
        ours.kind != "missing-notes" and _share_a_quote(ours, theirs)
    )


def _share_a_quote(ours: Pattern | Gap, theirs: Pattern | Gap) -> bool:
    """One record can bear out several things, so its reference alone does not tell."""
    quoted = {(each.reference, each.quote) for each in ours.evidence}
    return any((each.reference, each.quote) in quoted for each in theirs.evidence)
