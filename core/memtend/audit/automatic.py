"""Writing the factual part of records, in the background, from transcripts where they lie."""

import math
import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from pathlib import PurePath

from memtend.audit.formatter import with_facts
from memtend.audit.record import ASKED, LED_TO, MAIN, Record, is_on
from memtend.audit.trail import load
from memtend.audit.writer import own_file, records_of, write
from memtend.base.characters import counted, shortened
from memtend.base.clock import MINUTE
from memtend.base.errors import MemtendError
from memtend.history.audits import Audits
from memtend.sessions.archive import project_key
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.locations import find_transcripts, places_of_session
from memtend.sessions.policy import read_policy
from memtend.sessions.readers.transcript import read_transcript
from memtend.sessions.titles import title_of
from memtend.store.store import Store
from memtend.text.errors import telling_line
from memtend.text.markdown import prose_of
from memtend.text.secrets import mask, masked_line

_DECLINED = r"The user doesn't want to "
# Without a file written, it takes this many commands that do more than look, or this many calls.
_ENOUGH_COMMANDS = 3
_ENOUGH_CALLS = 20
_MOST = {"commands": 120, "errors": 30, "files": 60, "requests": 20}
_LONGEST_LINE = 240
_LONGEST_OUTCOME = 400
_TELLING_WORDS = 3


_READ_ONLY = frozenset(
    """ls ll cat bat head tail less more grep rg ag find fd tree wc pwd cd pushd popd echo printf
    which type file stat du df diff cut sort uniq tr jq nl date whoami ps lsof man basename dirname
    realpath""".split()  # noqa: SIM905
)
_READ_ONLY_CALL = re.compile(r"(?:sed -n|git (?:status|log|diff|show|branch|blame))\b")


def did_real_work(conversation: Conversation) -> bool:
    """Whether the run deserves a record."""
    calls = [turn for turn in conversation.turns if turn.role == "tool"]
    doing = sum(map(_does_something, calls))
    return bool(conversation.files) or doing >= _ENOUGH_COMMANDS or len(calls) >= _ENOUGH_CALLS


def facts_of(conversation: Conversation) -> Record:
    turns, cwd = conversation.turns, conversation.cwd
    calls = [turn for turn in turns if turn.role == "tool"]
    ran = (_command(turn, cwd) for turn in calls if _does_something(turn))
    commands = [command for command, _ in groupby(ran)]
    errors = dict.fromkeys(_error(turn, cwd) for turn in calls if turn.error)
    files = [_relative(file, cwd) for file in conversation.files]
    asked = [turn.text for turn in turns if turn.role == "person"]
    requests = [ASKED + _line(text) for text in asked if len(text.split()) >= _TELLING_WORDS]
    tools = Counter(turn.tool for turn in calls).most_common(8)
    used = "Used " + ", ".join(f"{tool} ({count})" for tool, count in tools)
    listed = {"requests": requests, "commands": commands, "errors": list(errors), "files": files}
    kept = {name: _first_and_last(items, _MOST[name]) for name, items in listed.items()}
    left_out = {name: len(listed[name]) - len(kept[name]) for name in listed}
    over = ", ".join(f"{count:,} {name}" for name, count in left_out.items() if count)
    return Record(
        "",
        conversation.started,
        masked_line(conversation.agent) or MAIN,
        masked_line(title_of(conversation)),
        conversation.session,
        _summary(conversation, calls),
        actions=(*kept["requests"], used, *([f"Not listed here: {over}"] if over else [])),
        commands=kept["commands"],
        errors=kept["errors"],
        files=kept["files"],
        automatic=True,
        parent=conversation.parent,
    )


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


def _summary(conversation: Conversation, calls: list[Turn]) -> str:
    minutes = max(round((conversation.ended - conversation.started) / MINUTE), 1)
    tally = (
        f"{title_of(conversation).rstrip('.')}: {counted(len(calls), 'tool call')} in "
        f"{counted(minutes, 'minute')}, {counted(len(conversation.files), 'file')} written."
    )
    last = next((turn.text for turn in reversed(conversation.turns) if turn.role == "agent"), "")
    prose = masked_line(re.sub(r"(?m)^(?:#+ .*|\|.*)$|\*\*", "", prose_of(last)))
    return f"{tally}\n\nLast reply: {shortened(prose, _LONGEST_OUTCOME)}" if prose else tally


def _does_something(turn: Turn) -> bool:
    return turn.is_command and not (_is_read_only(turn.text) or re.match(_DECLINED, turn.error))


def _command(turn: Turn, cwd: str) -> str:
    lines = _without_cwd(turn.text, cwd).replace("\\\n", " ").split("\n")
    return _line("; ".join(filter(None, map(str.strip, lines))))


def _error(turn: Turn, cwd: str) -> str:
    said = re.sub(r"</?tool_use_error>|^Exit code \d+\n", "", turn.error)
    if re.match(_DECLINED, said):
        said = f"Declined by the user. {said.partition('for the rejection:')[2]}"
    subject = shortened(_command(turn, cwd), 60) if turn.is_command else turn.tool
    return f"{subject}{LED_TO}{_line(_without_cwd(telling_line(mask(said)) or said, cwd))}"


def _line(text: str) -> str:
    return shortened(masked_line(text), _LONGEST_LINE)


def _without_cwd(text: str, cwd: str) -> str:
    return text.removeprefix(f"cd {cwd} && ").replace(f"{cwd}/", "") if len(cwd) > 1 else text


def _relative(file: str, cwd: str) -> str:
    path = PurePath(file)
    return _line(path.relative_to(cwd).as_posix() if cwd and path.is_relative_to(cwd) else file)


def _first_and_last(items: list[str], most: int) -> tuple[str, ...]:
    """At most `most` items, from both ends: how a session began and ended says the most."""
    return tuple(items if len(items) <= most else items[: most // 2] + items[-most // 2 :])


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


def _is_read_only(line: str) -> bool:
    """Whether the whole line, pipes and redirections included, changes nothing."""
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|\d?>\s?(?:&\d|/dev/null)", "", line)
    commands = filter(None, map(str.strip, re.split(r"[;&|\n]", unquoted)))
    return ">" not in unquoted and all(
        command.split()[0] in _READ_ONLY or _READ_ONLY_CALL.match(command) for command in commands
    )
