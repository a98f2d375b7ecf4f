"""A conversation on screen: the person, the agent and its tools, each in their own look."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from textual.strip import Strip

from memtend.base.characters import counted, printable
from memtend.sessions.conversation import Conversation, Role, Turn, words_of
from memtend_tui.untrusted import plain
from memtend_tui.widgets.highlighting import Highlighter, Span, highlighted
from memtend_tui.widgets.lists import words_like
from memtend_tui.widgets.reader import Reader

_SPEAKERS: dict[Role, str] = {"person": "You", "agent": "Agent", "machine": "Machine text"}
_TOOLS_NAMED = 4


_MARGIN = "  "
_TURN = attrgetter("turn")
_COLORS = {"person": "heading", "agent": "agent", "machine": "reason"}
_CONTEXT_LINES = 3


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


class Transcript(Reader):
    COMPONENT_CLASSES = {"syntax--agent", "syntax--failure", "syntax--moment"}
    DEFAULT_CSS = """
    Transcript {
        .syntax--agent { color: $secondary; text-style: bold; }
        .syntax--failure { color: $error; }
        .syntax--moment { color: $accent; text-style: bold; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._conversation = Conversation("", "", "", [])
        self._parts: list[Line] = []
        self._moment = ""
        self._lit = words_like("")
        self._highlighters: dict[int, Highlighter] = {}
        self.tools = self.machine = False

    def open(self, conversation: Conversation, moment: str = "", query: str = "") -> None:
        """Show it from the record called `moment`, at the line that has most of `query`."""
        self._conversation, self._moment, self._lit = conversation, moment, words_like(query)
        self._lay_out()
        lines = (at for at, line in enumerate(self._parts) if self._is_moment(line))
        best = max(lines, key=lambda at: len({*self._lit.findall(self._parts[at].text)}), default=0)
        self.go_to_line(max(best - _CONTEXT_LINES, 0))

    def explain(self, absence: str) -> None:
        self._parts = []
        self.show(absence)

    def refold(self, *, tools: bool, machine: bool) -> None:
        turn = self._parts[self.top_line].turn if self._parts else 0
        self.tools, self.machine = tools, machine
        self._lay_out()
        self.go_to_line(bisect_left(self._parts, turn, key=_TURN))

    def go_to_prompt(self, step: int) -> None:
        """The next (1) or previous (-1) thing that the person typed."""
        for at in range(self.top_line + step, len(self._parts) if step > 0 else -1, step):
            if self._parts[at][1:3] == ("person", "speaker"):
                self.go_to_line(at)
                return

    def render_line(self, y: int) -> Strip:
        strip, row = super().render_line(y), y + self.scroll_offset.y
        if not self._parts or row >= len(self._rows):
            return strip
        line = self._parts[self._rows[row].line]
        if self._is_moment(line):
            bar = highlighted(self, "┃", [Span(0, 1, "moment")])
        elif line.role == "person" and line.part != "gap":
            bar = highlighted(self, "│", [Span(0, 1, "heading")])
        else:
            return strip
        edge = Strip(bar.render(self.app.console)).apply_style(self._background)
        return Strip.join([edge, strip.crop(1)])

    def _is_moment(self, line: Line) -> bool:
        uuid = self._conversation.turns[line.turn].uuid
        return bool(uuid) and uuid == self._moment and line.part != "gap"

    def _lay_out(self) -> None:
        self._parts = lay_out(
            self._conversation, tools=self.tools, machine=self.machine, moment=self._moment
        )
        self._highlighters = {}
        self.show("\n".join(_MARGIN + line.text for line in self._parts))

    def _spans(self, line: int) -> list[Span]:
        if not self._parts:
            return super()._spans(line)
        matches = self._lit.finditer(self._lines[line])
        return self._colors(line) + [Span(*match.span(), "moment") for match in matches]

    def _colors(self, line: int) -> list[Span]:
        turn, role, part, text = self._parts[line]
        end = len(_MARGIN + text)
        if part == "speaker":
            name_end = len(_MARGIN) + text.index("  ")
            return [Span(0, name_end, _COLORS[role]), Span(name_end, end, "mark")]
        if part == "failure":
            return [Span(0, end, "failure")]
        if role in ("tool", "machine"):
            return [Span(0, end, "mark")]
        # One for each turn, so that a fence left open does not colour the rest.
        first = bisect_left(self._parts, turn, key=_TURN)
        if turn not in self._highlighters:
            own = self._parts[first : bisect_right(self._parts, turn, key=_TURN)]
            self._highlighters[turn] = Highlighter([each.text for each in own])
        spans = self._highlighters[turn].spans(line - first)
        return [Span(start + len(_MARGIN), end + len(_MARGIN), kind) for start, end, kind in spans]
