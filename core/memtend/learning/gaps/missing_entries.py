"""Topics that the person keeps bringing up, and that memory does not mention."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from memtend.base.characters import counted
from memtend.learning.activities import Mention
from memtend.learning.material import Material, window_start
from memtend.learning.observations import Gap, Pattern
from memtend.learning.patterns.support import Occurrence, evidence_of, recurs
from memtend.learning.week import Week
from memtend.search.likeness import Terms, terms_of
from memtend.store.store import Store
from memtend.text.common_words import is_common
from memtend.text.gist import gist_of
from memtend.text.words import phrase, split_words

_MOST_GAPS = 3
_MOST_LOOKED_UP = 50
_FEWEST_DAYS = 2
_WORD = re.compile(r"[^\W\d_][\w'’./-]*\w|\S")
# Words that come up in any project, and call for no entry.
_TRADE = terms_of(
    """git github gitlab pull request pr merge conflict commit push branch rebase review unit
    integration lint ci failing flaky typo readme changelog documentation refactor implement debug
    investigate feature claude codex gemini api ui url json yaml html css http sql cli ide python
    javascript typescript markdown edge coverage bump upgrade page screen button endpoint cleanup
    monday tuesday wednesday thursday friday saturday sunday"""
)


def missing_entries(
    store: Store, material: Material, patterns: list[Pattern], week: Week
) -> Iterator[Gap]:
    """The most frequent such topics, leaving out those that a pattern already covers."""
    topics: defaultdict[Terms, list[tuple[str, Occurrence]]] = defaultdict(list)
    start, end = window_start(week), week.end
    for occurrence in _talk(material):
        if start <= occurrence.mention.time < end:
            for topic in _topics(occurrence.text):
                topics[gist_of(topic).terms].append((topic, occurrence))
    covered = [gist_of(pattern.text).terms for pattern in patterns]
    quoted = {it.quote for pattern in patterns for it in pattern.evidence}
    ranked = sorted(topics.items(), key=lambda it: (-len(it[1]), -len(it[0]), it[1][0][0]))
    gaps = 0
    for terms, found in ranked[:_MOST_LOOKED_UP]:
        name = found[-1][0]
        occurrences = [occurrence for _, occurrence in found if occurrence.text not in quoted]
        if not recurs(occurrences, week) or any(terms <= it for it in covered):
            continue
        evidence = evidence_of(occurrences)
        days = {date.fromtimestamp(it.time) for it in evidence}
        # The same sentence every time is a routine, not a topic.
        is_varied = len({it.quote for it in evidence}) > 1
        if len(days) >= _FEWEST_DAYS and is_varied and not _is_known(store, name):
            quoted.update(occurrence.text for occurrence in occurrences)
            sessions = counted(len(evidence), "session")
            text = f"“{name}” came up in {sessions}, and no entry mentions it."
            yield Gap("missing-entry", text, evidence, subject=name.casefold())
            if (gaps := gaps + 1) == _MOST_GAPS:
                return


def _talk(material: Material) -> Iterator[Occurrence]:
    """What the person said or, where no transcript tells that, what a record is about."""
    heard = set()
    for activity in material.activities:
        for mention in activity.said:
            heard.add(activity.occasion)
            yield Occurrence(activity.occasion, mention)
    for it in material.records:
        if (occasion := material.occasion_of(it)) not in heard:
            yield Occurrence(
                occasion, Mention(it.summary, it.time, "audit", it.reference, it.session)
            )


def _topics(sentence: str) -> set[str]:
    """Proper names, and pairs of telling words."""
    words = _WORD.findall(sentence)
    telling = [word if _is_telling(word) else "" for word in words]
    names = {
        word
        for before, word in zip(words, telling[1:], strict=False)
        if word[:1].isupper() and before not in ".!?:" and not is_common(word.lower())
    }
    return names | {f"{one} {other}" for one, other in pairwise(telling) if one and other}


def _is_telling(word: str) -> bool:
    if not word.replace("-", "").isalnum() or word.endswith(("ed", "ly")):
        return False
    return bool(gist_of(word).telling - _TRADE)


def _is_known(store: Store, topic: str) -> bool:
    query = " AND ".join(map(phrase, split_words(topic)))
    named = terms_of(topic) <= terms_of(store.project.name)
    return named or any(it.kind != "handoff" for _, it in store.catalog.matching(query, 0, 2))
