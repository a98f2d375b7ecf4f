"""The words of a text that are neither code, paths nor pasted output.

Hooks import this, so it does without patterns, which take longer to compile than to run.
"""

from collections.abc import Iterator

from memtend.search.words import fold, name_words, spaced

_OPENERS = "\"'“‘([{<*_~@「『¿¡"
_CLOSERS = "\"'”’)]}>*_~,;:.!?…」』。、"
_SENTENCE_ENDS = frozenset(".!?:…。|—–→")
_IN_CODE = frozenset("/\\_=.@$#<>{}[](:|")
_LOG_WORDS = frozenset(["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAILED"])
_OUTPUT_STARTS = ("$ ", ">>> ", 'File "', "Traceback (", "Author:", "Co-authored-by:", "+++", "@@")
_CODE_ENDS = (");", "{", "};")
_WORDS_IN_PREFIX = 4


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


def prose_lines(text: str) -> Iterator[str]:
    is_fenced = False
    for line in text.splitlines():
        bare = line.strip()
        if bare.startswith(("```", "~~~")) and bare.count("```") <= 1:
            is_fenced = not is_fenced
        elif bare and not is_fenced and not _is_output(bare):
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
