"""The instruction files in a question: all of them if there is room, else the closest parts."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memtend.machine.instruction_files import name_of
from memtend.sweep.survey import Survey
from memtend.text.secrets import mask
from memtend.text.sections import Page
from memtend.text.words import fold, split_words

_GAP = "[Part of the file is left out.]\n"
# A longer section is taken in pieces of about this many characters.
_PIECE = 1_500


class _Piece(NamedTuple):
    path: str
    number: int
    text: str
    words: frozenset[str]


class InstructionPart:
    """`block` gives a named text as the question shows it."""

    def __init__(self, survey: Survey, block: Callable[[str, str], str]) -> None:
        self._block, history = block, survey.store.history
        self._titles: dict[str, str] = {}
        for file in (it for loaded in survey.loaded.values() for it in loaded.files):
            path, name = file.real.as_posix(), name_of(file.real, survey.start)
            # Only Markdown is followed, so an imported `.env` is never sent.
            if (followed := history.instruction_files.get(path)) and survey.text(path).strip():
                name = path if history.heads.get(name).present else name
                kind = "instruction file" + ", read-only" * bool(followed.read_only)
                self._titles[path] = f"{name} ({kind})"
        self._texts = {path: mask(survey.text(path)) for path in self._titles}
        self._whole = {path: block(self._titles[path], it) for path, it in self._texts.items()}
        self.size = sum(map(len, self._whole.values()))
        self._pieces: list[_Piece] = []

    def within(self, room: int, about: Iterable[str]) -> dict[str, str]:
        """A block for each file that is shown. `about` are the texts that are being checked."""
        if self.size <= room:
            return self._whole
        self._pieces = self._pieces or [it for path in self._texts for it in self._split(path)]
        asked = frozenset(word for text in about for word in _words(text))
        holders = Counter(word for piece in self._pieces for word in piece.words & asked)

        def closeness(piece: _Piece) -> float:
            shared = math.fsum(1 / holders[word] for word in piece.words & asked)
            return shared / math.sqrt(len(piece.words) + 1)

        chosen: dict[str, list[_Piece]] = {}
        for piece in sorted(self._pieces, key=closeness, reverse=True):
            title = self._titles[piece.path]
            # Whichever pieces join it, this allows for the longest fence that it could need.
            size = len(self._block(title if piece.path not in chosen else "", piece.text + _GAP))
            if size + len(_GAP) <= room:
                room -= size + len(_GAP) * (piece.path not in chosen)
                chosen.setdefault(piece.path, []).append(piece)
        return {path: self._excerpt(chosen[path]) for path in self._titles if path in chosen}

    def _excerpt(self, pieces: list[_Piece]) -> str:
        path, text, expected = pieces[0].path, "", 0
        for piece in sorted(pieces, key=lambda it: it.number):
            text += _GAP * (piece.number != expected) + piece.text
            expected = piece.number + 1
        is_ended = self._texts[path].endswith(text[-_PIECE:].rpartition(_GAP)[2])
        return self._block(self._titles[path], text + _GAP * (not is_ended))

    def _split(self, path: str) -> list[_Piece]:
        page, texts = Page(self._texts[path]), [""]
        starts = {section.start for section in page.sections}
        for number, line in enumerate(page.lines):
            if texts[-1] and (number in starts or len(texts[-1]) > _PIECE):
                texts.append("")
            texts[-1] += line
        return [_Piece(path, number, text, _words(text)) for number, text in enumerate(texts)]


def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in split_words(fold(text)) if len(word) > 2)
