"""What a sentence is about, in whatever words a person puts it. `sameness` judges by this."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memtend.text.claims import LIGHT, Terms, claims_of, term_of, terms_of
from memtend.text.common_words import is_common, is_everyday
from memtend.text.words import fold, is_cjk, query_terms, split_words

_EVERYDAY_WEIGHT = 0.4
# What an agreement rests on at least: three everyday words, or a telling one and another.
_LEAST_SHARED = 1.15
_LONGEST_SWAP = 3
_CHATTER = LIGHT | terms_of(
    """dont doesnt didnt cant wont isnt stop quit avoid forget forgot told said tell asked asking
    nope ugh hmm wait hey oh ah pls plz btw yeah yep actually really already time times next now
    thing things stuff like way future forward going gonna lets try got put leave supposed wrong
    decided decide decision agreed chose choose chosen picked went opted settled stick stay kept
    sticking one anything something anywhere everywhere whenever seriously reminder without rid
    reply before after"""
)
_SPELLED_OUT = {
    term_of(short): term_of(full)
    for short, full in re.findall(
        r"(\w+)=(\w+)",
        """db=database dbs=database deps=dependencies dep=dependency docs=documentation
        doc=documentation configuration=config environment=env envs=env prod=production
        msg=message msgs=message vars=variables var=variable dir=directory prs=pr linter=lint
        formatter=format postgresql=postgres k8s=kubernetes ts=typescript js=javascript
        authentication=auth regenerate=generate rerun=run manually=hand""",
    )
}
_OPENING = re.compile(
    r"^(?:(?:ok(?:ay)?|nope|hey|oh|ugh|hm+|wait|again|and|but|so|also|please|pls|actually|stop(?=[,.!])"
    r"|no+(?=[,.!:;]| [-—] | (?:no|use|don'?t|do|just|we|you|i|please|run|put|never|not)\b))"
    r"\b[\s,.:;!—-]*)+"
)
_REMOVAL = re.compile(r"\b(?:get rid of|leave out|take out|remove|drop|lose|quit|no more)\b")
# A complaint names the unwanted as if it were wanted.
_COMPLAINT = re.compile(r"\b(?:you (?:keep|kept|\w+ed|ran|put|wrote|left)|you'(?:re|ve)|why)\b")
# In "that file is generated, never touch it", the first half asks for nothing.
_DESCRIPTION = re.compile(r"^(?:[^\s,;]+ ){1,4}(?:is|are) [^,;]+[,;] (?=don|do not|never|so )")
_DENIAL = re.compile(r"(?:don'?t|do not|never|stop|quit|avoid|no)\b")
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
_MARKED_NAME = re.compile(r"`[^`]+`|(?<=[\w,] )[A-Z]\w+")
_CHOSEN = re.compile(
    r"\b(?:us(?:e|es|ing)|prefers?|with|via|on|chose|picked|is) (\w+)|^(\w+) (?:is|for)\b"
)
_OMISSION = re.compile(r"\byou (?:forgot|missed|skipped|didn't|did not|haven't|never)\b")


class Gist(NamedTuple):
    """A sentence, ready to compare.

    `words` are all its words in order, `terms` the stems of those with content, and `telling` the
    terms that are not everyday ones.
    """

    text: str
    words: tuple[str, ...]
    terms: Terms
    telling: Terms

    def weight(self, terms: Terms) -> float:
        telling = len(terms & self.telling)
        return telling + _EVERYDAY_WEIGHT * (len(terms) - telling)


class Wishes(NamedTuple):
    """What a sentence asks for and rules out. `heads` has the main term of each thing `denied`."""

    wanted: Terms
    denied: Terms
    heads: Terms


@lru_cache(maxsize=16_384)
def gist_of(text: str) -> Gist:
    words = tuple(
        part
        for word in split_words(fold(text))
        for part in (query_terms(word) if is_cjk(word) else [word])
    )
    meant = [(word, term) for word in words if (term := _term(word))]
    telling = frozenset(term for word, term in meant if not is_everyday(word))
    return Gist(text, words, frozenset(term for _, term in meant), telling)


def agreement(ours: Gist, theirs: Gist) -> float:
    """How alike two sentences are by their words, from 0 to 1. Opposites score high too."""
    shared = ours.terms & theirs.terms
    weight = min(ours.weight(shared), theirs.weight(shared))
    lighter, heavier = sorted((ours.weight(ours.terms), theirs.weight(theirs.terms)))
    is_whole_subject = bool(shared & ours.telling) and (
        ours.telling <= shared or theirs.telling <= shared
    )
    if weight < _LEAST_SHARED and not is_whole_subject:
        return float(len(shared) > 1 and ours.terms == theirs.terms)
    # The longer one often only adds a reason.
    return weight / (0.7 * lighter + 0.3 * heavier)


def numbers_in(text: str) -> frozenset[str]:
    return frozenset(_NUMBER.findall(text))


@lru_cache(maxsize=16_384)
def names_of(text: str) -> Terms:
    """The terms of its code, its capitalised words, and rare words that stand where names do."""
    chosen = map("".join, _CHOSEN.findall(fold(text)))
    rare = (word for word in chosen if not is_common(word))
    return gist_of(" ".join([*_MARKED_NAME.findall(text), *rare])).terms


def is_swap(ours: Gist, theirs: Gist) -> bool:
    """Whether it is one sentence with two subjects: "test the cart page", "test the login page"."""
    if not (ours.terms - theirs.terms and theirs.terms - ours.terms):
        return False
    shortest = min(len(ours.words), len(theirs.words))
    start = _common_start(ours.words, theirs.words)
    end = min(_common_start(ours.words[::-1], theirs.words[::-1]), shortest - start)
    swapped = [gist.words[start : len(gist.words) - end] for gist in (ours, theirs)]
    if start and max(map(len, swapped)) <= min(_LONGEST_SWAP, start + end):
        return True
    # Or in several places, with every other word where it was.
    moved = sum(a != b for a, b in zip(ours.words, theirs.words, strict=False))
    is_frame = len(ours.words) == len(theirs.words) and 2 * moved <= shortest
    return is_frame and bool(ours.telling - theirs.terms and theirs.telling - ours.terms)


def without_opening(text: str) -> str:
    """The text without the "no," or "ugh, again" that it starts with."""
    opening = _OPENING.match(text.lower())
    return (text[opening.end() :] or text) if opening else text


@lru_cache(maxsize=16_384)
def as_instruction(text: str) -> str:
    """A remark reworded as the rule that it implies. Empty for a complaint, which is ambiguous."""
    plain = without_opening(text).lower().replace("’", "'")
    plain = _OMISSION.sub("always", _DESCRIPTION.sub("", plain))
    if _DENIAL.match(plain):
        # In "stop doing this, do that", only the comma ends the denial.
        plain = plain.replace(", ", "; ")
    return "" if _COMPLAINT.search(plain) else _REMOVAL.sub("avoid", plain)


@lru_cache(maxsize=16_384)
def wishes_of(text: str) -> Wishes:
    wanted: list[str] = []
    denied: list[str] = []
    heads: list[str] = []
    for claim in claims_of(as_instruction(text))[0]:
        if claim.stance == "for":
            wanted += _plain(claim.terms)
        # "Never push without linting" is not against pushing.
        elif not claim.hinges:
            act = _plain(claim.act)
            denied += act
            heads += [term for term in act if term in gist_of(text).telling][:1] or act[:1]
    return Wishes(frozenset(wanted).difference(denied), frozenset(denied), frozenset(heads))


@lru_cache(maxsize=65_536)
def _term(word: str) -> str:
    term = term_of(word)
    term = _SPELLED_OUT.get(term, term)
    return "" if term in _CHATTER else term


def _common_start(ours: tuple[str, ...], theirs: tuple[str, ...]) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(ours), len(theirs)))


def _plain(terms: Iterable[str]) -> list[str]:
    """A claim's terms as a gist has them: a path or a command is split into its words."""
    parts = (it for term in terms for it in ([term] if term.isalnum() else sorted(terms_of(term))))
    return [term for part in parts if (term := _SPELLED_OUT.get(part, part)) not in _CHATTER]
