"""A conversation laid out as lines, each of which knows its turn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal, NamedTuple

from memtend.base.characters import counted, printable
from memtend.sessions.conversation import Conversation, Role, Turn, words_of
from memtend_tui.showing import plain

_SPEAKERS: dict[Role, str] = {"person": "You", "agent": "Agent", "machine": "Machine text"}
_TOOLS_NAMED = 4


class Line(NamedTuple):
    """`turn` is the number of the turn that it belongs to."""

    turn: int
    role: Role
    part: Literal["gap", "speaker", "words", "failure"]
    text: str = ""


def lay_out(conversation: Conversation, *, tools: bool, machine: bool, moment: str) -> list[Line]:
    """`tools` unfolds the calls, and `machine` shows machine text. The `moment` always shows."""

    def wanted(turn: Turn) -> bool:
        return bool(moment) and turn.uuid == moment

    turns = [
        (number, turn)
        for number, turn in enumerate(conversation.turns)
        if machine or turn.role != "machine" or wanted(turn)
    ]
    lines: list[Line] = []
    speaker, day = "", ""
    for is_call, group in groupby(turns, lambda pair: pair[1].role == "tool"):
        run = list(group)
        for number, turn in run[:1] if is_call else run:
            role: Role = "agent" if is_call else turn.role
            lines.append(Line(number, turn.role, "gap"))
            if role != speaker or role != "agent":
                moment_of = datetime.fromtimestamp(turn.time)
                before, day = day, f"{moment_of:%a %d %b %Y}"
                when = f"{moment_of:%H:%M}" + f" · {day}" * (day != before) if turn.time else ""
                lines.append(Line(number, role, "speaker", f"{_SPEAKERS[role]}  {when}"))
            speaker = role
            if not is_call:
                words = printable(turn.text).expandtabs(4).strip("\n").split("\n")
                lines += [Line(number, role, "words", text) for text in words]
        if is_call and (tools or any(wanted(turn) for _, turn in run)):
            lines += [line for pair in run for line in _call(*pair, conversation.cwd)]
        elif is_call:
            lines.append(Line(run[0][0], "tool", "words", _folded([turn for _, turn in run])))
    return lines[1:]


def _call(number: int, turn: Turn, cwd: str) -> Iterator[Line]:
    words = words_of(turn._replace(error=""))
    yield Line(number, "tool", "words", f"- {plain(turn.tool)}  {plain(_within(words, cwd))}")
    if turn.error:
        yield Line(number, "tool", "failure", f"  ✗ {plain(turn.error)}")


def _folded(calls: Sequence[Turn]) -> str:
    names = Counter(plain(call.tool) for call in calls).most_common()
    parts = [name + f" ×{count}" * (count > 1) for name, count in names[:_TOOLS_NAMED]]
    if rest := names[_TOOLS_NAMED:]:
        parts.append(counted(len(rest), "other"))
    failed = sum(bool(call.error) for call in calls)
    return f"▸ {', '.join(parts)}" + f" · {failed} failed" * bool(failed)


def _within(path: str, folder: str) -> str:
    """The path as seen from the folder, by the rules of whichever system recorded it."""
    return path.removeprefix(f"{folder}/").removeprefix(f"{folder}\\") if folder else path
