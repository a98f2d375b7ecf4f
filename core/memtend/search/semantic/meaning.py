"""What recall and search ask of the model. Whatever goes wrong, they are left with keywords."""

import math

from memtend.base.errors import MemtendError
from memtend.search.catalog import Catalog

# How many new or changed entries one question waits for. The rest are found by their words.
_EMBEDDED_IN_A_HURRY = 5
_EMBEDDED_AT_LEISURE = 100
# The cosine at which a text and an entry are as a rule about the same thing.
_CLOSE = 0.37
# In standard deviations, for a store of about a hundred entries.
_USUAL_LUCK = 3
# A text that is close to everything, as one in a language strange to the model is, tells little.
_HIGHEST_USUAL_MEAN = 0.25
_FEWEST_FOR_STATISTICS = 10
_READ_CHARACTERS = 600


class Meaning:
    def __init__(self, catalog: Catalog, *, hurried: bool) -> None:
        self._catalog = catalog
        self._most_embedded = _EMBEDDED_IN_A_HURRY if hurried else _EMBEDDED_AT_LEISURE

    def closeness(self, text: str) -> dict[int, float]:
        """By id, for the entries that have a vector. From 1 up, they are on the text's subject."""
        text = readable_gist(text)
        if not text:
            return {}
        try:
            from memtend.search.semantic.vectors import embed_pending, similarities

            embed_pending(self._catalog, self._most_embedded)
            ids, cosines = similarities(self._catalog, text)
        except (ImportError, MemtendError, ValueError):
            return {}
        if len(ids) >= _FEWEST_FOR_STATISTICS:
            # The more entries, the further above the mean the best of them lies by chance.
            luck = max(math.sqrt(2 * math.log(len(ids))) - _USUAL_LUCK, 0) * cosines.std()
            cosines = cosines - luck - max(float(cosines.mean()) - _HIGHEST_USUAL_MEAN, 0)
        return dict(zip(ids, (cosines.clip(min=0) / _CLOSE).tolist(), strict=True))


def readable_gist(text: str) -> str:
    """What the model is to read of `text`. Empty if it could make nothing of it."""
    # People put their request before or after what they paste.
    half = _READ_CHARACTERS // 2
    gist = text if len(text) <= _READ_CHARACTERS else f"{text[:half]} {text[-half:]}"
    return gist if _is_in_latin_letters(gist) else ""


def _is_in_latin_letters(text: str) -> bool:
    """The model knows English. To it, any two texts in another script are alike."""
    letters = [letter for letter in text if letter.isalpha()]
    return sum(map(str.isascii, letters)) > 0.8 * len(letters)
