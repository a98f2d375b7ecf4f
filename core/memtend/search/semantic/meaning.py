"""What recall and search ask of the model. Whatever goes wrong, they are left with keywords."""

import math

from memtend.base.errors import MemtendError
from memtend.search.catalog import Catalog

# How many new or changed entries one question waits for. The rest are found by their words.
_EMBEDDED_IN_A_HURRY = 8
_EMBEDDED_AT_LEISURE = 200
# The cosine at which a text and an entry are as a rule about the same thing.
_CLOSE = 0.33
_LEAST_CLOSENESS = 0.6
_CANDIDATES = 40
_FEWEST_FOR_STATISTICS = 20
_READ_CHARACTERS = 600


class Meaning:
    def __init__(self, catalog: Catalog, *, hurried: bool) -> None:
        self._catalog = catalog
        self._most_embedded = _EMBEDDED_IN_A_HURRY if hurried else _EMBEDDED_AT_LEISURE

    def closeness(self, text: str) -> dict[int, float]:
        """For the ids of the entries nearest to `text`. From about 1, they are on its subject."""
        text = _gist(text)
        if not _is_in_latin_letters(text):
            return {}
        try:
            from memtend.search.semantic.vectors import embed_pending, similarities

            embed_pending(self._catalog, self._most_embedded)
            ids, cosines = similarities(self._catalog, text)
        except (ImportError, MemtendError, ValueError):
            return {}
        close = _CLOSE
        if len(ids) >= _FEWEST_FOR_STATISTICS:
            # Among many entries some are close by chance: about this close, if spread normally.
            by_chance = cosines.mean() + cosines.std() * math.sqrt(2 * math.log(len(ids)))
            close = max(close, 0.8 * float(by_chance))
        nearest = {ids[at]: float(cosines[at]) / close for at in cosines.argsort()[-_CANDIDATES:]}
        return {id: value for id, value in nearest.items() if value >= _LEAST_CLOSENESS}


def _gist(text: str) -> str:
    """People put their request before or after what they paste."""
    half = _READ_CHARACTERS // 2
    return text if len(text) <= _READ_CHARACTERS else f"{text[:half]} {text[-half:]}"


def _is_in_latin_letters(text: str) -> bool:
    """The model knows English. To it, any two texts in another script are alike."""
    letters = [letter for letter in text if letter.isalpha()]
    return sum(map(str.isascii, letters)) > 0.8 * len(letters)
