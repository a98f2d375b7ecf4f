"""The entries that a prompt should bring to mind, and silence when none fits.

This is BM25 with each word's weight between 0 and 1, where 1 is a word that only one entry has.
So a score reads as a number of telling words, and one bar serves 3 entries or 10,000.
"""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.database import Database
from memtend.folder.entry import IN_CONFLICT, Entry
from memtend.search.catalog import Catalog
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.text.common_words import is_everyday, is_general_question
from memtend.text.words import FOREIGN_STOP_WORDS, Query, query_terms, stem, word_queries

if TYPE_CHECKING:
    from memtend.search.semantic.meaning import Meaning

_EVERYDAY_WEIGHT = 0.5
_PHRASE_WEIGHT = 0.5
# The entries of one store share a subject, so a word that several have still tells a lot.
_RARITY_POWER = 0.7
# Added to a store's size. Otherwise a word in both entries of a store of two would weigh nothing.
_IMAGINED_ENTRIES = 10
# An entry with all of the prompt's words in its title gains this, if at most `_MOST_NAMED` do.
_NAMED_BONUS = 1.0
_MOST_NAMED = 3
# A longer prompt shares more words with any entry by chance. Only its rarest count.
_USUAL_TERMS = 16

# Title, index hook, body and hidden words, as 3:2:1:1. Below 1, repeats saturate more slowly.
_BM25 = "-bm25(words, 2.4, 1.6, 0.8, 0.8, 2.4)"
_BM25_CEILING = 2.2
# Once the rarer words have matched this many rows, the others only add to the best of those.
_ROWS_TO_SCORE = 400
_NEGLIGIBLE = 0.25
_CANDIDATES = 40
_AMONG = "AND +rowid IN (SELECT value FROM json_each(?))"

PASSAGE_LENGTH = 500
SIMILAR_MEANING = "similar meaning"

_ON_DEMAND_TIER = 3
_LEAST_SCORE = 1.0
# The evidence of words that makes a score of 1.
_ENOUGH = 1.2
# When meaning can recall an entry too, words count a little less, to keep false recalls as rare.
_WORDS_BESIDE_MEANING = 0.9
# A second or third entry must score this share of the first.
_RUNNER_UP = 0.8
_GENERAL_QUESTION = 0.8
# What is left of a score for each time the entry was marked as not relevant.
_AFTER_REJECTION = 0.9
_AFTER_SAME_REJECTION = 0.1
_WORDS_IN_WHY = 6


class _Term(NamedTuple):
    holders: int
    weight: float
    text: str
    query: str


class _Fit(NamedTuple):
    """`reasons` are the most telling of its `terms`, or none if it fits more by meaning."""

    score: float
    entry: Entry
    terms: list[str]
    reasons: list[str]


def recall(
    catalog: Catalog,
    text: str | Query,
    limit: int = 3,
    *,
    skip: Collection[str] = (),
    outside: tuple[str, ...] = (),
    rejections: Mapping[str, Sequence[str]] | None = None,
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """Entries that fit `text` well, each with its relevant passage as the snippet.

    `rejections` has, by path, the `why` of each recall that was marked as not relevant. A path in
    `skip` is left out, and no poorer fit moves up in its place. Paths that start with one of
    `outside` do not compete at all.
    """
    prompt = Query.of(text)
    found = _fits(catalog, prompt, rejections or {}, meaning)
    fits = sorted(
        (fit for fit in found if not fit.entry.path.startswith(outside)),
        key=lambda fit: (-fit.score, fit.entry.path),
    )
    chosen = [
        fit
        for fit in fits
        if fit.score >= fits[0].score * _RUNNER_UP and fit.entry.path not in skip
    ]
    return [
        hit(
            entry,
            score,
            _passage(catalog, entry, terms),
            " ".join(prompt.as_spelled(reasons)) or SIMILAR_MEANING,
        )
        for score, entry, terms, reasons in chosen[: max(limit, 0)]
    ]


def is_current(entry: Entry) -> bool:
    """Whether the entry may be recalled."""
    stands = not (entry.archived or entry.superseded or entry.withheld)
    return entry.kind == "entry" and stands and entry.tier != _ON_DEMAND_TIER


def _passage(catalog: Catalog, entry: Entry, terms: list[str]) -> str:
    warning = f"[This entry is {IN_CONFLICT}.] " if entry.conflicted else ""
    return warning + useful_part(catalog.body(entry.path), terms, PASSAGE_LENGTH - len(warning))


def _fits(
    catalog: Catalog,
    prompt: Query,
    rejections: Mapping[str, Sequence[str]],
    meaning: "Meaning | None",
) -> Iterator[_Fit]:
    with catalog.database() as database:
        evidence = _weigh(database, prompt)
    # "Thanks, go ahead" is not worth loading a model for.
    is_telling = meaning and not all(map(is_everyday, prompt.terms))
    closeness = meaning.closeness(prompt.text) if meaning and is_telling else {}
    doubt = _GENERAL_QUESTION if is_general_question(prompt) else 1.0
    for id in evidence.keys() | closeness.keys():
        weight, terms = evidence.get(id, (0.0, []))
        by_words = weight / _ENOUGH * (_WORDS_BESIDE_MEANING if id in closeness else 1)
        by_meaning = closeness.get(id, 0.0)
        score = doubt * _either(by_words, by_meaning)
        if score >= _LEAST_SCORE and (entry := catalog.entry_by_id(id)) and is_current(entry):
            reasons = terms[:_WORDS_IN_WHY] if by_words >= by_meaning else []
            for rejected in rejections.get(entry.path, ()):
                score *= _left_after(rejected, reasons or SIMILAR_MEANING.split())
            if score >= _LEAST_SCORE:
                yield _Fit(score, entry, terms, reasons)


def _either(by_words: float, by_meaning: float) -> float:
    """A little more than the greater. A sum would count shared words twice, once in each."""
    return float((by_words**4 + by_meaning**4) ** 0.25)


def _left_after(rejected: str, reasons: list[str]) -> float:
    """The share of a score that is left: less, the more `reasons` repeat the rejected ones."""
    old, new = (set(map(stem, terms)) for terms in (query_terms(rejected), reasons))
    likeness = len(old & new) / len(new)
    return float(_AFTER_REJECTION * (_AFTER_SAME_REJECTION / _AFTER_REJECTION) ** likeness**2)


def _weigh(database: Database, prompt: Query) -> dict[int, tuple[float, list[str]]]:
    """For the files that fit best, by id: a score, and the terms held, the most telling first."""
    asked = word_queries(
        _distinct(prompt.subject_terms),
        lambda query: database.rows("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1", query),
        prompt.text,
    )
    # Two forms of a word are one piece of evidence.
    asked = {word: query for query, word in {query: word for word, query in asked.items()}.items()}
    if not asked:
        return {}
    files = database.value("SELECT count(*) FROM files")
    counted = (_term(database, word, query, files) for word, query in asked.items())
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
    if len(terms) == len(asked):
        for id in scores.keys() & _named(database, asked):
            scores[id] += _NAMED_BONUS
    length = math.sqrt(max(len(asked) / _USUAL_TERMS, 1))
    return {
        id: (scores[id] / length, sorted(held, key=held.__getitem__, reverse=True))
        for id, held in shares.items()
    }


def _distinct(words: list[str]) -> list[str]:
    """One form of each word."""
    return list({stem(word): word for word in words if not _is_grammar(word)}.values())


def _is_grammar(word: str) -> bool:
    """Japanese writes its particles and endings in hiragana."""
    return word in FOREIGN_STOP_WORDS or all("\u3041" <= letter <= "\u3096" for letter in word)


def _term(database: Database, word: str, query: str, files: int) -> _Term:
    holders = database.value("SELECT count(*) FROM words WHERE words MATCH ?", query)
    return _Term(holders, _weight(word, holders, files), word, query)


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
    query = f"title: ({' AND '.join(asked.values())})"
    rows = database.rows(
        "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", query, _MOST_NAMED + 1
    )
    return [id for (id,) in rows] if len(rows) <= _MOST_NAMED else []


def _holding(database: Database, query: str, ids: list[int]) -> list[int]:
    select = f"SELECT rowid FROM words WHERE words MATCH ? {_AMONG}"
    return [id for (id,) in database.rows(select, query, json.dumps(ids))] if ids else []
