"""What the words of a prompt say for each entry.

This is BM25 with each word's weight between 0 and 1, where 1 is a word that only one entry has.
So a weight reads as a number of telling words, and one bar serves 3 entries or 10,000.
"""

import json
import math
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.base.database import Database
from memtend.text.common_words import is_everyday
from memtend.text.words import FOREIGN_STOP_WORDS, Query, is_cjk, stem, word_queries

_EVERYDAY_WEIGHT = 0.5
_PHRASE_WEIGHT = 0.5
# A pair of CJK characters that no entry has as likely as not straddles two words.
_STRADDLING_WEIGHT = 0.5
# The entries of one store share a subject, so a word that several have still tells a lot.
_RARITY_POWER = 0.7
# Added to a store's size. Otherwise a word in both entries of a store of two would weigh nothing.
_IMAGINED_ENTRIES = 10
# An entry gains this if the prompt has all the words of one of its cues. So does one with all the
# prompt's words in its title and cues, if at most `_MOST_NAMED` have them.
_NAMED_BONUS = 1.0
_MOST_NAMED = 3
_MOST_CUED = 8
# A longer prompt shares more words with any entry by chance. Only its rarest count.
_USUAL_TERMS = 16

# Title, index hook, body, hidden words and cues. Below 1, repeats saturate more slowly.
_BM25 = "-bm25(words, 2.4, 1.6, 0.8, 0.8, 2.4)"
_BM25_CEILING = 2.2
# Once the rarer words have matched this many rows, the others only add to the best of those.
_ROWS_TO_SCORE = 400
_NEGLIGIBLE = 0.25
_CANDIDATES = 40
_AMONG = "AND +rowid IN (SELECT value FROM json_each(?))"


class Evidence(NamedTuple):
    """`terms` are those that the entry has, the most telling first.

    `coverage` is their share of all that the prompt says, from 0 to 1.
    """

    weight: float = 0.0
    coverage: float = 0.0
    terms: tuple[str, ...] = ()


class _Term(NamedTuple):
    holders: int
    weight: float
    text: str
    query: str


def weigh(database: Database, prompt: Query, fillers: Collection[str] = ()) -> dict[int, Evidence]:
    """For the files that fit best, by id."""
    asked = word_queries(
        _distinct([term for term in prompt.subject_terms if term not in fillers]),
        lambda query: database.rows("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1", query),
        prompt.text,
    )
    # Two forms of a word are one piece of evidence.
    asked = {word: query for query, word in {query: word for word, query in asked.items()}.items()}
    if not asked:
        return {}
    files = database.value("SELECT count(*) FROM files")
    known = _common_words(database.path, files, *database.rows("SELECT mark, updates FROM state"))
    counted = [_term(database, word, query, files, known) for word, query in asked.items()]
    terms = sorted(term for term in counted if term.holders)[:_USUAL_TERMS]
    shares = _shares(database, terms, files)
    scores = {id: sum(held.values()) for id, held in shares.items()}
    weights = {term.text: term.weight for term in terms if term.holders <= _ROWS_TO_SCORE}
    for first, second in prompt.neighbours:
        if first in weights and second in weights and first != second:
            both = [id for id, held in shares.items() if first in held and second in held]
            for id in _holding(database, f"{asked[first]} + {asked[second]}", both):
                scores[id] += _PHRASE_WEIGHT * (weights[first] + weights[second]) / 2
    # No title holds a word that the store lacks, or all the words of a long prompt.
    named = _named(database, asked) if len(terms) == len(asked) else []
    for id in scores.keys() & {*named, *_cued(database, scores, asked, fillers)}:
        scores[id] += _NAMED_BONUS
    length = math.sqrt(max(len(asked) / _USUAL_TERMS, 1))
    said = {term.text: term.weight for term in counted}
    whole = sum(said.values())
    return {
        id: Evidence(
            scores[id] / length,
            sum(map(said.__getitem__, held)) / whole,
            tuple(sorted(held, key=held.__getitem__, reverse=True)),
        )
        for id, held in shares.items()
    }


def _distinct(words: list[str]) -> list[str]:
    """One form of each word."""
    return list({stem(word): word for word in words if not _is_grammar(word)}.values())


def _is_grammar(word: str) -> bool:
    """Japanese writes its particles and endings in hiragana."""
    return word in FOREIGN_STOP_WORDS or all("\u3041" <= letter <= "\u3096" for letter in word)


@lru_cache(maxsize=8)
def _common_words(*_state: object) -> dict[str, int]:
    """How many files match each query, filled in as they are counted, for one state of a cache.

    Common words take longest to count, and a running server is asked about them again and again.
    """
    return {}


def _term(database: Database, word: str, query: str, files: int, known: dict[str, int]) -> _Term:
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    holders = known.get(query) or database.value(count, query)
    if holders > _ROWS_TO_SCORE:
        known[query] = holders
    is_straddling = not holders and is_cjk(word)
    weight = _STRADDLING_WEIGHT if is_straddling else _weight(word, max(holders, 1), files)
    return _Term(holders, weight, word, query)


def _weight(word: str, holders: int, files: int) -> float:
    total = files + _IMAGINED_ENTRIES
    rarity = math.log(total / (holders + 0.5)) / math.log(total / 1.5)
    return float(rarity**_RARITY_POWER * (_EVERYDAY_WEIGHT if is_everyday(word) else 1))


def _weights_as_subject(database: Database, term: _Term, files: int) -> dict[int, float]:
    """For the files with `term` in their title or hook. Many may mention what few are about."""
    if term.holders > _ROWS_TO_SCORE:
        return {}
    query = f"{{title hook cues}}: {term.query}"
    rows = database.rows("SELECT rowid FROM words WHERE words MATCH ?", query)
    weight = (term.weight + _weight(term.text, len(rows), files)) / 2
    return {id: weight for (id,) in rows}


def _shares(database: Database, terms: list[_Term], files: int) -> dict[int, dict[str, float]]:
    """What each term adds to each of the best files. `terms` has the rarest first."""
    shares: dict[int, dict[str, float]] = {}
    select = f"SELECT rowid, {_BM25} FROM words WHERE words MATCH ?"
    scored = 0
    for term in terms:
        holders, weight, text, query = term
        if scored and scored + holders > _ROWS_TO_SCORE:
            if weight < _NEGLIGIBLE:
                continue
            shares = _best(shares)
            rows = database.rows(f"{select} {_AMONG}", query, json.dumps(list(shares)))
        else:
            rows = database.rows(select, query)
        scored += holders
        # FTS5's own rarity, which is all but zero in a small store, is divided out again.
        rarity = max(math.log((files - holders + 0.5) / (holders + 0.5)), 1e-6)
        as_subject = _weights_as_subject(database, term, files)
        for id, score in rows:
            presence = min(score / rarity / _BM25_CEILING, 1)
            shares.setdefault(id, {})[text] = as_subject.get(id, weight) * presence
    return _best(shares)


def _best(shares: dict[int, dict[str, float]]) -> dict[int, dict[str, float]]:
    totals = dict(zip(shares, map(sum, map(dict.values, shares.values())), strict=True))
    best = sorted(totals, key=totals.__getitem__, reverse=True)[:_CANDIDATES]
    return {id: shares[id] for id in best}


def _named(database: Database, asked: dict[str, str]) -> list[int]:
    if all(map(is_everyday, asked)):
        return []
    query = f"{{title cues}}: ({' AND '.join(asked.values())})"
    rows = database.rows(
        "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", query, _MOST_NAMED + 1
    )
    return [id for (id,) in rows] if len(rows) <= _MOST_NAMED else []


def _cued(
    database: Database, scores: dict[int, float], asked: Collection[str], fillers: Collection[str]
) -> Iterator[int]:
    """Those of the best files that have a cue whose words were all asked."""
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_CUED]
    select = 'SELECT id, "when" FROM files WHERE id IN (SELECT value FROM json_each(?))'
    stems = set(map(stem, asked))
    for id, cues in database.rows(select, json.dumps(best)):
        for cue in cues.splitlines():
            words = [word for word in _distinct(Query(cue).subject_terms) if word not in fillers]
            is_telling = len(words) > 1 or not all(map(is_everyday, words))
            if is_telling and stems.issuperset(map(stem, words)):
                yield id


def _holding(database: Database, query: str, ids: list[int]) -> list[int]:
    select = f"SELECT rowid FROM words WHERE words MATCH ? {_AMONG}"
    return [id for (id,) in database.rows(select, query, json.dumps(ids))] if ids else []
