"""What look like names in a text, found without knowing any.

Hooks import this, so it does without patterns, which take longer to compile than to run.
"""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.text.common_words import is_common
from memtend.text.markdown import line_kinds
from memtend.text.words import STOP_WORDS, fold, name_words, spaced

_OPENERS = "\"'“‘([{<*_~@「『¿¡"
_CLOSERS = "\"'”’)]}>*_~,;:.!?…」』。、"
_SENTENCE_ENDS = frozenset(".!?:…。|—–→")
_IN_CODE = frozenset("/\\_=.@$#<>{}[](:|")
_LOG_WORDS = frozenset(["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAILED"])
_OUTPUT_STARTS = ("$ ", ">>> ", 'File "', "Traceback (", "Author:", "Co-authored-by:", "+++", "@@")
_CODE_ENDS = (");", "{", "};")
_WORDS_IN_PREFIX = 4

_ADDRESSING = frozenset(
    ["ask", "asked", "tell", "told", "ping", "pinged", "remind", "thank", "cc", "met", "invite"]
)
_DOINGS = frozenset(
    """
    said says asked asks wants wanted told thinks thought prefers mentioned suggested wrote agreed
    likes replied approved confirmed decided promised owns leads believes complained emailed
    reviewed reviews requested approves knows joined insists explained flagged
    """.split()  # noqa: SIM905
)
_MEETINGS = frozenset(
    """
    meeting meet call check checked talk talked speak spoke sync agreed discussed confirm chat
    pair lunch contract email feedback request
    """.split()  # noqa: SIM905
)
_PRONOUNS = frozenset(["he", "she", "his", "her", "him"])
_NEARBY = 8
_STATES = frozenset(["is", "was", "has", "had", "and", "from", "needs", "will", "just", "sent"])
_BODIES = frozenset(["project", "team", "company", "client", "customer", "vendor", "initiative"])
_MONTHS = frozenset(["march", "april", "may", "june", "august"])
_BEFORE_MONTH = frozenset(
    ["in", "since", "until", "by", "of", "on", "last", "next", "early", "late", "mid", "before"]
)
_ARTICLES = frozenset(["the", "a", "an", "this", "that", "my", "our", "your"])

_LONGEST = 3
# Capitalised, often spoken of as if they were people, and not worth an entry.
_WELL_KNOWN = frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday january february july september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec english german french
    spanish chinese japanese korean russian turkish portuguese italian dutch european american

    claude codex gemini copilot cursor opus sonnet haiku anthropic google microsoft amazon azure
    github gitlab git docker kubernetes helm terraform ansible jenkins linux ubuntu debian windows
    mac unix chrome chromium firefox safari python java javascript typescript rust kotlin swift dart
    flutter react vue angular svelte django flask rails laravel express electron tailwind vite
    webpack jest vitest playwright cypress pytest pydantic prisma postgres redis kafka mongo nginx
    grafana prometheus sentry datadog jira confluence linear figma discord telegram vercel netlify
    heroku supabase firebase cloudflare markdown excel gmail outlook xcode gradle maven bash vim
    unity godot ollama obsidian homebrew bun deno cargo prettier ruff mypy storybook twitter
    """.split()  # noqa: SIM905
)


class Word:
    """A word and its place in the sentence.

    It `opens` a sentence, or `follows` the word before with no punctuation between. It is `glued`
    to that word if there is no space either, as after a hyphen or an apostrophe.
    """

    __slots__ = ("follows", "glued", "key", "opens", "text")

    def __init__(self, text: str, *, opens: bool, follows: bool, glued: bool = False) -> None:
        self.text = text
        self.key = fold(text)
        self.opens = opens
        self.follows = follows
        self.glued = glued

    @property
    def is_capitalised(self) -> bool:
        return self.text[:1].isupper() and not self.text.isupper()


NO_WORD = Word("", opens=False, follows=False)


class Sighting(NamedTuple):
    """What looks like a name, and its line.

    It `is_cued` if the words around it speak of a person, a project or a company. It `is_doubtful`
    if its capital may only be that of the sentence.
    """

    name: str
    is_cued: bool
    is_doubtful: bool
    line: str


def prose_lines(text: str) -> Iterator[str]:
    lines = text.splitlines()
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        if kind == "prose" and (bare := line.strip()) and not _is_output(bare):
            yield " = ".join(bare.replace("```", "`").split("`")[::2])


def words_of(line: str) -> list[Word]:
    """The words of a line. The `s` of a possessive is one, glued to its owner."""
    words: list[Word] = []
    opens, follows = True, False
    for chunk in spaced(line).replace("—", " — ").replace("](", "] (").split():
        opened = chunk.lstrip(_OPENERS)
        bare = opened.rstrip(_CLOSERS)
        parts = name_words(bare) if _IN_CODE.isdisjoint(bare) and bare[:1] != "-" else []
        # A quotation or an aside starts as a sentence does.
        opens = opens or chunk[0] in '"“(['
        for at, part in enumerate(parts):
            is_next = bool(at) or (follows and opened == chunk)
            words.append(Word(part, opens=opens and not at, follows=is_next, glued=bool(at)))
        ending = opened[len(bare) :] if parts else chunk[-1]
        is_bullet = not parts and not any(map(str.isalpha, chunk)) and chunk != "="
        opens = is_bullet or not _SENTENCE_ENDS.isdisjoint(ending)
        follows = bool(parts) and not ending
    return words


def before(words: list[Word], at: int) -> Word:
    return words[at - 1] if words[at].follows else NO_WORD


def after(words: list[Word], at: int) -> Word:
    return words[at + 1] if at + 1 < len(words) and words[at + 1].follows else NO_WORD


def reads_as_person(words: list[Word], first: int, last: int) -> bool:
    """As in `ask mark` or `Will said`."""
    previous = before(words, first).key
    is_doing = after(words, last).key in _DOINGS and previous not in _ARTICLES
    return previous in _ADDRESSING or (is_doing and words[first].is_capitalised)


def is_in_company(words: list[Word], first: int, last: int) -> bool:
    """Weaker signs, as in `a call with Priya` or `Priya has her reasons`."""
    is_met = before(words, first).key in ("with", "to", "from") and (
        before(words, first - 1).key in _MEETINGS
    )
    return is_met or any(word.key in _PRONOUNS for word in words[last + 1 : last + _NEARBY])


def is_body(words: list[Word], first: int, last: int) -> bool:
    """As in `the checkout project` or `our customer Acme`."""
    previous, following = before(words, first).key, after(words, last).key
    return following in ("project", "team") or (previous in _BODIES and words[first].is_capitalised)


def is_subject(words: list[Word], last: int) -> bool:
    """As in `Mark is away` or `Mark's`, which no order starts with."""
    following = after(words, last)
    return following.key in _STATES or (following.glued and following.key == "s")


def is_date(words: list[Word], at: int) -> bool:
    previous, following = before(words, at).key, after(words, at).key
    has_number = previous[:1].isdigit() or following[:1].isdigit()
    return words[at].key in _MONTHS and (has_number or previous in _BEFORE_MONTH)


def has_article(words: list[Word], at: int) -> bool:
    return before(words, at).key in _ARTICLES


def names_in(text: str) -> list[str]:
    """The likely proper names, each once, in order."""
    return list(dict.fromkeys(seen.name for seen in sightings(text) if not seen.is_doubtful))


def sightings(text: str) -> Iterator[Sighting]:
    for line in prose_lines(text):
        if line.islower() or line.startswith("#"):
            continue
        words = words_of(line)
        for first, last in _runs(words):
            run = words[first : last + 1]
            is_person = reads_as_person(words, first, last)
            if _is_name(run, is_person) and not is_date(words, first):
                written = "".join(_gap(word) + word.text for word in run)
                is_doubtful = first == last and run[0].opens and not is_person
                yield Sighting(written[1:], _is_cued(words, first, last), is_doubtful, line)


def _is_output(line: str) -> bool:
    prefix = [word.strip("[]:") for word in line.split(maxsplit=_WORDS_IN_PREFIX)]
    has_clock = any(
        word.count(":") > 1 and word[:1].isdigit() for word in prefix[:_WORDS_IN_PREFIX]
    )
    return (
        has_clock
        or not _LOG_WORDS.isdisjoint(prefix[:_WORDS_IN_PREFIX])
        or line.startswith((*_OUTPUT_STARTS, '{"'))
        or line.endswith(_CODE_ENDS)
        or prefix[1:2] == ["="]
        or (prefix[0].endswith(("Error", "Exception")) and line.startswith(f"{prefix[0]}:"))
    )


def _is_cued(words: list[Word], first: int, last: int) -> bool:
    is_full_name = last == first + 1 and not any(is_common(w.key) for w in words[first : last + 1])
    signs = (reads_as_person, is_body, is_in_company)
    return (is_full_name and not words[first].opens) or any(s(words, first, last) for s in signs)


def _runs(words: list[Word]) -> Iterator[tuple[int, int]]:
    """The first and last word of each stretch of capitalised ones."""
    at = 0
    while at < len(words):
        first = at
        if _could_start(words, at):
            while after(words, at).is_capitalised:
                at += 1
            following = after(words, at)
            if not following.glued or following.key == "s":
                yield first, at
        at += 1


def _could_start(words: list[Word], at: int) -> bool:
    word = words[at]
    if not word.is_capitalised or word.glued or (word.key in STOP_WORDS and word.opens):
        return False
    if len(previous := before(words, at).text) > 1 and previous.isupper():  # SQL Server
        return False
    return not (word.opens and is_common(word.key)) or reads_as_person(words, at, at)


def _is_name(run: list[Word], is_person: bool) -> bool:
    is_technical = any(
        word.key in _WELL_KNOWN or not (word.text.isalpha() and word.text.istitle()) for word in run
    )
    if is_technical or len(run) > _LONGEST:
        return False
    return is_person or not all(is_common(word.key) for word in run)


def _gap(word: Word) -> str:
    return "-" if word.glued else " "
