"""From the bytes of any client's transcript to a conversation."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from memtend.sessions.conversation import Conversation
from memtend.sessions.readers.claude import ClaudeReader
from memtend.sessions.readers.codex import CodexReader
from memtend.sessions.readers.draft import UNKNOWN, Draft
from memtend.sessions.readers.gemini import GeminiReader
from memtend.sessions.readers.records import Record, parse_record, text_at

BROKEN = "broken line"
LONGEST_LINE = 32 * 1024 * 1024
TOO_LONG = f"line over {LONGEST_LINE >> 20} MB"

_READERS = (ClaudeReader, CodexReader, GeminiReader)


def read_conversation(lines: Iterable[bytes], name: str) -> Conversation | None:
    """Read the lines of the transcript at `name`.

    None if it is in another format or nothing was said in it. Secrets are not masked.
    """
    return Transcript(name).read(lines)


class Transcript:
    """One reading. Its first record that a client's reader knows chooses that `reader`."""

    def __init__(self, name: str) -> None:
        self.path = Path(name)
        self.draft = Draft(Counter())
        self.reader: ClaudeReader | CodexReader | GeminiReader | None = None

    def read(self, lines: Iterable[bytes]) -> Conversation | None:
        for record in _records(iter(lines), self.draft.skipped):
            self.reader = self.reader or next(
                (each(self.draft, self.path) for each in _READERS if each.recognises(record)), None
            )
            if self.reader:
                self.reader.read(record)
            else:
                self.draft.skipped[UNKNOWN] += 1
        if self.reader is None or not (conversation := self.reader.finish()).turns:
            return None
        named = text_at(Path(self.path.name.removesuffix(".zst")).stem)
        return conversation._replace(session=conversation.session or named)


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
