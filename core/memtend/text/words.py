"""Text as words: the same rules for what is indexed and for what is asked.

Patterns stay strings, compiled on first use, because hooks import this module.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, groupby, pairwise

MAX_QUERY_CHARACTERS = 20_000
MAX_TERMS = 48

# Han, kana and Hangul, whose words are not set apart by spaces or carry their particles.
_CJK = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_WORD = r"[^\W_]+"
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_CAMEL_CASE = r"[A-Z](?<=[a-zA-Z0-9].)(?:(?<=[a-z].)|(?=[a-z]{2}))"
_ENDINGS = ("ations", "ation", "ing", "ies", "ed", "es", "ly", "s", "e", "y")
_SHORTEST_STEM = 3

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being both
    but by can could couldn d did didn do does doesn doing don down each else for from get got had
    has hasn have haven having he her here him his how i if in into is isn it its just let ll m
    may me might more most much must my need no nor not now of off ok okay on once only onto or
    other our out over please re s same shall she should shouldn so some such t than thank thanks
    that the their them then there these they this those though through to too under until up us
    ve very want was wasn we were weren what when where whether which while who whom why will with
    won would wouldn yes yet you your
    """.split()  # noqa: SIM905
)
# The commonest words of other languages, less those that an English note might hold.
FOREIGN_STOP_WORDS = frozenset(
    """
    der das dem den ein eine einen einem einer und oder nicht ist sind wird werden wir ich für von
    vor nach bei auf aus zum zur im wie wenn immer nie
    el la las los del una que qué por para como cómo cada antes siempre nunca en es se
    le les une est sont dans pour avec avant pas du et nous sur il di che della gli sono
    uma não em da na het een niet voor och att inte för på och ikke og ja ei että
    się nie jest są przed przez dla jak czy że oraz zawsze nigdy po ze
    bir bu için ile önce sonra değil nasıl
    не на по из от до за для как что это или при мы вы он она они все так уже если когда где чтобы
    що це як και να το τα τη την της του των οι σε με για από δεν είναι πώς που στο στη στην
    """.split()  # noqa: SIM905
)
# CJK is matched by pairs of characters, and these words would pair with their neighbours.
_CJK_FILLERS = """
    有没有 一下 一个 不要 为什么 什么 今天 他们 代码 你好 使用 可以 如何 如果 已经 帮我 应该 怎么
    时候 是否 没有 然后 现在 继续 谢谢 这个 这里 那个 问题 需要 一些 一次 不对 是不是 不是
    东西 之前 之后 以后 但是 我们 文件
    你们 其他 刚才 因为 好的 就是 意思 所以 所有 或者 明天 昨天 比较 然而 看看 知道
    能不能 自己 觉得 试试 还是 还有 这些 这样 那些 那么 里面 重新 麻烦 吗 吧 呢 啊 的 감사 합니다
    해주세요
"""

# Endings that many languages share, by script. Words are sought by what comes before the ending,
# so it does no harm to take a little too much.
_LATIN_ENDING = (
    r"(?:l[ae]r(?:[ıi]\w{0,5}|d[ae]n?|[ae])?|(?:[ıiuü]n)?d[ae]n?|[ıiuü]n[ıiuü]n|s[ıuü]|y[ıiuü]"
    r"|i?(?:ss|st|ll)[aä]|ern|[aeiouyà-æè-ïò-öø-ýąęıěůőű]+(?:ch|go|mos|m[iu]|w|wi|[jkmnrst])?)$"
)
_CYRILLIC_ENDING = r"[аеёиоуыэюяіїєйь]+(?:го|м[иуе]|т[ьеи]|шь|л[аио]|[вмтх])?(?:ся|сь)?$"
_GREEK_ENDING = r"[αεηιουω]+(?:με|τε|τα|τοσ|των|ται|[σν])?$"
_LONGEST_WORD = 40
# Indexed beside a text in the Latin script that is not English. No word starts like it.
_NOT_ENGLISH = "0notenglish"
_LANGUAGE_SAMPLE = 600
_WORDS_TO_A_STRAY = 15
_ALSO_FOREIGN = frozenset("a also am an as d do i in m me no on s so t to ve was will".split())  # noqa: SIM905
ONLY_ENGLISH = STOP_WORDS - _ALSO_FOREIGN
_ASSENT = STOP_WORDS | frozenset(
    """yes yeah yep yup y ok okay sure go ahead on continue proceed carry keep going try again good
    great fine perfect nice cool right sounds looks lgtm thanks thank please let lets now next
    works done both rest approved agreed""".split()  # noqa: SIM905
)


def is_cjk(text: str) -> bool:
    return text >= "\u3005" and re.match(f"[{_CJK}]", text) is not None


def fold(text: str) -> str:
    """Without letter case, accents or width, which people leave out when they type."""
    if text.isascii():
        return text.lower()
    if (bare := unicodedata.normalize("NFKD", text).casefold()).isascii():
        return bare
    bare = re.sub("[\u0300-\u036f]", "", bare)
    return unicodedata.normalize("NFC", bare).replace("ı", "i")


def split_words(text: str) -> list[str]:
    """Runs of letters and digits. A run of CJK is a word apart from the letters that touch it."""
    if text.isascii():
        return text.encode().translate(_ONLY_WORDS).decode().split()
    return re.findall(_WORD, spaced(text))


def spaced(text: str) -> str:
    """With every character at its usual width, and spaces around each run of CJK."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    return re.sub(f"[{_CJK}]+", r" \g<0> ", text) if max(text) >= "\u3005" else text


def name_words(text: str) -> list[str]:
    """Words to match names by. A name can start anywhere in CJK, so each character is one."""
    words = split_words(text)
    if text.isascii():
        return words
    return [part for word in words for part in (word if is_cjk(word) else [word])]


def stem(word: str) -> str:
    """What the usual forms of a lower-case word start with. Latin letters count as English."""
    if _is_greek_or_cyrillic(word):
        return root(word)
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(rest := word[: -len(ending)]) >= _SHORTEST_STEM:
            is_doubled = ending in ("ing", "ed") and rest[-1] == rest[-2] and rest[-1] in "gmnpt"
            return rest[:-1] if is_doubled else rest
    return word


def root(word: str) -> str:
    """What the forms of a lower-case word start with, in a language other than English."""
    if word < "\u0370":
        pattern = _LATIN_ENDING
    elif word < "\u0400":
        word, pattern = fold(word), _GREEK_ENDING
    else:
        pattern = _CYRILLIC_ENDING
    ending = re.compile(pattern).search(word[:_LONGEST_WORD], _SHORTEST_STEM)
    # After only three letters, a consonant more likely belongs to the word.
    if ending and ending.start() == _SHORTEST_STEM and len(ending[0]) == 2:
        ending = re.compile(pattern).search(word, _SHORTEST_STEM + 1)
    return word[: ending.start()] if ending else word


def hidden_words(text: str) -> str:
    """The words in `text` that SQLite's tokenizer cannot see, to be indexed beside it."""
    found = [part for word in _camel_case_words(text) for part in _camel_case_parts(word)]
    if not text.isascii():
        for run in re.findall(_WORD, _non_ascii_runs(text)):
            for word in split_words(run):
                if is_cjk(word):
                    # With the last character, a prefix query finds any single one.
                    found += [*_pairs(word), word[-1]]
                elif "\u0370" <= word < "\u0400":
                    # The accent moves as a Greek word is inflected, and the tokenizer keeps it.
                    found.append(fold(word))
                elif word != run:
                    found.append(word)
    if _foreignness(text) > 0:
        found.append(_NOT_ENGLISH)
    return " ".join(found)


class Query:
    """A prompt or a search, split into words once for all who look it up.

    `words` are in lower case. Of a very long text, they are those at either end.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        spelled = split_words(_ends(text))
        self.words = [_lower(word) for word in spelled]
        self._terms_by_word = {word: _terms_of(word) for word in dict.fromkeys(spelled)}

    @classmethod
    def of(cls, text: "str | Query") -> "Query":
        return cls(text) if isinstance(text, str) else text

    @cached_property
    def terms(self) -> list[str]:
        """The distinct words worth looking for."""
        return _chosen(self._terms_by_word.values(), STOP_WORDS)

    @property
    def search_terms(self) -> list[str]:
        """A search for nothing but stop words looks for them."""
        return self.terms or _chosen(self._terms_by_word.values(), frozenset())

    @cached_property
    def subject_terms(self) -> list[str]:
        """The terms, less those that come from the fillers of Chinese and Korean."""
        if not any(map(is_cjk, self._terms_by_word)):
            return self.terms
        parts = (part for word in self._terms_by_word for part in _between_fillers(word))
        return _chosen(map(_terms_of, parts), STOP_WORDS)

    @cached_property
    def name_words(self) -> set[str]:
        """The folded words that a name could be made of, up to `MAX_QUERY_CHARACTERS`."""
        if self.text.isascii() and len(self.text) <= MAX_QUERY_CHARACTERS:
            return set(self.words)
        # Folding comes first, as it joins what a loose accent would split.
        return set(name_words(fold(self.text[:MAX_QUERY_CHARACTERS])))

    @cached_property
    def neighbours(self) -> list[tuple[str, str]]:
        """The distinct pairs of words that stand next to each other."""
        return list(dict.fromkeys(pairwise(self.words)))

    def as_spelled(self, terms: list[str]) -> list[str]:
        """The whole words that these terms come from, in the terms' order.

        CJK does not show where its words end, so there the pairs that overlap are joined.
        """
        wanted = set(terms)
        sources: dict[str, str] = {}
        for word, held in self._terms_by_word.items():
            if wanted.isdisjoint(held):
                continue
            for spelled in _stretches(word, wanted) if is_cjk(word) else [word]:
                for term in _terms_of(spelled):
                    if term not in sources or len(spelled) == len(term) < len(sources[term]):
                        sources[term] = spelled
        return list(dict.fromkeys(sources.get(term, term) for term in terms))


def query_terms(text: str) -> list[str]:
    """The distinct words worth looking for."""
    return Query(text).terms


def phrase(words: str) -> str:
    """An FTS5 query. Words are letters and digits, so inside quotes none can act as syntax."""
    if _is_greek_or_cyrillic(words):
        return " + ".join(map(_any_ending, words.lower().split()))
    return f'"{words}"' + "*" * (len(words) == 1 and is_cjk(words))


def word_queries(
    terms: Iterable[str], finds: Callable[[str], object], text: str = ""
) -> dict[str, str]:
    """An FTS5 query for the forms of each term of `text`. `finds` says if a query has a match.

    A word in Latin letters does not show its language. It is taken for English, unless `text`
    leaves that open and a text in another language has a word with its root.
    """
    queries = {term: phrase(term) for term in terms}
    if queries and finds(_NOT_ENGLISH) and _foreignness(text) >= 0:
        for term in queries:
            if term < "\u0370" and finds(f"{_any_ending(term)} AND {_NOT_ENGLISH}"):
                queries[term] = _any_ending(term)
    return queries


def is_assent(prompt: str) -> bool:
    """Whether it only tells the agent to go on, and so names no task."""
    return _ASSENT.issuperset(split_words(prompt.lower()))


def _lower(word: str) -> str:
    # By itself, `lower` turns the Turkish İ into two characters.
    return word.replace("İ", "i").lower()


def _terms_of(word: str) -> list[str]:
    if is_cjk(word):
        return _pairs(word) or [word]
    return [_lower(term) for term in (word, *_camel_case_parts(word))]


def _chosen(groups: Iterable[list[str]], left_out: frozenset[str]) -> list[str]:
    terms = [term for term in dict.fromkeys(chain.from_iterable(groups)) if term not in left_out]
    half = MAX_TERMS // 2
    return terms[:half] + terms[half:][-half:]


def _between_fillers(word: str) -> list[str]:
    for filler in _CJK_FILLERS.split() if is_cjk(word) else ():
        word = word.replace(filler, " ")
    return word.split()


def _is_greek_or_cyrillic(word: str) -> bool:
    return "\u0370" <= word < "\u0530"


def _any_ending(word: str) -> str:
    is_fixed = len(word) < _SHORTEST_STEM or not word.isalpha() or word in FOREIGN_STOP_WORDS
    return f'"{word}"' if is_fixed else f'"{root(word)}"*'


def _foreignness(text: str) -> int:
    """The signs in its opening of another language in Latin letters, less those of English."""
    sample = text[:_LANGUAGE_SAMPLE].lower()
    words = set(split_words(sample))
    signs = words & FOREIGN_STOP_WORDS
    if not sample.isascii():
        signs = {word for word in words if word in signs or not word.isascii()}
    latin = sum(max(word) < "\u0370" for word in signs)
    # In a longer text, a stray `en` or `café` is no sign.
    stray = len(words) // _WORDS_TO_A_STRAY
    return latin - stray - len(words & ONLY_ENGLISH)


def _ends(text: str) -> str:
    half = MAX_QUERY_CHARACTERS // 2
    return text if len(text) <= MAX_QUERY_CHARACTERS else f"{text[:half]} {text[-half:]}"


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _stretches(run: str, pairs: set[str]) -> list[str]:
    groups = (list(group) for held, group in groupby(_pairs(run), pairs.__contains__) if held)
    return [first + "".join(pair[1] for pair in rest) for first, *rest in groups]


def _camel_case_parts(word: str) -> list[str]:
    """`parseHTTPHeader` as parse, HTTP and Header. Nothing for a word of one part."""
    if word.islower() or word[1:].islower() or word.isupper() or word.isdigit():
        return []
    parts = re.sub(_CAMEL_CASE, lambda capital: " " + capital[0], word).split()
    return parts if len(parts) > 1 else []


def _camel_case_words(text: str) -> list[str]:
    return re.findall(_WORD, _runs_around(_CAMEL_CASE, text))


def _non_ascii_runs(text: str) -> str:
    # General punctuation, arrows and the like are most of the non-ASCII in English notes.
    return _runs_around("[^\x00-\x7f\u2010-\u2027\u2190-\u21ff\u2500-\u27bf]", text)


def _runs_around(pattern: str, text: str) -> str:
    """The stretches between spaces that hold a match: far quicker than looking at every word."""
    runs = []
    for match in re.finditer(rf"{pattern}[^ ]*", text):
        runs.append(text[text.rfind(" ", 0, match.start()) + 1 : match.end()])
    return " ".join(runs)
