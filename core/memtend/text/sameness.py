"""Whether two statements say the same. When in doubt they are unrelated, and both are kept."""

import heapq
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from memtend.text.claims import JOB_OF, JOB_TERMS, JOINER, LIGHT, Claim, Terms, claims_of, term_of
from memtend.text.sentences import sentences_of
from memtend.text.words import fold, is_cjk, query_terms, split_words

Relation = Literal["same", "opposite", "different value", "unrelated"]

# A longer run of text is no statement: it is the same only as its copy, and clashes with nothing.
LONGEST_STATEMENT = 600

_ASIDE = r"\((?!not |never |instead )[^()]*\)"
_SAME_WORDS = 0.8
_WORTH_COMPARING = 0.5
_RAREST_TERMS = 3
# Comparisons are shared out among the texts, so that a small collection is searched in full.
_COMPARISONS = 200_000
_SHORTEST_REACH = 2


class Clash(NamedTuple):
    """Two sentences that cannot both be followed, to quote."""

    relation: Relation
    ours: str
    theirs: str


def compare(ours: str, theirs: str) -> Relation:
    """What two statements are to each other, whichever comes first.

    They are the same only if each has all the other's terms, so never if they differ in a
    negation, a name or a number. One may add a reason that has no number. A paraphrase in other
    words is unrelated.
    """
    (our_point, our_reason), (their_point, their_reason) = _meaning(ours), _meaning(theirs)
    if our_point and our_point == their_point:
        is_added = not (our_reason and their_reason) and not any(
            letter.isdigit() for term in our_reason + their_reason for letter in term
        )
        return "same" if our_reason == their_reason or is_added else "unrelated"
    our_rules, their_rules = _rules(ours), _rules(theirs)
    relation = _relation(our_rules, their_rules)
    # A statement that seems to clash with itself draws a distinction that was not understood.
    if not relation or _relation(our_rules, our_rules) or _relation(their_rules, their_rules):
        return "unrelated"
    return relation


def covers(text: str, other: str) -> bool:
    """Whether `text` makes every statement of `other`, reasons too, so that `other` adds nothing.

    A heading of `other` needs only to have its words somewhere in `text`.
    """
    known = {_meaning(sentence) for sentence in sentences_of(text)}
    known |= {(point, ()) for point, _ in known}
    missing = [sentence for sentence in sentences_of(other) if _meaning(sentence) not in known]
    if not all(sentence.startswith("#") for sentence in missing):
        return False
    has_statement = len(missing) < len(sentences_of(other))
    return has_statement and (not missing or terms_of(" ".join(missing)) <= terms_of(text))


def clashes(ours: Iterable[str], theirs: Iterable[str]) -> Iterator[Clash]:
    """The pairs of sentences that clash, in our order. What both sides say is no difference."""
    our_side, their_side = dict.fromkeys(ours), dict.fromkeys(theirs)
    sentences = [it for it in our_side if it not in their_side]
    count = len(sentences)
    sentences += [it for it in their_side if it not in our_side]
    subjects = [subject_of(sentence) for sentence in sentences]
    for one, other in similar_pairs(subjects, _WORTH_COMPARING, split=count):
        relation = compare(sentences[one], sentences[other])
        if relation in ("opposite", "different value"):
            yield Clash(relation, sentences[one], sentences[other])


def terms_of(text: str) -> Terms:
    """What a text is about: one form of each telling word."""
    words = split_words(text)
    if not text.isascii():
        words = [part for word in words for part in (query_terms(word) if is_cjk(word) else [word])]
    return frozenset(map(term_of, words)) - LIGHT


def subject_of(sentence: str) -> Terms:
    """The terms that it would share with a sentence that it clashes with."""
    terms = terms_of(sentence)
    for rival in terms & JOB_OF.keys():
        terms = (terms - JOB_TERMS[JOB_OF[rival]] - {rival}) | {JOB_OF[rival]}
    return terms


def overlap(ours: Terms, theirs: Terms) -> float:
    """The share of their terms in common, from 0 to 1. It ranks pairs: opposites score high."""
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def similar_pairs(
    texts: Sequence[Collection[str]], share: float, *, split: int | None = None
) -> list[tuple[int, int]]:
    """Positions, in order, of texts of which the shorter has `share` of its terms in the other.

    Each text, given as its distinct terms, is compared only with the nearest in the sequence
    that have one of its rarest terms. So the cost is linear, and a crowd of like texts comes out
    linked neighbour to neighbour. With `split`, texts before it pair only with those from it on.
    """
    sides: list[dict[str, list[int]]] = [defaultdict(list), defaultdict(list)]
    for position, terms in enumerate(texts):
        for term in terms:
            sides[split is not None and position >= split][term].append(position)
    reach = max(_COMPARISONS // (2 * _RAREST_TERMS * len(texts) or 1), _SHORTEST_REACH)
    pairs = set()
    for position, terms in enumerate(texts):
        holders = sides[split is not None and position < split]
        counts = ((len(holders.get(term, ())), term) for term in terms)
        # Without a split, a text is among the holders of its own terms.
        shared = [counted for counted in counts if counted[0] > (split is None)]
        near = set()
        for _, term in heapq.nsmallest(_RAREST_TERMS, shared):
            place = bisect_left(holders[term], position)
            near.update(holders[term][max(place - reach, 0) : place + reach + 1])
        ours = set(terms)
        for other in near - {position}:
            if len(ours.intersection(texts[other])) >= share * min(len(ours), len(texts[other])):
                pairs.add((min(position, other), max(position, other)))
    return sorted(pairs)


def _meaning(statement: str) -> tuple[Hashable, tuple[str, ...]]:
    """Its point and its reason, equal for statements that say the same."""
    claims, reason = claims_of(statement) if len(statement) <= LONGEST_STATEMENT else ((), ())
    said = [(claim.stance, term) for claim in claims for term in claim.said]
    if not said:
        return " ".join(fold(statement).split()), ()
    # The end may move to the front. Terms may not change places: "copy A to B" is not "B to A".
    is_fixed = len(said) == 2 and said[0][0] == said[1][0]
    least = min(said)
    starts = [0] if is_fixed else [at for at, first in enumerate(said) if first == least]
    return min(tuple(said[at:] + said[:at]) for at in starts), reason


def _rules(statement: str) -> list[Claim]:
    if len(statement) > LONGEST_STATEMENT:
        return []
    claims, _ = claims_of(re.sub(_ASIDE, "", statement))
    return [claim for claim in claims if claim.is_rule]


def _relation(ours: list[Claim], theirs: list[Claim]) -> Relation | None:
    pairs = [
        (one, other)
        for one, other in product(ours, theirs)
        if one.hinges == other.hinges or not (one.scope and other.scope)
    ]
    if any(_rules_out(one, other) or _rules_out(other, one) for one, other in pairs):
        return "opposite"
    return "different value" if any(_differ_in_value(*pair) for pair in pairs) else None


def _rules_out(denial: Claim, claim: Claim) -> bool:
    if claim.stance != "for" or denial.stance == "for" or not denial.act:
        return False
    act = frozenset(denial.act)
    if denial.stance == "optional":
        return claim.firm and denial.terms <= claim.terms and not act.isdisjoint(claim.act)
    is_everywhere = claim.firm and not claim.scope and not denial.hinges
    is_there = denial.scope <= claim.terms or overlap(denial.scope, claim.scope) >= _SAME_WORDS
    if not (is_everywhere or is_there):
        return False
    # Each having a term of its own, they are about two things.
    is_nested = act <= claim.terms or act.issuperset(claim.act)
    if is_nested and overlap(act, frozenset(claim.act)) >= _SAME_WORDS:
        # One word alone, as in "do not ask" or a label, leaves open what it is about.
        is_wanted = claim.bare or claim.firm or bool(claim.values)
        return (denial.bare and is_wanted) or len(denial.terms & claim.terms) > 1
    is_chosen = act <= denial.values.keys() & claim.values.keys()
    return denial.bare and (is_chosen or (claim.firm and denial.act == claim.act[1:]))


def _differ_in_value(one: Claim, other: Claim) -> bool:
    """Whether they make one choice differently, and are otherwise alike."""
    ours, theirs = one.values.keys() - other.terms, other.values.keys() - one.terms
    # In "Node 18 on main" and "Node 22 on develop", one value is the other's scope.
    if not (one.stance == other.stance == "for" and len(ours) == len(theirs) == 1):
        return False
    (our_value,), (their_value,) = ours, theirs
    # A word that may be a name, such as `memcached`, is one where the other text has a name.
    kind, their_kind = sorted((one.values[our_value], other.values[their_value]))
    is_one_kind = kind == their_kind != "word" or (kind, their_kind) == ("name", "word")
    if not is_one_kind or _includes(our_value, their_value):
        return False
    job = JOB_TERMS.get(kind, frozenset())
    frame = one.terms - ours - job
    return frame == other.terms - theirs - job and bool(job or frame)


def _includes(one: str, other: str) -> bool:
    """Version 3 includes 3.12, and a command is the same with more arguments."""
    shorter, longer = sorted((one.removeprefix("v"), other.removeprefix("v")), key=len)
    is_one_tool = one.partition(JOINER)[0] == other.partition(JOINER)[0] in JOB_OF
    return is_one_tool or (longer.startswith(shorter) and not longer[len(shorter) :][:1].isalnum())
