"""A conversation while it is being read: what the readers of all clients have in common."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from memtend.base.characters import shortened
from memtend.sessions.conversation import Conversation, Role, Turn
from memtend.sessions.readers.authorship import split_by_author
from memtend.sessions.readers.records import Record, text_at

UNKNOWN = "unknown record type"
MALFORMED = "malformed record"

_LONGEST_MACHINE_TEXT = 8_000
_LONGEST_SUBJECT = 1_000
_LONGEST_ERROR = 500
_LONGEST_PATH = 4_096
# The arguments that say what a tool call was about, the most telling first.
_SUBJECTS = (
    *("command", "cmd", "file_path", "notebook_path", "absolute_path", "pattern", "query", "url"),
    *("description", "skill", "subject", "path", "dir_path", "prompt"),
)


class Draft:
    """New turns get the `uuid` and `time` of the record that was last opened."""

    def __init__(self, skipped: Counter[str]) -> None:
        self.skipped = skipped
        self.turns: list[Turn] = []
        self._uuid = ""
        self._time = self._started = self._ended = 0.0
        self._calls: dict[str, int] = {}
        # Of a reading that this one goes on from: the turns kept, and a digest of its last words.
        self._earlier = 0
        self._last_said = ""

    def state(self) -> Record:
        """What `resume` needs besides turns. It quotes nothing."""
        said = (turn for turn in reversed(self.turns[self._earlier :]) if turn.role != "machine")
        return {
            "times": (self._time, self._started, self._ended),
            "last_said": next(map(_digest, said), self._last_said),
        }

    def resume(self, state: Record, turns: list[Turn], calls: dict[str, int]) -> None:
        """`calls` has the place among `turns` of each call that may yet fail."""
        self._time, self._started, self._ended = state["times"]
        self._last_said = state["last_said"]
        self.turns, self._earlier, self._calls = turns, len(turns), calls

    def open_calls(self) -> list[str | None]:
        """For each call in turn, its id if it has had no answer."""
        ids = {place: id for id, place in self._calls.items()}
        return [ids.get(place) for place, turn in enumerate(self.turns) if turn.role == "tool"]

    def open_record(self, uuid: str, time: float) -> None:
        """A record with no time is taken to be as old as the one before it."""
        self._uuid = uuid
        if time:
            self._time = time
            self._started = min(self._started or time, time)
            self._ended = max(self._ended, time)

    def say(self, role: Role, text: str) -> None:
        if text := text.replace("\r\n", "\n").strip():
            kept = shortened(text, _LONGEST_MACHINE_TEXT) if role == "machine" else text
            self.turns.append(Turn(role, kept, self._time, self._uuid))

    def prompt(self, text: str) -> None:
        """Add what was sent in the person's name, of which they may have typed only a part."""
        for role, part in split_by_author(text):
            self.say(role, part)

    def call(self, id: str, tool: str, subject: str, files: Iterable[str] = ()) -> None:
        self._calls[id] = len(self.turns)
        text = shortened(subject, _LONGEST_SUBJECT)
        written = tuple(dict.fromkeys(file for file in files if 0 < len(file) <= _LONGEST_PATH))
        self.turns.append(Turn("tool", text, self._time, self._uuid, tool, written))

    def succeed(self, id: str) -> None:
        self._calls.pop(id, None)

    def fail(self, id: str, error: str) -> None:
        """Mark a call as failed, and so as having written nothing."""
        if (place := self._calls.pop(id, None)) is not None:
            error = shortened(error.strip(), _LONGEST_ERROR) or "failed"
            self.turns[place] = self.turns[place]._replace(error=error, files=())

    def finish(self, session: str, client: str, cwd: str) -> Conversation:
        earlier, new = self.turns[: self._earlier], self.turns[self._earlier :]
        turns = earlier + _without_retries(new, self._last_said)
        return Conversation(
            session, client, cwd, turns, self._started, self._ended, skipped=dict(self.skipped)
        )


def subject_of(arguments: Record) -> str:
    for key in _SUBJECTS:
        if key in arguments and (text := text_at(arguments, key)):
            return text
    return ""


def _digest(turn: Turn) -> str:
    return hashlib.sha256(f"{turn.role} {turn.text}".encode()).hexdigest()


def _without_retries(turns: list[Turn], last_said: str) -> list[Turn]:
    """Drop words that were recorded again with nothing but machine text in between."""
    kept = []
    first = next((turn for turn in turns if turn.role != "machine"), None)
    last = (first.role, first.text) if first and _digest(first) == last_said else None
    for turn in turns:
        if turn.role != "machine":
            if turn.role != "tool" and (turn.role, turn.text) == last:
                continue
            last = (turn.role, turn.text)
        kept.append(turn)
    return kept
