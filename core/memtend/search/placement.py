"""Which index names each file, and whether the agent reads that far.

A cut falls before a bullet chosen by its own text, so lines added elsewhere do not move it.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.characters import BOM
from memtend.base.database import Database
from memtend.folder.entry import Placement
from memtend.folder.index import LONGEST_SECTION, Mention, measure, mentions
from memtend.folder.index_outline import Block, Outline
from memtend.folder.layout import main_index
from memtend.folder.link_syntax import find_links, opening_stems
from memtend.folder.links import Resolver
from memtend.search.graph import key_of_link
from memtend.search.names import live_names
from memtend.search.schema import path_of, stored_path
from memtend.text.markdown import Edit, outside, regions
from memtend.text.words import hidden_words

_BULLETS_PER_PIECE = 64
_LANDMARK = r"\n(?:(?P<heading>[ \t]*+#{1,6}[ \t][^\n]*+)|[-*+] [^\n]{0,40})"
_DEFINITION = r'\]:(?<!\]\]:)[ \t]*+(?:<|[^\s\[\]]++(?: ++"|[ \t\r]*+(?:\n|\Z)))'


class Piece(NamedTuple):
    """Part of an index. `context` holds the heading above `text`; the first piece has none."""

    context: str
    text: str
    lines_before: int


class Contents(NamedTuple):
    """What a piece holds. Lines count from its start, and `prose` points to no entry."""

    mentions: list[Mention]
    prose: str


class Placed(NamedTuple):
    """A file's place, the piece with its line, and what that line says. `hook` is as words."""

    file: int
    placement: Placement
    piece: int | None
    hook: str
    label: str
    section: str


def cut(text: str) -> Iterator[Piece]:
    """The pieces of an index, in order. The first holds all that the agent loads."""
    start, lines, context = 0, 0, ""
    for end, next_context in _cuts(text):
        yield Piece(context, text[start:end], lines)
        lines += text.count("\n", start, end)
        start, context = end, next_context
    yield Piece(context, text[start:], lines)


def read(piece: Piece, index_path: str, resolver: Resolver) -> Contents:
    skipped = piece.context.count("\n")
    found = [
        mention._replace(line=mention.line - skipped, loaded=mention.loaded and not skipped)
        for mention in mentions(piece.context + piece.text, index_path, resolver)
        if mention.line > skipped
    ]
    return Contents(found, _prose(Outline(piece.text, index_path, resolver)))


class Placer:
    """Keeps the mentions in step with the indexes during one update. Paths are as stored."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Files that may have another place now.
        self._moved: set[int] = set()

    def expire(self, keys: set[str]) -> set[bytes]:
        """Drop the pieces that link to files with these keys. Returns the indexes to read again."""
        rows = self._database.rows("SELECT id, index_path, keys FROM pieces") if keys else []
        stale = {id: index for id, index, asked in rows if not keys.isdisjoint(asked.split(" "))}
        for id in stale:
            self._drop(id)
        return set(stale.values())

    def read(self, index: bytes) -> str:
        """Store what an index names, which is nothing if it is gone. Returns its prose."""
        database = self._database
        select = "SELECT digest, id FROM pieces WHERE index_path = ?"
        known = dict(database.rows(select, index))
        # Of two pieces that are the same, the first counts.
        current = {_digest(piece): piece for piece in reversed([*cut(self._text(index))])}
        for digest in known.keys() - current.keys():
            self._drop(known[digest])
        database.run_many(
            "UPDATE pieces SET lines_before = ?1 WHERE id = ?2 AND lines_before != ?1",
            ((current[digest].lines_before, known[digest]) for digest in known.keys() & current),
        )
        for digest, piece in current.items():
            if piece.text and digest not in known:
                self._add(index, digest, piece)
        select = "SELECT prose FROM pieces WHERE index_path=? AND prose != '' ORDER BY lines_before"
        return "\n".join(prose for (prose,) in database.rows(select, index))

    def measure_main_index(self) -> None:
        database = self._database
        indexes = database.rows("SELECT path FROM files WHERE kind = 'index'")
        path = main_index(path_of(stored) for (stored,) in indexes)
        main = stored_path(path) if path else None
        previous = database.value("SELECT main_index FROM state")
        if main != previous:
            self._note_named("index_path IN (?, ?)", main, previous)
        extent = measure(self._text(main))
        database.run(
            "UPDATE state SET (main_index, index_lines, index_units) = (?, ?, ?)",
            *(main, extent.lines, extent.units),
        )

    def new_places(self) -> Iterator[Placed]:
        """Those of the files that may have moved."""
        rows = self._database.rows(
            """
            SELECT value, piece, index_path = main_index, loaded, hook, label, section
            FROM json_each(?) LEFT JOIN mentions ON file = value
                LEFT JOIN pieces ON pieces.id = piece, state
            ORDER BY index_path IS main_index, own, index_path DESC, lines_before DESC
            """,
            json.dumps(list(self._moved)),
        )
        loaded = {file for file, _, in_main, is_loaded, *_ in rows if in_main and is_loaded}
        is_limited = not self._database.value("SELECT owner FROM state")
        # The last row of each file is the mention that counts.
        for file, piece, in_main, _, hook, label, section in {row[0]: row for row in rows}.values():
            placement: Placement = "cut" if is_limited and file not in loaded else "loaded"
            if not in_main:
                placement = "unindexed" if piece is None else "secondary"
            words = f"{hook} {hidden_words(hook)}" if hook else ""
            yield Placed(file, placement, piece, words, label or "", section or "")

    def _add(self, index: bytes, digest: bytes, piece: Piece) -> None:
        keys = {key_of_link(link) for link in (*find_links(piece.text), *opening_stems(piece.text))}
        contents = read(piece, path_of(index), Resolver(live_names(self._database, keys)))
        id = self._database.run(
            "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?)",
            *(index, digest, piece.lines_before, " ".join(keys), contents.prose),
        )
        self._database.run_many(
            "INSERT INTO mentions SELECT ?, id, ?, ?, ?, ?, ?, ? FROM files WHERE path = ?",
            (
                (id, line, loaded, section, hook, own, label, stored_path(path))
                for path, line, loaded, section, hook, own, label in _one_each(contents.mentions)
            ),
        )
        self._note_named("piece = ?", id)

    def _drop(self, piece: int) -> None:
        self._note_named("piece = ?", piece)
        self._database.run("DELETE FROM mentions WHERE piece = ?", piece)
        self._database.run("DELETE FROM pieces WHERE id = ?", piece)

    def _note_named(self, condition: str, *parameters: object) -> None:
        select = f"SELECT file FROM pieces JOIN mentions ON piece = id WHERE {condition}"
        self._moved.update(file for (file,) in self._database.rows(select, *parameters))

    def _text(self, index: bytes | None) -> str:
        select = "SELECT body FROM files JOIN texts USING (id) WHERE path = ?"
        return self._database.value(select, index) or ""


def _cuts(text: str) -> Iterator[tuple[int, str]]:
    # A reference link needs its definition, which may be anywhere.
    if re.search(_DEFINITION, text):
        return
    loaded_end = measure(text).loaded_end
    landmark = re.compile(_LANDMARK)
    padded = "\n" + text.replace(BOM, " ", text.startswith(BOM))
    context, blank_so_far = "\n", True
    checked, in_comment = 0, False
    for start, end in outside(text, regions(text)):
        # In the padded text, the line feed before a line is at that line's own offset.
        for line in landmark.finditer(padded, start, end):
            at = line.start()
            if line["heading"]:
                # A first heading may be the index's title, which is no section.
                is_first = blank_so_far and not padded[start : at + 1].strip()
                heading = line["heading"][: 2 * LONGEST_SECTION]
                context = ("" if is_first else "# Title\n") + heading + "\n"
            elif zlib.crc32(line[0].encode()) % _BULLETS_PER_PIECE == 0 and at > loaded_end + 1:
                opened, closed = text.rfind("<!--", checked, at), text.rfind("-->", checked, at)
                checked, in_comment = at, in_comment if opened == closed else opened > closed
                if not in_comment:
                    yield at, context
            blank_so_far = False
        blank_so_far = blank_so_far and not text[start:end].strip()


def _prose(outline: Outline) -> str:
    def is_prose(block: Block) -> bool:
        return block.kind != "heading" and not block.pointers

    blocks = outline.blocks
    dropped = [
        Edit(block.start, block.end)
        for block, following in zip(blocks, blocks[1:] + blocks[-1:], strict=True)
        if not is_prose(following if block.kind == "heading" else block)
    ]
    return outline.edited(dropped).removeprefix(BOM).strip()


def _digest(piece: Piece) -> bytes:
    return hashlib.sha256(f"{piece.context}\0{piece.text}".encode()).digest()


def _one_each(mentions: list[Mention]) -> list[Mention]:
    """Each file's own line, or else its first; loaded if any line that names it is."""
    loaded = {mention.path for mention in mentions if mention.loaded}
    best_last = sorted(mentions, key=lambda mention: (mention.own, -mention.line))
    best = {mention.path: mention for mention in best_last}
    return [mention._replace(loaded=path in loaded) for path, mention in best.items()]
