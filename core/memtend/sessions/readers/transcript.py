"""From the bytes of any client's transcript to a conversation that is fit to show and send on."""

import codecs
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Protocol

import zstandard

from memtend.base.characters import printable
from memtend.machine.clients import CLIENTS
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.readers.claude import ClaudeReader
from memtend.sessions.readers.common import UNKNOWN, Draft, Record, parse_record, text_at
from memtend.sessions.titles import telling_parts
from memtend.text.secrets import mask

BROKEN = "broken line"
LONGEST_LINE = 32 * 1024 * 1024
TOO_LONG = f"line over {LONGEST_LINE >> 20} MB"
MAX_UNPACKED_BYTES = 2**30


class Reader(Protocol):
    """Turns one client's records into turns of the draft."""

    def __init__(self, draft: Draft, path: Path) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    def read(self, record: Record) -> None: ...

    def finish(self) -> Conversation: ...


class Transcript:
    """One reading. Its first record that a client's reader knows chooses that `reader`."""

    def __init__(self, name: str) -> None:
        self.path = Path(name)
        self.draft = Draft(Counter())
        self.reader: Reader | None = None

    def read(self, lines: Iterable[bytes]) -> Conversation | None:
        """None if it is in another format or nothing was said in it. Secrets are not masked."""
        for record in _records(iter(lines), self.draft.skipped):
            self.reader = self.reader or next(
                (each(self.draft, self.path) for each in _readers() if each.recognises(record)),
                None,
            )
            if self.reader:
                self.reader.read(record)
            else:
                self.draft.skipped[UNKNOWN] += 1
        if self.reader is None or not (conversation := self.reader.finish()).turns:
            return None
        named = text_at(Path(self.path.name.removesuffix(".zst")).stem)
        return conversation._replace(session=conversation.session or named)


def open_transcript(path: Path) -> BinaryIO:
    """Codex compresses its older transcripts. They are the same ones, so they are unpacked."""
    if path.suffix == ".zst":
        _check_unpacking(path)
        return io.BufferedReader(zstandard.open(path))
    return path.open("rb")


def read_transcript(path: Path) -> Conversation | None:
    """Masked. None if the file is empty, or no transcript."""
    with open_transcript(path) as file:
        return read_masked(file, str(path))


def read_masked(file: BinaryIO, name: str) -> Conversation | None:
    return Reading(name).read(file)


class Reading:
    """A transcript from its start, or on from the `checkpoint` of an earlier reading.

    Then the conversation opens with `earlier` stand-ins, which say just enough to describe it.
    """

    def __init__(self, name: str, checkpoint: str = "") -> None:
        self._transcript = transcript = Transcript(name)
        self._ends_a_line = True
        if checkpoint:
            reader, draft, rows, calls = json.loads(checkpoint)
            turns = [Turn._make((*row, "", tuple(files), "")) for *row, files in rows]
            transcript.draft.resume(draft, turns, calls)
            transcript.reader = ClaudeReader(transcript.draft, transcript.path)
            transcript.reader.resume(reader)
        self.earlier = len(transcript.draft.turns)

    def read(self, file: BinaryIO) -> Conversation | None:
        conversation = self._transcript.read(self._lines(file))
        return conversation and _masked_from(self.earlier, conversation)

    def checkpoint(self, conversation: Conversation) -> str:
        """Masked. Empty in the middle of a line, and for clients that amend earlier turns."""
        reader, draft = self._transcript.reader, self._transcript.draft
        if not (isinstance(reader, ClaudeReader) and self._ends_a_line):
            return ""
        open_calls = iter(draft.open_calls())
        rows: list[tuple[object, ...]] = []
        calls, written = {}, set[str]()
        for turn, text in zip(conversation.turns, telling_parts(conversation), strict=True):
            call = next(open_calls) if turn.role == "tool" else None
            adds_files = not written.issuperset(turn.files)
            if call is None:
                written.update(turn.files)
            elif adds_files:
                calls[call] = len(rows)
            if not rows:  # The first turn tells forks, so it stays whole.
                rows.append((turn.role, turn.text, turn.time, turn.uuid, turn.files))
            elif text or adds_files:
                rows.append((turn.role, text, 0, "", turn.files))
        return json.dumps([reader.state(_safe), draft.state(), rows, calls])

    def _lines(self, file: BinaryIO) -> Iterator[bytes]:
        """One that is too long comes in pieces, which the reader counts and leaves out."""
        while line := file.readline(LONGEST_LINE + 1):
            self._ends_a_line = line.endswith(b"\n")
            yield line


@cache
def _readers() -> list[type[Reader]]:
    modules = (f"{__package__}.{client}" for client in CLIENTS)
    return [import_module(module).READER for module in modules if find_spec(module)]


def _records(lines: Iterator[bytes], skipped: Counter[str]) -> Iterator[Record]:
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    filled = (line for line in chain([first], lines) if line and not line.isspace())
    head = list(islice(filled, 2))
    sources: Iterable[bytes] = chain(head, filled)
    if len(head) == 2 and head[0].strip() == b"{" and head[1].lstrip().startswith(b'"'):
        sources = [_whole_document(sources)]
    for source in sources:
        if len(source) > LONGEST_LINE:
            skipped[TOO_LONG] += 1
        elif (record := parse_record(source.decode(errors="replace"))) is not None:
            yield record
        else:
            skipped[BROKEN] += 1


def _whole_document(lines: Iterable[bytes]) -> bytes:
    """One object spread over many lines, read no further than it takes to pass the limit."""
    document = bytearray()
    for line in lines:
        document += line
        if len(document) > LONGEST_LINE:
            break
    return bytes(document)


def _masked_from(start: int, conversation: Conversation) -> Conversation:
    turns = conversation.turns
    # In place: a second list would double the memory that a long session takes.
    for number in range(start, len(turns)):
        turns[number] = _masked(turns[number])
    return conversation._replace(
        session=printable(conversation.session),
        parent=printable(conversation.parent),
        cwd=printable(conversation.cwd),
        title=_safe(conversation.title),
        agent=_safe(conversation.agent),
    )


def _check_unpacking(path: Path) -> None:
    """Unpacking is far quicker than parsing, so a dry run refuses a bad file without a wait."""
    unpacked = 0
    try:
        with zstandard.open(path) as file:
            while unpacked <= MAX_UNPACKED_BYTES and (block := file.read(2**20)):
                unpacked += len(block)
    except zstandard.ZstdError as error:
        raise OSError(str(error)) from error
    if unpacked > MAX_UNPACKED_BYTES:
        raise OSError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")


def _masked(turn: Turn) -> Turn:
    masked = Turn(
        turn.role,
        _safe(turn.text),
        turn.time,
        printable(turn.uuid),
        printable(turn.tool),
        tuple(map(_safe, turn.files)),
        _safe(turn.error),
    )
    # The reading still holds the original, and most have nothing to mask.
    return turn if masked == turn else masked


def _safe(text: str) -> str:
    return printable(mask(text)) if text else ""
