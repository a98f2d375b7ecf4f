"""A week's gaps: ignored rules, missing entries and notes, and commitments past their day."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from memtend.audit.record import EVERYONE, Record
from memtend.base.characters import counted
from memtend.base.clock import YEAR
from memtend.folder.entry import Entry
from memtend.inbox import cues
from memtend.inbox.proposals import Candidates
from memtend.inbox.prose import wording
from memtend.search.similar import rule_for
from memtend.store.store import Store
from memtend.synthesis.material import Material, Mention, window_start
from memtend.synthesis.observations import Gap, Pattern
from memtend.synthesis.repeats import Occurrence, evidence_of, force_of, occurrences_of, recurs
from memtend.synthesis.week import Week
from memtend.text.claims import Terms, terms_of
from memtend.text.common_words import is_common
from memtend.text.dates import due_date
from memtend.text.gist import gist_of
from memtend.text.words import phrase, split_words

_NANOSECONDS = 1e9


_MOST_TOPICS = 3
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


_FEWEST_HANDOVERS = 2
_MOST_HANDOVERS = 5
_FILES_NAMED = 3
_MOST_EVIDENCE = 6
# Everyone writes to these, and nobody needs telling.
_COMMON_FILE = re.compile(
    r"(?:^|[/\\])(?:changelog|readme|memory|index|message|todo)\.md$|[.-]lock(?:\.\w+)?$|go\.sum$",
    re.IGNORECASE,
)


_SAME_SUBJECT = 0.6
_PROMISES = [cue.pattern for cue in cues.CUES if cue.kind == "commitment"]
_AGENT_PROMISE = re.compile(
    r"\b(?:will|must|to do|todo|promised|committed to)\b.{3,160}\b(?:by|before)\b"
)
_DONE = re.compile(r"\b(?:done|sent|wrote|written|made|gave|paid|is (?:out|live)|\w{2,}[^e\W]ed)\b")
_NOT_DONE = re.compile(
    r"n't\b|\b(?:not|never|still|yet|will|need|needs|todo|promised|started|postponed|delayed|wip)\b"
    r"|'ll\b|\?"
)
_OF_ANY_PROMISE = terms_of(
    """promised committed owe deadline due today tonight tomorrow week month end eod eow eom send
    ready finish deliver give latest monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december"""
)


def ignored_rules(
    store: Store, material: Material, patterns: list[Pattern], week: Week
) -> Iterator[Gap]:
    rules: dict[str, tuple[Entry, str] | None] = {}
    # A pattern's wordings stand for each other, so one that meets the rule is enough.
    for pattern in patterns:
        if pattern.kind == "correction":
            wordings = [it.quote for it in reversed(pattern.evidence)]
            found = (rule_for(store.catalog, it) for it in dict.fromkeys([pattern.text, *wordings]))
            rules |= dict.fromkeys(wordings, next(filter(None, found), None))
    start, end = week.start, week.end
    repeats: defaultdict[Entry, list[tuple[str, Occurrence]]] = defaultdict(list)
    for occurrence in occurrences_of("correction", material.activities):
        if start <= occurrence.mention.time < end:
            if occurrence.text not in rules and force_of(occurrence.mention) == "correction":
                rules[occurrence.text] = rule_for(store.catalog, occurrence.text)
            if known := rules.get(occurrence.text):
                repeats[known[0]].append((known[1], occurrence))
    for entry, found_again in repeats.items():
        written = {rule: _written(store, entry, rule) for rule in dict(found_again)}
        if late := [(rule, it) for rule, it in found_again if it.mention.time > written[rule]]:
            rule = late[-1][0]
            source = Mention(rule, written[rule], "entry", entry.path, "").evidence()
            evidence = evidence_of(occurrence for _, occurrence in late)
            text = (
                f"{entry.path} says “{source.quote}”, "
                f"yet you had to say it again in {counted(len(evidence), 'session')}."
            )
            yield Gap("ignored-rule", text, (source, *evidence), entry.path)


def _written(store: Store, entry: Entry, rule: str) -> float:
    """When the entry first had the rule's words. History may have met the file long after."""
    terms = gist_of(rule).terms
    for change in reversed(store.history.of_entry(entry.path)):
        if terms <= gist_of(store.history.text(change.after)).terms:
            return min(change.time, change.after_modified_ns / _NANOSECONDS or change.time)
    return entry.modified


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
            if (gaps := gaps + 1) == _MOST_TOPICS:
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


def missing_notes(material: Material, week: Week) -> Iterator[Gap]:
    """Pairs of agents between which files passed, across sessions, with no note from either."""
    notes = {
        (record.agent.casefold(), note.to.casefold())
        for record in material.records
        if record.time >= week.previous.start
        for note in record.notes
    }
    writers: defaultdict[str, list[Record]] = defaultdict(list)
    start, end = week.start, week.end
    for record in material.records:
        for file in record.files if start <= record.time < end else ():
            if not _COMMON_FILE.search(file):
                writers[file].append(record)
    handovers: defaultdict[tuple[str, str], list[tuple[str, Record, Record]]] = defaultdict(list)
    for file, records in writers.items():
        for earlier, later in pairwise(records):
            one, other = sorted((earlier.agent.casefold(), later.agent.casefold()))
            sessions = {material.occasion_of(it) for it in (earlier, later)}
            is_told = any(
                (sender, to) in notes
                for sender in (one, other)
                for to in {one, other, EVERYONE} - {sender}
            )
            if one != other and len(sessions) > 1 and not is_told:
                handovers[one, other].append((file, earlier, later))
    for found in sorted(handovers.values(), key=len, reverse=True)[:_MOST_HANDOVERS]:
        if len(found) >= _FEWEST_HANDOVERS:
            yield _gap(found)


def _gap(handovers: list[tuple[str, Record, Record]]) -> Gap:
    files = list(dict.fromkeys(file for file, _, _ in handovers))
    listed = ", ".join(files[:_FILES_NAMED])
    if rest := len(files[_FILES_NAMED:]):
        listed += f" and {counted(rest, 'more file')}"
    mentions = {
        it.reference: Mention(
            f"{it.agent} changed {file}", it.time, "audit", it.reference, it.session
        )
        for file, *records in handovers
        for it in records
    }
    latest = sorted(mentions.values(), key=lambda it: it.time)[-_MOST_EVIDENCE:]
    one, other = sorted(record.agent for record in handovers[0][1:])
    text = f"{one} and {other} both changed {listed}, and left each other no note."
    evidence = tuple(mention.evidence() for mention in latest)
    return Gap("missing-notes", text, evidence, subject=f"{one}, {other}".casefold())


def overdue(store: Store, material: Material, week: Week) -> Iterator[Gap]:
    """The unkept promises whose day falls within the material. Earlier ones cannot be judged."""
    now = min(week.end, time.time())
    first, today = date.fromtimestamp(material.since), date.fromtimestamp(now)
    later: list[Terms] = []
    deeds: list[tuple[float, Terms]] | None = None
    for promise in sorted(_promises(store, material), key=lambda it: -it.time):
        subject = _subject(promise.text)
        due = due_date(promise.text, date.fromtimestamp(promise.time))
        # The latest word on a subject holds, so a date that was moved is not missed.
        if (
            promise.time >= now
            or not due
            or not subject
            or any(_covers(it, subject) for it in later)
        ):
            continue
        later.append(subject)
        if first <= due < today:
            deeds = list(_deeds(material)) if deeds is None else deeds
            if not any(promise.time < when < now and _covers(it, subject) for when, it in deeds):
                evidence = promise.evidence()
                text = f"Due on {due}, with no sign that it was done: “{evidence.quote}”"
                yield Gap("overdue", text, (evidence,), subject=f"{due} {evidence.quote}")


def _promises(store: Store, material: Material) -> Iterator[Mention]:
    dismissed = set()
    for it in Candidates(store.history.database).sayings(material.until - YEAR, material.until):
        reference = f"{it.session}#{it.uuid}"
        if it.kind == "commitment" and it.state == "rejected":
            dismissed.add(reference)
        elif it.kind == "commitment":
            yield Mention(it.text, it.time, "session", reference, it.session)
    said = (mention for activity in material.activities for mention in activity.said)
    yield from (it for it in said if it.reference not in dismissed and _is_promise(it.text))
    for record in material.records:
        for text in (*(it.text for it in record.decisions), *(it.text for it in record.notes)):
            if _AGENT_PROMISE.search(text.lower()):
                yield Mention(text, record.time, "audit", record.reference, record.session)


def _is_promise(sentence: str) -> bool:
    words = wording(sentence)
    is_promise = any(cue.search(words) for cue in _PROMISES)
    return is_promise and not cues.QUESTION.search(words) and not cues.DOUBT.search(words)


def _deeds(material: Material) -> Iterator[tuple[float, Terms]]:
    """When each thing was reported as done, and its terms."""
    done = [(commit.time, commit.subject) for commit in material.commits]
    done += [(it.time, text) for it in material.records for text in (it.summary, *it.actions)]
    said = (mention for activity in material.activities for mention in activity.said)
    done += [(it.time, it.text) for it in said if _DONE.search(it.text.lower())]
    return (
        (when, gist_of(text).terms) for when, text in done if not _NOT_DONE.search(wording(text))
    )


def _subject(promise: str) -> Terms:
    gist = gist_of(promise)
    terms = (gist.telling - _OF_ANY_PROMISE) or (gist.terms - _OF_ANY_PROMISE)
    return frozenset(term for term in terms if not term[0].isdigit())


def _covers(terms: Terms, subject: Terms) -> bool:
    return len(terms & subject) >= min(_SAME_SUBJECT * len(subject), 3)


def find_gaps(store: Store, material: Material, patterns: list[Pattern], week: Week) -> list[Gap]:
    store.catch_up()
    return [
        *ignored_rules(store, material, patterns, week),
        *overdue(store, material, week),
        *missing_notes(material, week),
        *missing_entries(store, material, patterns, week),
    ]
