"""What the readers of all clients share: loose JSON, who typed what, and the turns so far."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from memtend.base.characters import shortened
from memtend.sessions.conversation import Conversation, Role, Turn

Record = dict[str, Any]

_YEAR_3000 = 32_503_680_000


Part = tuple[Role, str]

# How messages begin that clients send in the person's name without marking them.
_MACHINE_OPENING = re.compile(
    r"""\[Request\ interrupted | \[Image:\ (?:source|original) | \[SYSTEM | \[SUGGESTION\ MODE
    | Caveat:\ The\ messages\ below | This\ session\ is\ being\ continued\ from
    | Implement\ the\ following\ plan: | Base\ directory\ for\ this\ skill:
    | Continue\ from\ where\ you\ left\ off\.$ | Warmup$ | Tool\ loaded\.$
    | Your\ task\ is\ to\ create\ a\ detailed\ summary | Unknown\ (?:slash\ command|skill):
    | Operation\ stopped\ by\ hook | [A-Z][\w:]{3,40}\ (?:hook\ (?:feedback|error|blocking)
        | operation\ blocked\ by\ hook)
    | API\ Error: | \#\ AGENTS\.md\ instructions | Another\ language\ model\ started
    | System:\ Please\ continue | This\ is\ the\ Gemini\ CLI""",
    re.VERBOSE,
)
_MACHINE_TAG = re.compile(
    r"""<( system[-_][a-z_-]{1,30} | ide_\w{1,30} | local-command-\w{1,30} | bash-\w{1,30}
    | [a-z-]{1,30}-(?:hook|notification) | teammate-message | \w{1,30}_(?:context|instructions)
    | turn_aborted | user_shell_command | user_action | subagent_notification | state_snapshot
    )(?:\s[^<>]{0,500})?>""",
    re.VERBOSE,
)
_ANY_TAG = re.compile(r"<([A-Za-z][\w-]{0,60})(?:\s[^<>]{0,500})?>")
_RELAYED = re.compile(r"\s*The user sent (?:the following message|a new message)[^\n]{0,40}:\n")
_RELAY_ENDINGS = ("\n\nPlease address this message", "\n\nIMPORTANT: After completing")
_IDE_PREAMBLE = "# Context from my IDE setup"
_IDE_REQUEST = "## My request for Codex:"
_ATTACHED_FILES = "--- Content from referenced files ---"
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


def parse_record(source: str) -> Record | None:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: object, *keys: str) -> str:
    # Not through value_at: this is the readers' innermost loop.
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, str):
        return ""
    # Clients cut output in the middle of an emoji, and SQLite refuses the half that is left.
    return value if value.isascii() else value.encode(errors="replace").decode()


def record_at(value: object, *keys: str) -> Record:
    record = value_at(value, *keys)
    return record if isinstance(record, dict) else {}


def records_at(value: object, *keys: str) -> list[Record]:
    items = value_at(value, *keys)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def texts_at(value: object, *keys: str) -> list[str]:
    """The texts of a message's content, which is one string or a list of parts."""
    content = value_at(value, *keys)
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return [text_at(text) for text in texts if text and isinstance(text, str)]


def moment_at(value: object, *keys: str) -> float:
    """Seconds since the epoch, or 0 where there is no believable time."""
    try:
        moment = datetime.fromisoformat(text_at(value, *keys))
    except ValueError:
        return 0.0
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return seconds if 0 < seconds < _YEAR_3000 else 0.0


def split_by_author(text: str) -> list[Part]:
    """Split a prompt into what programs added and, last, what was typed. Parts may be blank."""
    text = text.strip().partition(_ATTACHED_FILES)[0]
    if text.startswith(("<command-name>", "<command-message>")):
        return _slash_command(text)
    if text.startswith(_IDE_PREAMBLE):
        context, _, request = text.partition(_IDE_REQUEST)
        return [("machine", context), ("person", request)]
    if _MACHINE_OPENING.match(text):
        return [("machine", text)]
    parts = list(_split_at_tags(text))
    rest = "\n".join(words for role, part in parts if role == "person" and (words := part.strip()))
    author: Role = "machine" if _MACHINE_OPENING.match(rest) or _is_one_element(rest) else "person"
    return [*(part for part in parts if part[0] == "machine"), (author, rest)]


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

    def delegate(self, text: str) -> None:
        """Add what a subagent was sent, with its task apart from the client's context."""
        for _, part in split_by_author(text):
            self.say("machine", part)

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


def _slash_command(text: str) -> list[Part]:
    name, arguments = _inside("command-name", text), _inside("command-args", text)
    # One word, as in `/model opus`, is a setting rather than something said.
    if len(arguments.split()) < 2:
        return [("machine", f"{name} {arguments}")]
    return [("machine", name), ("person", arguments)]


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _split_at_tags(text: str) -> Iterator[Part]:
    done = 0
    while opening := _MACHINE_TAG.search(text, done):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            # Left open, it is a block that was cut short, unless a sentence merely names it.
            if opening.start() and text[opening.start() - 1] != "\n":
                break
            end = len(text)
        yield "person", text[done : opening.start()]
        if relayed := _RELAYED.match(text, opening.end(), end):
            yield "person", _before_any(_RELAY_ENDINGS, text[relayed.end() : end])
        else:
            yield "machine", text[opening.start() : end + len(closing)]
        done = end + len(closing)
    yield "person", text[done:]


def _before_any(endings: tuple[str, ...], text: str) -> str:
    return min((text.partition(ending)[0] for ending in endings), key=len)


def _is_one_element(text: str) -> bool:
    opening = _ANY_TAG.match(text)
    return opening is not None and text.endswith(f"</{opening[1]}>")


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
