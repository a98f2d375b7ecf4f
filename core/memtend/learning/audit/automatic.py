"""Writing the factual part of records, in the background, from transcripts where they lie."""

import math
import os
import time
from collections.abc import Iterator
from datetime import date

from memtend.base.errors import MemtendError
from memtend.history.audits import Audits
from memtend.learning.audit.facts import did_real_work, facts_of
from memtend.learning.audit.files import is_on
from memtend.learning.audit.reading import load
from memtend.learning.audit.record import Record
from memtend.learning.audit.rendering import with_facts
from memtend.learning.audit.writing import own_file, records_of, write
from memtend.sessions.archive import project_key
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.keeping.policy import read_policy
from memtend.sessions.keeping.reading import read_transcript
from memtend.sessions.locating import find_transcripts, places_of_session
from memtend.store.store import Store


def audit_sessions(store: Store, transcript: str) -> None:
    """Record this transcript, and any earlier one that has grown: not all report their end."""
    audits = Audits(store.history.database)
    if _is_excluded(str(store.project)):
        return
    audits.follow(transcript)
    problems = []
    for path, seen in audits.followed():
        places = places_of_session(path)
        files = list(find_transcripts(places)) if places else []
        size = sum(file.stat().st_size for file in files)
        if size != seen:
            for file in files:
                try:
                    if conversation := read_transcript(file):
                        record_session(store, conversation)
                except (MemtendError, OSError) as error:
                    problems.append(f"No audit record for {file}: {error}")
            audits.mark(path, size)
    if problems:
        raise MemtendError(problems[0])


def record_session(store: Store, conversation: Conversation) -> Record | None:
    """Write or renew the factual part of its record for each day. Returns the last, if any."""
    if not is_on() or _is_excluded(conversation.cwd):
        return None
    records = [_record_day(store, day) for day in _by_day(conversation) if did_real_work(day)]
    return records[-1] if records else None


def _by_day(conversation: Conversation) -> Iterator[Conversation]:
    """Split it by day, so that the work of a resumed session counts for the right week."""
    days: dict[date, list[Turn]] = {}
    moment = conversation.started
    for turn in conversation.turns:
        moment = turn.time or moment
        days.setdefault(date.fromtimestamp(moment), []).append(turn)
    for day, turns in days.items():
        known = (conversation.started, conversation.ended, *(turn.time for turn in turns))
        times = [each for each in known if date.fromtimestamp(each) == day]
        yield conversation._replace(turns=turns, started=min(times), ended=max(times))


def _record_day(store: Store, conversation: Conversation) -> Record | None:
    facts = facts_of(conversation)
    facts = facts._replace(time=facts.time or time.time())
    audits = Audits(store.history.database)
    with store.lock.transaction():
        if audits.is_forgotten(facts.session, facts.parent):
            return None
        reference = _written_before(store, audits, facts) or _begun(store, conversation, facts)
        record = write(store, reference, facts, with_facts)
        audits.put(facts.session, facts.parent, record.reference)
    return record


def _is_excluded(cwd: str) -> bool:
    return bool(read_policy().objection(cwd, project_key(cwd) or "", math.inf))


def _written_before(store: Store, audits: Audits, facts: Record) -> str:
    """The reference of this session's automatic record for the day, or ""."""
    reference = audits.references(facts.session).get(str(date.fromtimestamp(facts.time)))
    if not reference or not os.path.exists((file := own_file(store, reference)).path):
        return ""
    # The name of a deleted record may have gone to another since.
    return reference if load(file).session in (facts.session, facts.parent) else ""


def _begun(store: Store, conversation: Conversation, facts: Record) -> str:
    """The reference of a record that the agent started for this run itself, or "".

    A subagent knows only its parent's session id, so its record is told by its time.
    """
    records = records_of(store, facts.agent, facts.time, max(conversation.ended, facts.time))
    own = [record for record in records if record.session == facts.session]
    if own:
        return max(own, key=lambda record: record.automatic).reference
    calls = (f"{turn.tool} {turn.text}" for turn in conversation.turns if turn.role == "tool")
    if not facts.parent or not any("__audit " in call or "audit add" in call for call in calls):
        return ""
    during = [
        record.reference
        for record in records
        if record.session == facts.parent
        and not record.automatic
        and int(facts.time) <= record.time <= conversation.ended
    ]
    return during[0] if len(during) == 1 else ""
