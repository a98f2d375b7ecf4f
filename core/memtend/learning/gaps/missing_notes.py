"""Agents that changed the same files without a word to each other."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from memtend.base.characters import counted
from memtend.learning.activities import Mention
from memtend.learning.audit.record import EVERYONE, Record
from memtend.learning.material import Material
from memtend.learning.observations import Gap
from memtend.learning.week import Week

_FEWEST_HANDOVERS = 2
_MOST_GAPS = 5
_FILES_NAMED = 3
_MOST_EVIDENCE = 6
# Everyone writes to these, and nobody needs telling.
_COMMON_FILE = re.compile(
    r"(?:^|[/\\])(?:changelog|readme|memory|index|message|todo)\.md$|[.-]lock(?:\.\w+)?$|go\.sum$",
    re.IGNORECASE,
)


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
    for found in sorted(handovers.values(), key=len, reverse=True)[:_MOST_GAPS]:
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
