"""Whether two texts say the same. When in doubt they do not, and both are kept.

`compare` and `covers` are strict, for whatever would remove text. `restates` and `is_repeat` also
accept other words, to count what was said again. None accepts another negation, name or number.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from memtend.text.claims import (
    JOB_OF,
    JOB_TERMS,
    JOINER,
    Claim,
    Terms,
    claims_of,
    term_of,
    terms_of,
)
from memtend.text.common_words import is_common
from memtend.text.gist import (
    agreement,
    as_instruction,
    gist_of,
    is_swap,
    names_of,
    numbers_in,
    wishes_of,
    without_opening,
)
from memtend.text.sentences import sentences_of
from memtend.text.words import fold

Relation = Literal["same", "opposite", "different value", "unrelated"]

# A longer run of text is no statement: it is the same only as its copy, and clashes with nothing.
LONGEST_STATEMENT = 600
# From this `agreement` up, two sentences say the same unless they `differ`.
AGREEING = 0.5
# From this `likeness` up, two entries may well state one fact.
ALIKE = 0.55
# From this `likeness` up, they do unless they have a `difference`.
MUCH_ALIKE = 0.7

# Words that alone turn a sentence's meaning.
_TURNS = frozenset(
    map(
        term_of,
        """not no nor before after without unless until except or only up down off < > <= >= was
        were allowed required s m h 没 无 未 非 禁""".split(),  # noqa: SIM905
    )
)
_ASIDE = r"\((?!not |never |instead )[^()]*\)"
_SAME_WORDS = 0.8
_WORTH_COMPARING = 0.5
_MOST_SENTENCES = 30
_RAREST_TERMS = 3
# Comparisons are shared out among the texts, so that a small collection is searched in full.
_COMPARISONS = 200_000
_SHORTEST_REACH = 2


class Match(NamedTuple):
    """Two sentences, to quote, and what they are to each other."""

    relation: Relation
    ours: str
    theirs: str


class Wording(NamedTuple):
    """The terms of an entry. Its title is its name and description."""

    title: Terms
    body: Terms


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


def restates(ours: str, theirs: str, least: float = AGREEING) -> bool:
    """Whether two sentences say the same, perhaps in other words. `least` is their `agreement`."""
    return agreement(gist_of(ours), gist_of(theirs)) >= least and not differ(ours, theirs)


def is_repeat(text: str, earlier: str, least: float = MUCH_ALIKE) -> bool:
    """Whether it is enough to keep `earlier`: they `overlap` by `least`, and no name is new."""
    is_alike = overlap(gist_of(text).terms, gist_of(earlier).terms) >= least
    return text == earlier or (is_alike and not (adds_name(text, earlier) or differ(text, earlier)))


def differ(ours: str, theirs: str) -> bool:
    """Whether like words hide another negation, name or number. Every loose match asks this."""
    if ours == theirs:
        return False
    if numbers_in(ours) != numbers_in(theirs):
        return True
    if (relation := compare(ours, theirs)) != "unrelated":
        return relation != "same"
    one, other = gist_of(ours), gist_of(theirs)
    return (
        bool(names_of(ours) - other.terms and names_of(theirs) - one.terms)
        or _is_replaced(ours, theirs)
        or _is_turned(ours, theirs)
        or _are_opposed(ours, theirs)
    )


def adds_name(text: str, known: str) -> bool:
    """Whether `text` names something that would be lost if only `known` were kept."""
    return not names_of(text) <= gist_of(known).terms


def difference(ours: str, theirs: str) -> tuple[str, str] | None:
    """A sentence of each text, if any, that are much alike and yet `differ`."""
    our_side, their_side = _unshared(sentences_of(ours), sentences_of(theirs))
    for one, other in product(our_side[:_MOST_SENTENCES], their_side[:_MOST_SENTENCES]):
        if overlap(gist_of(one).terms, gist_of(other).terms) >= AGREEING and differ(one, other):
            return one, other
    # Two short sentences in one place, such as "Use Redis" and "Use Kafka", share no term.
    in_place = zip(our_side, their_side, strict=False)
    return next((pair for pair in in_place if _is_replaced(*pair)), None)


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


def matching_sentences(ours: Iterable[str], theirs: Iterable[str]) -> Iterator[Match]:
    """The pairs of a sentence from each side that are the same or clash, in our order."""
    sentences = [*dict.fromkeys(ours)]
    count = len(sentences)
    sentences += dict.fromkeys(theirs)
    subjects = [subject_of(sentence) for sentence in sentences]
    for one, other in similar_pairs(subjects, _WORTH_COMPARING, split=count):
        if (relation := compare(sentences[one], sentences[other])) != "unrelated":
            yield Match(relation, sentences[one], sentences[other])


def is_covered(description: str, body: str, by: str) -> bool:
    """Whether an entry can go without loss. Its description only has to bring up nothing new."""
    if not covers(by, body if body.strip() else description):
        return False
    return terms_of(description) <= terms_of(by) and not difference(description, by)


def subject_of(sentence: str) -> Terms:
    """The terms that it would share with a sentence that it clashes with."""
    terms = terms_of(sentence)
    for rival in terms & JOB_OF.keys():
        terms = (terms - JOB_TERMS[JOB_OF[rival]] - {rival}) | {JOB_OF[rival]}
    return terms


def overlap(ours: Terms, theirs: Terms) -> float:
    """The share of their terms in common, from 0 to 1. It ranks pairs: opposites score high."""
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def likeness(ours: Wording, theirs: Wording) -> float:
    """From 0 to 1. It compares words: a paraphrase scores low, and a contradiction high."""
    titles, bodies = overlap(ours.title, theirs.title), overlap(ours.body, theirs.body)
    # Like titles over unlike bodies are often two parts of a series.
    return max(bodies, (2 * titles + bodies) / 3)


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
        holders = sides[split is not None and position >= split]
        for term in terms:
            holders[term].append(position)
    # Without a split, a text is among the holders of its own terms.
    ranks = [_by_rarity(holders, least=2 if split is None else 1) for holders in sides]
    reach = max(_COMPARISONS // (2 * _RAREST_TERMS * len(texts) or 1), _SHORTEST_REACH)
    pairs = set()
    for position, terms in enumerate(texts):
        side = split is not None and position < split
        holders, rank, ours = sides[side], ranks[side], set(terms)
        near = set()
        for term in sorted(rank.keys() & ours, key=rank.__getitem__)[:_RAREST_TERMS]:
            place = bisect_left(holders[term], position)
            near.update(holders[term][max(place - reach, 0) : place + reach + 1])
        for other in near - {position}:
            if len(ours.intersection(texts[other])) >= share * min(len(ours), len(texts[other])):
                pairs.add((min(position, other), max(position, other)))
    return sorted(pairs)


def _by_rarity(holders: dict[str, list[int]], least: int) -> dict[str, int]:
    """The rank of each term that enough texts hold, the rarest first."""
    counted = sorted((len(each), term) for term, each in holders.items() if len(each) >= least)
    return {term: rank for rank, (_, term) in enumerate(counted)}


def _unshared(ours: Iterable[str], theirs: Iterable[str]) -> tuple[list[str], list[str]]:
    one, other = dict.fromkeys(ours), dict.fromkeys(theirs)
    return [it for it in one if it not in other], [it for it in other if it not in one]


def _is_replaced(ours: str, theirs: str) -> bool:
    """A swap. In CJK, whose terms are pairs of characters, a mere insertion looks like one."""
    if not is_swap(gist_of(ours), gist_of(theirs)):
        return False
    one, other = _all_said(ours), _all_said(theirs)
    return not (one < other or other < one)


def _is_turned(ours: str, theirs: str) -> bool:
    """Whether they are one sentence but for a word such as "not", or two that changed places."""
    one, other = gist_of(ours).words, gist_of(theirs).words
    if len(one) == len(other):
        moved = [at for at, word in enumerate(one) if term_of(word) != term_of(other[at])]
        if len(moved) == 2 and term_of(one[moved[0]]) == term_of(other[moved[1]]):
            # The items of a list may change places.
            return not {"and", "or"}.issuperset(one[moved[0] + 1 : moved[1]])
    our_terms, their_terms = _all_said(ours), _all_said(theirs)
    changed = (our_terms - their_terms) + (their_terms - our_terms)
    # "On merging" and "before merging" are one moment.
    if changed.keys() == {term_of("before")}:
        return False
    # In a language whose denials are not known, any one word may be one.
    is_foreign = not any(
        "一" <= word < "\ua000" or (word.isascii() and is_common(word)) for word in one + other
    )
    # A flag, a sign or a symbol is all that tells apart sentences with equal words.
    return bool(changed) and (
        changed.keys() <= _TURNS or one == other or (is_foreign and changed.total() == 1)
    )


def _all_said(sentence: str) -> Counter[str]:
    claims, reason = claims_of(without_opening(sentence[:LONGEST_STATEMENT]))
    denials = ("not" for claim in claims if claim.stance != "for")
    return Counter([*(term for claim in claims for term in claim.said), *reason, *denials])


def _are_opposed(one: str, other: str) -> bool:
    """Whether one remark is against what the other is for."""
    ours, theirs = wishes_of(one), wishes_of(other)
    if ours.heads & theirs.denied or theirs.heads & ours.denied:
        return False
    return any(
        denier.heads & it.wanted or (it.wanted and it.wanted <= denier.denied)
        for it, denier in ((ours, theirs), (theirs, ours))
    ) or compare(as_instruction(one), as_instruction(other)) in ("opposite", "different value")


@lru_cache(maxsize=4_096)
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


@lru_cache(maxsize=4_096)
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
