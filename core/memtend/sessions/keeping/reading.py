"""From a transcript's bytes to a conversation that is fit to show, index and send on."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import zstandard

from memtend.base.secrets import mask
from memtend.base.text import printable
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.readers.transcript import LONGEST_LINE, read_conversation

MAX_UNPACKED_BYTES = 2**30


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
    conversation = read_conversation(_lines(file), name)
    if conversation is None:
        return None
    turns = conversation.turns
    # In place: a second list would double the memory that a long session takes.
    for number, turn in enumerate(turns):
        turns[number] = _masked(turn)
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


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """One that is too long comes in pieces, which the reader counts and leaves out."""
    return iter(lambda: file.readline(LONGEST_LINE + 1), b"")


def _masked(turn: Turn) -> Turn:
    return Turn(
        turn.role,
        _safe(turn.text),
        turn.time,
        printable(turn.uuid),
        printable(turn.tool),
        tuple(map(_safe, turn.files)),
        _safe(turn.error),
    )


def _safe(text: str) -> str:
    return printable(mask(text)) if text else ""
