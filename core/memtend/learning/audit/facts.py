"""The factual part of a record, as a transcript tells it."""

import re
from collections import Counter
from itertools import groupby
from pathlib import PurePath

from memtend.base.characters import counted, shortened
from memtend.base.clock import MINUTE
from memtend.learning.audit.record import ASKED, LED_TO, MAIN, Record
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.describing import title_of
from memtend.text.errors import telling_line
from memtend.text.secrets import mask, masked_line
from memtend.text.shell import only_looks

_DECLINED = r"The user doesn't want to "
# Without a file written, it takes this many commands that do more than look, or this many calls.
_ENOUGH_COMMANDS = 3
_ENOUGH_CALLS = 20
_MOST = {"commands": 120, "errors": 30, "files": 60, "requests": 20}
_LONGEST_LINE = 240
_LONGEST_OUTCOME = 400
_TELLING_WORDS = 3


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


def _summary(conversation: Conversation, calls: list[Turn]) -> str:
    minutes = max(round((conversation.ended - conversation.started) / MINUTE), 1)
    tally = (
        f"{title_of(conversation).rstrip('.')}: {counted(len(calls), 'tool call')} in "
        f"{counted(minutes, 'minute')}, {counted(len(conversation.files), 'file')} written."
    )
    last = next((turn.text for turn in reversed(conversation.turns) if turn.role == "agent"), "")
    prose = masked_line(re.sub(r"(?m)^(?:#+ .*|```.*|\|.*)$|\*\*", "", last))
    return f"{tally}\n\nLast reply: {shortened(prose, _LONGEST_OUTCOME)}" if prose else tally


def _does_something(turn: Turn) -> bool:
    return turn.is_command and not (only_looks(turn.text) or re.match(_DECLINED, turn.error))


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
