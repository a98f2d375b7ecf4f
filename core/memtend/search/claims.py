"""What an English sentence asks for or rules out, clause by clause."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memtend.search.likeness import Terms, term_of, terms_of
from memtend.search.rivals import by_job, rival

Stance = Literal["for", "against", "optional"]

_CLAUSE_END = re.compile(
    r"[;:]\s|\s[—–]\s|\s--?\s|—|[()]|,? (?:but|so|then) |"
    r"(?:,| and|, and) (?=(?:not|never|no|do not|always|avoid|skip|use)\b)"
    r"| (?=instead of|rather than)"
)
_REASON = re.compile(r"\b(?:because|since|so that|which|otherwise)\b.*")
_ASIDE = re.compile(r"\((?!not |never |instead )[^()]*\)")
# "Reading the code is not testing" defines a word. It forbids nothing.
_DEFINITION = re.compile(r"\b(?:is|are) +not (?!\w+ed\b|optional|necessary|mandatory|ok|fine)")
_FRONTED = re.compile(r"^((?:in|on|for|when|before|after|if|during) [^,]+), (.+)")
_TOKEN = re.compile(r"`[^`]+`|\w+(?:[-./:+]\w+)*")
_OPTIONAL = re.compile(
    r"\b(?:optional|(?:not|no longer) (?:be )?(?:required|needed|necessary|mandatory)"
    r"|no need (?:to|for)|need not|(?:do|does) not (?:need|have to|require)|no longer needs?)\b"
)
_AGAINST = re.compile(
    r"\b(?:never|not|no longer|avoid|disabled?|forbidden|banned|prohibited|(?:turn|switch)\w* off"
    r"|instead of|rather than|dislikes?)\b|^(?:(?:please|always) )?(?:no|skip|stop(?! to)|omit)\b"
    r"|\boff$"
)
_FIRM = re.compile(r"\b(?:always|must|required?s?|mandatory|every|needs?)\b")
# What happened once is no rule, and differs from one note of a job to the next.
_EVENT = re.compile(
    r"\b(?:was|were|had|did|done|used to|previously|formerly|took|found)\b|\?"
    r"|(?:^|\b(?:we|i|is|are) )(?:merged|shipped|fixed|landed|added|closed|released)\b"
    r"|\b(?:merged|shipped|fixed|failed|passed|completed?|landed|added|closed|released)"
    r"(?: (?:in|on|at|by|with|to|after|the|an?|\d\w*)\b|\W*$)"
)
# In "migration 12 is applied", the number is a name.
_NUMBERED_SUBJECT = re.compile(
    r"(?:the )?\w+ (\d+) (?!(?:is|are) (?:required|the)\b)(?:are|\w+s)\b"
)
_REMINDER = re.compile(r"\b(?:do not|never) (?:forget|hesitate) to\b|\bnot (?:only|just)\b")
_CHOICE = re.compile(
    r"\b(?:use|uses|prefer|prefers) (`[^`]+`|[\w.+-]+) (?:for|to|as) "
    r"|\b(?:with|using|via|through|by running|is|against) (`[^`]+`|[\w.+-]+)\W*$"
)
_NUMBER = re.compile(r"`?v?\d[\d.:]*[a-z]{0,3}`?")
_SETTING = re.compile(
    r"\b(?:ports?|versions?|limit\w*|timeout|max\w*|min|minimum|most|least|under|below|above|uses?"
    r"|targets?|requires?|keep|kept|set|is|are|must|pin\w*|every|runs?|within|after|at|wrap)\b"
)

_PREPOSITIONS = frozenset(
    """in on for to at of from with into against via using by as inside during when whenever
    while if where across within""".split()  # noqa: SIM905
)
# These turn a rule's meaning, so they count as terms.
_HINGES = frozenset(["before", "after", "without", "unless", "until", "except"])
_LABELS = terms_of(
    "phase step stage part story epic issue bug pr ticket sprint round wave task session batch "
    "milestone item tier level option"
)
# Words of any instruction, whatever its subject.
LIGHT_TERMS = terms_of(
    """always never ever every use used using prefer preferred require required mandatory needs
    allowed permitted fine enable enabled turn turned switch switched keep make sure run runs
    listens instead rather longer anymore currently still project repo repository user wants likes
    go goes set moved changed remember directly automatically"""
)
_HAVING = terms_of("add include put write leave")


class Claim(NamedTuple):
    """One clause. `act` is its terms up to the first preposition, and `scope` those after.

    `values` are the choices it makes, by kind, and `frame` its terms without them. A `firm` claim
    says "always" or "must". A `bare` one has no verb of its own, as in "no emojis".
    """

    stance: Stance
    act: tuple[str, ...]
    scope: Terms
    values: dict[str | Terms, frozenset[str]]
    frame: Terms
    firm: bool
    bare: bool

    @property
    def terms(self) -> Terms:
        return self.scope.union(self.act)

    @property
    def hinges(self) -> Terms:
        return self.scope & _HINGES


def subject_of(sentence: str) -> Terms:
    """The terms that it would share with its opposite. Far quicker than reading its claims."""
    return by_job(terms_of(sentence) - LIGHT_TERMS)


def claims_of(sentence: str) -> list[Claim]:
    text = sentence.lower().replace("’", "'").replace("*", "").rstrip(".!")
    text = re.sub(r"\b(?:can't|cannot|won't|dont)\b|n't\b", " not", text)
    text = re.sub(r"(\bprefers? .+?) over ", r"\1 instead of ", _REMINDER.sub("always", text))
    text = _FRONTED.sub(r"\2 \1", _REASON.sub("", _ASIDE.sub("", text)))
    # Lower-case plurals are kinds of thing, which do not exclude each other as products do.
    names = {
        word.lower()
        for word in _TOKEN.findall(sentence)
        if not re.fullmatch("[a-z]+(s|ed|ing|ly)", word)
    }
    claims = [
        _claim(clause.strip(), names)
        for clause in _CLAUSE_END.split(text)
        if not (_EVENT.search(clause) or _DEFINITION.search(clause))
    ]
    return list(_sharing_scope([claim for claim in claims if claim.terms]))


def _sharing_scope(claims: list[Claim]) -> Iterator[Claim]:
    """In "use X in tests, not Y" and "use X, not Y, in tests", both halves are about tests."""
    scope = frozenset().union(*(claim.scope for claim in claims))
    for claim in claims:
        yield claim if claim.scope else claim._replace(scope=scope.difference(claim.act))


def _claim(clause: str, names: set[str]) -> Claim:
    stance, rest = _stance(clause)
    words = _TOKEN.findall(rest)
    act: list[str] = []
    scope: set[str] = set()
    in_scope = False
    for word in words:
        in_scope = in_scope or word in _HINGES or (word in _PREPOSITIONS and bool(act))
        if in_scope:
            scope.update(_terms(word))
        else:
            act += _terms(word)
    if len(act) > 1 and act[0] in _HAVING:
        del act[0]
    values = _values(rest, words, names)
    chosen = {term for found in values.values() for value in found for term in _terms(value)}
    frame = frozenset(scope.union(act) - chosen)
    bare = bool(re.match(r"(?:no|not|skip|omit|avoid|instead|rather)\b|.*\b(?:use|run)\b", clause))
    return Claim(
        stance, tuple(act), frozenset(scope), values, frame, bool(_FIRM.search(clause)), bare
    )


def _stance(clause: str) -> tuple[Stance, str]:
    """The clause's stance, and the clause without the words that express it."""
    rest, count = _OPTIONAL.subn("", clause)
    if count:
        return "optional", rest
    # "Never skip the tests" is for them.
    rest, count = _AGAINST.subn("", re.sub(r"\b(?:never|not) (?:skip|omit)\b", "always", clause))
    return ("against" if count % 2 else "for"), re.sub(r"^do\b", "", rest)


def _terms(word: str) -> list[str]:
    if word in _HINGES or word[0].isdigit():
        return [word]
    if word in _PREPOSITIONS:
        return []
    if not word.isalnum():
        # A command or a path is one thing, whatever words are in it.
        return [term_of(word.strip("`")) or word]
    return [term] if (term := term_of(word)) and term not in LIGHT_TERMS else []


def _values(clause: str, words: list[str], names: set[str]) -> dict[str | Terms, frozenset[str]]:
    values: dict[str | Terms, frozenset[str]] = {}

    def note(kind: str | Terms, value: str) -> None:
        values[kind] = values.get(kind, frozenset()) | {value}

    subject = _NUMBERED_SUBJECT.match(clause)
    for before, word in zip(["", *words], words, strict=False):
        if (before == "from" and " to " in clause) or (subject and word == subject[1]):
            continue
        if known := rival(word.strip("`").partition(" ")[0]):
            note(known[1], known[0])
        elif _NUMBER.fullmatch(word) and term_of(before) not in _LABELS and _SETTING.search(clause):
            note("number", word.strip("`"))
    if not values and (choice := _CHOICE.search(clause)):
        name = choice[1] or choice[2]
        if name in names and (name.startswith("`") or not choice[0].startswith("is ")):
            note("name", name.strip("`"))
    return values
