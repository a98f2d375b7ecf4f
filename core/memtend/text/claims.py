"""Which sentences of a text say what holds, and what each asks for or rules out.

The grammar is English, but for the commonest denials. A word that it does not know stays a term,
so sentences in other languages still differ where their words do.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from memtend.text.markdown import outside, regions
from memtend.text.sentences import sentences_of
from memtend.text.words import STOP_WORDS, fold, is_cjk, query_terms, spaced, split_words, stem

Terms = frozenset[str]
Stance = Literal["for", "against", "optional"]

# Stands for a space inside code, which is one token whatever words are in it.
JOINER = "␣"


@lru_cache(maxsize=65_536)
def term_of(token: str) -> str:
    """What the forms of a word have in common. A flag, a path or `https` has only one form."""
    if token.startswith("-") or f"{JOINER}-" in token:
        return token
    word = fold(token)
    is_inflected = word.isalpha() and not (word.isascii() and set("aeiouy").isdisjoint(word))
    if not is_inflected or word in STOP_WORDS:
        return word
    # "Notes" must not become "not".
    return root if (root := stem(stem(word))) not in STOP_WORDS else word.removesuffix("s")


def _terms(words: str) -> Terms:
    return frozenset(map(term_of, words.split()))


def _any_of(pattern: str) -> re.Pattern[str]:
    """Whole tokens only: `--no-verify` denies nothing."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)", re.IGNORECASE)


_HINGES = _terms("before after without unless until except")
_CONDITIONS = _HINGES | _terms("if when whenever while where that")
_PREPOSITIONS = _CONDITIONS | _terms(
    "in on for to at of from with into against via using by as inside during across within"
)
# Without these a sentence says the same. Some words that a search ignores do change it.
_FILLER = _terms("always ever use prefer decided agreed remember currently anymore") | (
    STOP_WORDS
    - _HINGES
    - _terms("no not nor or if when only some more most may might off up down out over under from")
    - _terms("d m s t was were")
)
# Words of any instruction, whatever its subject.
LIGHT = (_FILLER | _PREPOSITIONS | STOP_WORDS) - _HINGES | _terms(
    """never every require mandatory allowed permitted fine enable turn switch keep make sure run
    listens still project repo repository user likes go goes set moved changed directly instead
    rather longer automatically"""
)
_HAVING = _terms("add include put write leave")
# A number after one of these is a name.
_LABELS = _terms("phase step stage part story epic issue bug pr ticket sprint round task option")
# Words for a job, and the alternatives for it, of which a project has only one.
_JOBS = {
    "package manager install add dependencies scripts node javascript": "npm pnpm yarn bun",
    "package manager install add manage dependencies python": "pip poetry uv pipenv conda pdm",
    "test runner framework write javascript": "jest vitest mocha jasmine",
    "test runner framework write python": "pytest unittest",
    "indent indentation code files": "tabs spaces",
    "branch default base target": "main master develop trunk",
    "name naming case": "camelcase snake_case kebab-case pascalcase",
    "spelling english write": "british american",
    "day week weekly": "monday tuesday wednesday thursday friday saturday sunday",
}
JOB_OF = {rival: job for job, rivals in _JOBS.items() for rival in _terms(rivals)}
JOB_TERMS = {job: _terms(job) for job in _JOBS}

_TOKEN = re.compile(
    r"`[^`]+`|(?<![\w-])(?:--?|[.~/]+)?\w+(?:[-./:+@]+\w+)*[+#]*|[<>!=]=|[<>%$€£≤≥]|[,;:()—–?]"
    r"|(?<= )--?(?= )|[^\w\s\x00-\u25ff\u3000-\u303f\ufe0f]"
)
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"\b(?:can['’]t|cannot|won['’]t|dont)\b|n['’]t\b", " not"),
        (r"(?<=\w)['’](?:s|ll|re|ve|d|m)\b", ""),
        (r"\b(?:do +not|never) (?:forget|hesitate) to\b|\bmake sure\b", "always"),
        (r"\b(?:from now on|going forward)\b,?", ""),
        (r"(\bprefers? .{1,60}?) over ", r"\1 instead of "),
        (r"(\b(?:use|with|prefer|run) [^\s,]+) not ", r"\1, not "),
        (r"^((?:in|on|for|when|before|after|if|during) [^,]+), ([^,;]+?)[.!]?$", r"\2 \1"),
    )
]
_REASON = _any_of("because|so that|otherwise|, (?:since|which|it)")
_CLAUSE_END = _any_of(
    r"[;:—–()]|--?|but|so|then|(?=instead of|rather than)(?:instead|rather)"
    r"|(?:, and|,|and)(?= (?:not|never|no|do not|always|avoid|skip|use) )"
)
_OPTIONAL = _any_of(
    "optional|(?:not|no longer) (?:be )?(?:required|needed|necessary|mandatory)"
    "|no need (?:to|for)|need not|(?:do|does) not (?:need|have to|require)|no longer needs?"
)
_AGAINST = _any_of(
    r"never|not(?! only| just)|no longer|avoid|disabled?|forbidden|banned|prohibited|dislikes?"
    r"|(?:turn|switch)\w* off"
    r"|^(?:(?:please|always) )?(?:no|skip|stop(?=(?: \w+)? \w+ing\b)|omit|of|than)"
    r"|(?<=never )(?:skip|omit)|(?<=not )(?:skip|omit)|off$"
    r"|nicht|niemals|nie|nunca|jamais|não|не|δεν|μην|不|别|勿"
)
_BARE = _any_of("^(?:no|not|skip|omit|avoid|of|than)|use|prefer|run")
_FIRM = _any_of("always|must|required?s?|mandatory|every|needs?")
# An event, a question or a definition is no rule.
_NO_RULE = _any_of(
    r"was|were|had|did|done|used to|previously|formerly|took|found|\?"
    r"|(?:^|(?:we|i|is|are) )(?:merged|shipped|fixed|landed|added|closed|released)"
    r"|(?:merged|shipped|fixed|failed|passed|completed?|landed|added|closed|released)"
    r"(?:$| (?:in|on|at|by|with|to|after|the|an?|\d\S*))"
    r"|(?:is|are) not (?!\w+ed\b|optional|necessary|mandatory|ok|fine)\S+"
)
_CHOICE = _any_of(r"(?:uses?|prefers?) (\S+) (?:for|to|as)|(?:with|using|via|through|is) (\S+)$")
_SETTING = _any_of(
    r"ports?|versions?|limit\w*|timeout|max\w*|min|minimum|most|least|under|below|above|uses?"
    r"|targets?|requires?|keep|kept|set|is|are|must|pin\w*|every|runs?|within|after|at|wrap"
)
_NUMBER = re.compile(r"v?\d[\d.:]*[a-z]{0,3}")
# In "migration 12 is applied", the number is a name.
_NUMBERED_SUBJECT = _any_of(r"^(?:the )?\w+ (\d+) (?!(?:is|are) (?:required|the) )(?:are|\w+s)")

_READ_CHARACTERS = 2_000
_LONGEST_SENTENCE = 300
_MOST_INSTRUCTIONS = 5
# Reasons tell of the past, and often of the very thing that the rule forbids.
_WHY_SECTION = re.compile(r"\n[#* ]*+Why\b.*+(?>(?:\n(?![*#\n]).*+)*)")
_INSTRUCTION = re.compile(
    r"^(?i:always|never|do not|don.t|use|prefer|avoid|skip|enable|disable|keep|no) "
    r"| (?:must |required|optional|instead of |port |should |always )"
)


class Claim(NamedTuple):
    """One clause. `said` is every term that matters, in order.

    Of the telling ones, `act` has those up to the first preposition and `scope` those after.
    `values` has the kind of each term that is a choice among alternatives. A `firm` claim says
    "always" or "must". A `bare` one has no verb of its own, as in "no emojis".
    """

    stance: Stance
    said: tuple[str, ...]
    act: tuple[str, ...]
    scope: Terms
    values: dict[str, str]
    firm: bool
    bare: bool
    is_rule: bool

    @property
    def terms(self) -> Terms:
        return self.scope.union(self.act)

    @property
    def hinges(self) -> Terms:
        return self.scope & _HINGES


def terms_of(text: str) -> Terms:
    """What a text is about: one form of each telling word."""
    words = split_words(text)
    if not text.isascii():
        words = [part for word in words for part in (query_terms(word) if is_cjk(word) else [word])]
    return frozenset(map(term_of, words)) - LIGHT


def assertions_in(text: str) -> list[str]:
    """Its sentences, but for code, comments, headings, tables, struck text and Why sections."""
    prose = "\n".join(text[start:end] for start, end in outside(text, regions(text)))
    sentences = sentences_of(_WHY_SECTION.sub("", "\n" + prose.replace("\r", "")))
    return [it.rstrip(". ") for it in sentences if it[0] not in "#|" and "~~" not in it]


def statements_of(description: str, body: str) -> list[str]:
    """What an entry chiefly says: its description, opening sentence and first instructions."""
    opening, *rest = assertions_in(body[:_READ_CHARACTERS]) or [""]
    instructions = islice(filter(_INSTRUCTION.search, rest), _MOST_INSTRUCTIONS)
    found = dict.fromkeys([*assertions_in(description), opening, *instructions])
    return [sentence for sentence in found if 0 < len(sentence) <= _LONGEST_SENTENCE]


def _tokens(text: str) -> list[str]:
    """Words, names, pieces of code and punctuation. In CJK, each character is one."""
    found: list[str] = []
    for token in _TOKEN.findall(spaced(text)):
        found += token if is_cjk(token) else [JOINER.join(token.strip("`").split()) or token]
    return found


@lru_cache(maxsize=16_384)
def claims_of(sentence: str) -> tuple[tuple[Claim, ...], tuple[str, ...]]:
    """Its claims, and the terms of the reason that it gives for them."""
    for pattern, plain in _REWORDINGS:
        sentence = pattern.sub(plain, sentence.strip())
    text, *reasons = _REASON.split(" ".join(_tokens(sentence)))
    claims = [_claim(clause.strip(" ,")) for clause in _CLAUSE_END.split(text)]
    claims = [claim for claim in claims if claim.said]
    # In "use X in tests, not Y" both halves are about tests.
    scope = frozenset().union(*(claim.scope for claim in claims))
    shared = (it if it.scope else it._replace(scope=scope.difference(it.act)) for it in claims)
    return tuple(shared), _said(" ".join(reasons).split())


def _said(tokens: list[str]) -> tuple[str, ...]:
    return tuple(term for term in map(term_of, tokens) if term not in _FILLER and term != ",")


def _claim(clause: str) -> Claim:
    tokens = clause.split()
    # A denial in a condition does not turn the rule, and stays a term.
    end = next((at for at, it in enumerate(tokens) if at and it.lower() in _CONDITIONS), None)
    main, optional = _OPTIONAL.subn("", " ".join(tokens[:end]))
    main, denials = (main, 0) if optional else _AGAINST.subn("", main)
    stance: Stance = "optional" if optional else "against" if denials % 2 else "for"
    tokens = main.split() + (tokens[end:] if end else [])
    act: list[str] = []
    scope: list[str] = []
    in_scope = False
    for token in tokens:
        word, term = token.lower(), term_of(token)
        in_scope = in_scope or word in _HINGES or (word in _PREPOSITIONS and bool(act))
        if term not in LIGHT and term != ",":
            (scope if in_scope else act).append(term)
    if len(act) > 1 and act[0] in _HAVING:
        del act[0]
    is_denied_condition = bool(end and _AGAINST.search(" ".join(clause.split()[end:])))
    return Claim(
        stance,
        _said(tokens) or (("not",) if stance != "for" else ()),
        tuple(act),
        frozenset(scope),
        _values(tokens),
        firm=bool(_FIRM.search(clause)),
        bare=bool(_BARE.search(clause)),
        is_rule=not (is_denied_condition or _NO_RULE.search(clause)),
    )


def _values(tokens: list[str]) -> dict[str, str]:
    clause = " ".join(tokens)
    subject, is_setting = _NUMBERED_SUBJECT.match(clause), _SETTING.search(clause)
    values = {}
    for before, token in zip(["", *tokens], tokens, strict=False):
        if (before == "from" and "to" in tokens) or (subject and token == subject[1]):
            continue
        if job := JOB_OF.get(term_of(token.partition(JOINER)[0])):
            values[term_of(token)] = job
        elif is_setting and _NUMBER.fullmatch(token) and term_of(before) not in _LABELS:
            values[term_of(token)] = "number"
    if not values and (choice := _CHOICE.search(clause)):
        name = choice[1] or choice[2]
        # Kinds of thing, and qualities, do not exclude each other as products do.
        words = "[a-z]+" if choice[0].startswith("is ") else "[a-z]+(?:[^isu]s|ed|ing|ly)"
        values[term_of(name)] = "word" if re.fullmatch(words, name) else "name"
    return values
