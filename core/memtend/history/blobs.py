"""Texts, each stored once, compressed against the version before it."""

from collections.abc import Collection
from hashlib import blake2b
from typing import Any

import zstandard

from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError, EntryNotFoundError

# Reading a version unpacks its whole chain, so every so often one is stored in full.
MAX_CHAIN = 200
_REMEMBERED = 8


class Blobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        # By hash, since ids given out in a transaction are given out again if it is rolled back.
        self._recent: dict[bytes, bytes] = {}

    def find(self, data: bytes) -> int | None:
        blob: int | None = self._database.value(
            "SELECT id FROM blobs WHERE hash = ?", hash_of(data)
        )
        return blob

    def put(self, data: bytes, base: int | None = None) -> int:
        """`base` is a text that this one probably resembles."""
        if known := self.find(data):
            return known
        depth = self._database.value("SELECT depth + 1 FROM blobs WHERE id = ?", base)
        if depth is None or depth > MAX_CHAIN:
            base, depth = None, 0
        return self._database.run(
            "INSERT INTO blobs (hash, base, depth, data) VALUES (?, ?, ?, ?)",
            hash_of(data),
            base,
            depth,
            _pack(data, self.get(base) if base else b""),
        )

    def get(self, blob: int) -> bytes:
        chain: list[tuple[bytes, bytes]] = []
        link: int | None = blob
        recent, data = self._recent, b""
        while link:
            rows = self._database.rows("SELECT hash, base, data FROM blobs WHERE id = ?", link)
            if not rows and not chain:
                raise EntryNotFoundError("That version has been forgotten.")
            if not rows or (rows[0][1] or 0) >= link:
                raise self._database.damaged(ValueError("a text has lost the one before it"))
            digest, link, packed = rows[0]
            if digest in recent:
                data = recent[digest]
                break
            chain.append((digest, packed))
        try:
            for _, packed in reversed(chain):
                data = zstandard.ZstdDecompressor(**_against(data)).decompress(packed)
        except (zstandard.ZstdError, MemoryError, TypeError) as error:
            raise self._database.damaged(error) from error
        if chain:
            self._recent = dict([*recent.items(), (chain[0][0], data)][-_REMEMBERED:])
        return data

    def drop_unreadable(self) -> None:
        """Delete the texts that damage has spoiled, and those that lean on one."""
        for (blob,) in self._database.rows("SELECT id FROM blobs ORDER BY id"):
            try:
                digest = hash_of(self.get(blob))
            except DamagedDatabaseError:
                self._database.run("DELETE FROM blobs WHERE id = ?", blob)
            else:
                self._database.run("UPDATE OR IGNORE blobs SET hash = ? WHERE id = ?", digest, blob)

    def erase(self, blobs: Collection[int]) -> None:
        """Delete these, first storing in full any other text that leans on one."""
        for blob, base in self._database.rows("SELECT id, base FROM blobs WHERE base NOT NULL"):
            if base in blobs and blob not in blobs:
                self._database.run(
                    "UPDATE blobs SET base = NULL, depth = 0, data = ? WHERE id = ?",
                    _pack(self.get(blob), b""),
                    blob,
                )
        self._database.run_many("DELETE FROM blobs WHERE id = ?", ((blob,) for blob in blobs))
        self._recent = {}


def hash_of(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def _pack(data: bytes, base: bytes) -> bytes:
    # The default level's tables are too small to find matches all through a long base.
    level = 9 if len(base) > 100_000 else 3
    return zstandard.ZstdCompressor(level, write_checksum=True, **_against(base)).compress(data)


def _against(base: bytes) -> dict[str, Any]:
    if not base:
        return {}
    return {"dict_data": zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT)}
