"""Which index names each file, and whether the agent reads that far."""

import hashlib
import json
from collections.abc import Iterator

from memtend.base.database import Database
from memtend.folder.entry import Placement
from memtend.folder.index import Mention, measure
from memtend.folder.layout import main_index
from memtend.folder.link_syntax import find_links
from memtend.folder.links import Resolver
from memtend.search import pieces
from memtend.search.graph import key_of_link
from memtend.search.names import live_names
from memtend.search.schema import path_of, stored_path
from memtend.text.words import hidden_words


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
        current = {_digest(piece): piece for piece in reversed([*pieces.cut(self._text(index))])}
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

    def new_places(self) -> Iterator[tuple[int, Placement, int | None, str]]:
        """(file, placement, the piece with its line, its hook as words) for what may have moved."""
        rows = self._database.rows(
            """
            SELECT value, piece, index_path = main_index, loaded, hook
            FROM json_each(?) LEFT JOIN mentions ON file = value
                LEFT JOIN pieces ON pieces.id = piece, state
            ORDER BY index_path IS main_index, own, index_path DESC, lines_before DESC
            """,
            json.dumps(list(self._moved)),
        )
        loaded = {file for file, _, in_main, is_loaded, _ in rows if in_main and is_loaded}
        # The last row of each file is the mention that counts.
        for file, piece, in_main, _, hook in {row[0]: row for row in rows}.values():
            placement: Placement = "loaded" if file in loaded else "cut"
            if not in_main:
                placement = "unindexed" if piece is None else "secondary"
            yield file, placement, piece, f"{hook} {hidden_words(hook)}" if hook else ""

    def _add(self, index: bytes, digest: bytes, piece: pieces.Piece) -> None:
        keys = {key_of_link(link) for link in find_links(piece.text)}
        contents = pieces.read(piece, path_of(index), Resolver(live_names(self._database, keys)))
        id = self._database.run(
            "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?)",
            *(index, digest, piece.lines_before, " ".join(keys), contents.prose),
        )
        self._database.run_many(
            "INSERT INTO mentions SELECT ?, id, ?, ?, ?, ?, ? FROM files WHERE path = ?",
            (
                (id, line, loaded, section, hook, own, stored_path(path))
                for path, line, loaded, section, hook, own in _one_each(contents.mentions)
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


def _digest(piece: pieces.Piece) -> bytes:
    return hashlib.sha256(f"{piece.context}\0{piece.text}".encode()).digest()


def _one_each(mentions: list[Mention]) -> list[Mention]:
    """Each file's own line, or else its first; loaded if any line that names it is."""
    loaded = {mention.path for mention in mentions if mention.loaded}
    best_last = sorted(mentions, key=lambda mention: (mention.own, -mention.line))
    best = {mention.path: mention for mention in best_last}
    return [mention._replace(loaded=path in loaded) for path, mention in best.items()]
