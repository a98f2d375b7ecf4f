"""A vector for each piece of a word, and from those one for any text, with no model to load.

The vectors are the model's own first layer. They rank entries as well as a table made by running
each piece through the model, and taking them out needs no library.
"""

import json
import math
import re
import struct
from collections.abc import Iterable
from pathlib import Path

from memtend.base.database import Database
from memtend.search.semantic.status import NETWORK, TOKENIZER, WIDTH
from memtend.text.words import STOP_WORDS, fold

Vector = list[float]

# In the network's file, the matrix follows its name, a tag and four bytes of length.
_MATRIX = b"embeddings.word_embeddings.weight_quantizedJ"
_LENGTH_BYTES = 4
_ZERO = 128
_CONTINUES = "##"
_LONGEST_WORD = 30
# Vectors are summed as big integers, with 32 bits to each dimension. One more holds the weight.
_LANES = struct.Struct(f"<{WIDTH + 1}I")
_LANE_BYTES = 4
_WHOLE_WORD = 16


class Table(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._pieces: dict[str, int] = {}
        self._words: dict[str, list[str]] = {}

    def vector(self, text: str) -> Vector:
        """Of length one, or all zeros if the text has no telling word."""
        total = 0
        for word in _words(text) - STOP_WORDS:
            if pieces := self._split(word):
                # A rare word falls into many pieces, none of which says much.
                weight = round(_WHOLE_WORD / math.sqrt(len(pieces)))
                total += weight * sum(map(self._pieces.__getitem__, pieces))
        *sums, weights = _LANES.unpack(total.to_bytes(_LANES.size, "little"))
        zero = weights * _ZERO
        return direction([each - zero for each in sums])

    def can_read(self, text: str) -> bool:
        """Whether it knows most of the words. To it, any two texts of strange words are alike."""
        words = _words(text)
        return 2 * sum(len(self._split(word)) == 1 for word in words) > len(words)

    def _split(self, word: str) -> list[str]:
        """The longest piece that the word starts with, and so on with what is left."""
        if word not in self._words:
            pieces: list[str] = []
            rest = word
            while rest and (piece := self._longest(_CONTINUES if pieces else "", rest)):
                pieces.append(piece)
                rest = rest[len(piece.removeprefix(_CONTINUES)) :]
            self._words[word] = pieces
        return self._words[word]

    def _longest(self, mark: str, letters: str) -> str:
        starts = [mark + letters[:end] for end in range(1, len(letters) + 1)]
        select = (
            "SELECT piece, vector FROM pieces WHERE piece = "
            "(SELECT max(piece) FROM pieces WHERE piece IN (SELECT value FROM json_each(?)))"
        )
        for piece, vector in self.rows(select, json.dumps(starts)):
            if piece not in self._pieces:
                lanes = bytearray(_LANES.size)
                lanes[::_LANE_BYTES] = vector + b"\1"
                self._pieces[piece] = int.from_bytes(lanes, "little")
            return str(piece)
        return ""


def direction(values: list[float]) -> Vector:
    length = math.hypot(*values) or 1.0
    return [value / length for value in values]


def pieces_of_model(folder: Path) -> Iterable[tuple[str, bytes]]:
    """The model's pieces of English words, each with its vector."""
    rows = json.loads((folder / TOKENIZER).read_bytes())["model"]["vocab"]
    matrix = (folder / NETWORK).read_bytes().partition(_MATRIX)[2][_LENGTH_BYTES:]
    return [
        (piece, matrix[row * WIDTH : (row + 1) * WIDTH])
        for piece, row in rows.items()
        if re.fullmatch(f"(?:{_CONTINUES})?[a-z]+", piece)
    ]


def write_table(path: Path, pieces: Iterable[tuple[str, bytes]]) -> None:
    with Database(path) as database, database.transaction():
        database.run("CREATE TABLE pieces (piece TEXT PRIMARY KEY, vector BLOB)")
        database.run_many("INSERT INTO pieces VALUES (?, ?)", pieces)


def _words(text: str) -> set[str]:
    words = re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", text)))
    return {word for word in words if len(word) <= _LONGEST_WORD}
