"""The entries that a prompt should bring to mind, and silence when none fits."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.everyday import is_everyday, is_general_question
from memtend.search.evidence import Evidence, weigh
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.search.words import query_terms, stem

if TYPE_CHECKING:
    from memtend.search.semantic.meaning import Meaning

PASSAGE_LENGTH = 500
SIMILAR_MEANING = "similar meaning"
# The least score to be recalled, by words alone and with the semantic extra.
BAR = 1.2
BAR_WITH_MEANING = 1.25

# A second or third entry must score this share of the first.
_RUNNER_UP = 0.8
_GENERAL_QUESTION = 0.8
# What is left of a score for each time the entry was marked as not relevant.
_AFTER_REJECTION = 0.9
_AFTER_SAME_REJECTION = 0.1
_WORDS_IN_WHY = 6
_NO_EVIDENCE = Evidence(0.0, [])


def recall(
    catalog: Catalog,
    text: str,
    limit: int = 3,
    *,
    skip: Collection[str] = (),
    rejections: Mapping[str, Sequence[str]] | None = None,
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """Entries that fit `text` well, each with its relevant passage as the snippet.

    `rejections` has, by path, the `why` of each recall that was marked as not relevant. A path in
    `skip` is left out, and no poorer fit moves up in its place.
    """
    with catalog.database() as database:
        evidence = weigh(database, text)
    # "Thanks, go ahead" is not worth loading a model for.
    is_telling = meaning and not all(map(is_everyday, query_terms(text)))
    closeness = meaning.closeness(text) if meaning and is_telling else {}
    bar = BAR_WITH_MEANING if closeness else BAR
    doubt = _GENERAL_QUESTION if is_general_question(text) else 1.0
    fitting: list[tuple[float, Entry, list[str], str]] = []
    for id in evidence.keys() | closeness.keys():
        by_words, terms = evidence.get(id, _NO_EVIDENCE)
        score = doubt * _either(by_words, closeness.get(id, 0.0))
        if score >= bar and (entry := catalog.numbered(id)) and _is_current(entry):
            is_by_words = by_words >= closeness.get(id, 0.0)
            why = " ".join(terms[:_WORDS_IN_WHY]) if is_by_words else SIMILAR_MEANING
            for rejected in (rejections or {}).get(entry.path, ()):
                score *= _left_after(rejected, why)
            fitting.append((score, entry, terms, why))
    fitting.sort(key=lambda fit: (-fit[0], fit[1].path))
    least = max(bar, fitting[0][0] * _RUNNER_UP) if fitting else bar
    chosen = [fit for fit in fitting if fit[0] >= least and fit[1].path not in skip]
    return [
        hit(entry, score, useful_part(catalog.body(entry.path), terms, PASSAGE_LENGTH), why)
        for score, entry, terms, why in chosen[: max(limit, 0)]
    ]


def _either(by_words: float, by_meaning: float) -> float:
    """Little more than the greater. Shared words also make texts close, so a sum counts twice."""
    return float((by_words**4 + by_meaning**4) ** 0.25)


def _is_current(entry: Entry) -> bool:
    return entry.kind == "entry" and not entry.archived and not entry.superseded


def _left_after(rejected: str, why: str) -> float:
    """The more of today's reason was rejected before, the less is left."""
    old, new = ({stem(word) for word in reason.split()} for reason in (rejected, why))
    likeness = len(old & new) / len(new)
    return float(_AFTER_REJECTION * (_AFTER_SAME_REJECTION / _AFTER_REJECTION) ** likeness**2)
