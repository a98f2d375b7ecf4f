"""What recall and search ask of the vectors. Whatever goes wrong, they are left with keywords."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress

from memtend.base.errors import MemtendError
from memtend.search.catalog import Catalog
from memtend.search.semantic.sketches import Cosines, cosines, sketch_pending
from memtend.search.semantic.status import count_pending, has_table, is_ready, table_path
from memtend.search.semantic.table import Table

# In standard deviations, for a store of about a hundred entries.
_USUAL_LUCK = 3
_FEWEST_FOR_STATISTICS = 10
_READ_CHARACTERS = 600


class Meaning:
    """By the table of word vectors, which takes a few milliseconds."""

    # What closeness counts for in recall, where 1 is worth a pointer.
    IN_RECALL = 1.8
    # The cosine at which a text and an entry are as a rule about the same thing.
    _CLOSE = 0.5
    # A text that is close to everything, as a long or a vague one is, tells little.
    _HIGHEST_USUAL_MEAN = 0.3
    # How many new or changed entries one question waits for. The rest are found by their words.
    _READ_IN_A_HURRY = 20
    _READ_AT_LEISURE = 500

    def __init__(self, catalog: Catalog, *, hurried: bool) -> None:
        self._catalog = catalog
        self._most_read = self._READ_IN_A_HURRY if hurried else self._READ_AT_LEISURE

    def closeness(self, text: str, also: Collection[int] = ()) -> dict[int, float]:
        """By id, for the nearest entries and those in `also`, if they have a vector.

        From 1 up, they are on the text's subject.
        """
        text = readable_gist(text)
        try:
            found = self._cosines(text, also) if text else None
        except (ImportError, MemtendError, ValueError):
            return {}
        if not found:
            return {}
        chance = self._by_chance(found)
        return {id: max(cosine - chance, 0) / self._CLOSE for id, cosine in found.by_id.items()}

    def _cosines(self, text: str, also: Collection[int]) -> Cosines | None:
        with Table(table_path()) as table:
            if not (table.can_read(text) and any(vector := table.vector(text))):
                return None
            sketch_pending(self._catalog, table, self._most_read)
        return cosines(self._catalog, vector, also)

    def _by_chance(self, found: Cosines) -> float:
        if found.entries < _FEWEST_FOR_STATISTICS:
            return 0.0
        count = len(found.usual)
        mean = sum(found.usual) / count
        deviation = math.dist(found.usual, [mean] * count) / math.sqrt(count)
        # The more entries, the further above the mean the best of them lies by chance.
        luck = max(math.sqrt(2 * math.log(found.entries)) - _USUAL_LUCK, 0) * deviation
        return luck + max(mean - self._HIGHEST_USUAL_MEAN, 0)


class ModelMeaning(Meaning):
    """By the whole model, which judges better and takes a few tenths of a second to load."""

    IN_RECALL = 1.4
    _CLOSE = 0.37
    _HIGHEST_USUAL_MEAN = 0.25
    _READ_IN_A_HURRY = 5
    _READ_AT_LEISURE = 100

    def _cosines(self, text: str, also: Collection[int]) -> Cosines:
        from memtend.search.semantic.vectors import embed_pending, similarities

        embed_pending(self._catalog, self._most_read)
        ids, found = similarities(self._catalog, text)
        return Cosines(dict(zip(ids, found.tolist(), strict=True)), found.tolist(), len(ids))


def read_pending(catalog: Catalog, progress: Callable[[int, int], None] | None = None) -> int:
    """Give each entry the vectors that it lacks, of whatever is set up. Returns how many did."""
    count = 0
    if has_table():
        with Table(table_path()) as table:
            count = sketch_pending(catalog, table, progress=None if is_ready() else progress)
    if is_ready() and count_pending(catalog):
        with suppress(ImportError):
            from memtend.search.semantic.vectors import embed_pending

            count = max(count, embed_pending(catalog, progress=progress))
    return count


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
