"""A transcript's exact bytes, compressed in pieces, so that none has to fit in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

import zstandard

from memtend.base.database import Database

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_SIZE = 4 << 20


def read_chunks(database: Database, session: str) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    start = 0
    sql = "SELECT data FROM chunks WHERE session = ? AND start = ?"
    while data := database.value(sql, session, start):
        try:
            chunk = decompressor.decompress(data)
        except zstandard.ZstdError as error:
            raise database.damaged(error) from error
        start += len(chunk)
        yield chunk


def append_chunks(database: Database, session: str, start: int, file: BinaryIO, end: int) -> None:
    """Add what `file` holds from where it stands, which is `start`, up to `end`."""
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    while start < end:
        if not (chunk := file.read(min(CHUNK_SIZE, end - start))):
            raise OSError("it shrank while it was being read")
        database.run(
            "INSERT INTO chunks VALUES (?, ?, ?)", session, start, compressor.compress(chunk)
        )
        start += len(chunk)


def agrees(chunks: Iterable[bytes], file: BinaryIO) -> bool:
    """Whether the two are the same for as far as both go."""
    for chunk in chunks:
        if not (data := file.read(len(chunk))):
            break
        if not chunk.startswith(data):
            return False
    return True


def as_file(chunks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Joined(chunks))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._current.readinto(buffer):
            return count
        self._current = io.BytesIO(next(self._chunks, b""))
        return self._current.readinto(buffer)
