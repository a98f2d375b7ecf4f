"""Words that turn up in any talk about programming, and so say little about its subject.

A memory folder is too small to show this by itself: in fifty entries `explain` can be as rare as
`postgres`.
"""

from functools import lru_cache

from memtend.search.words import split_words, stem

_WORDS = frozenset(
    """
    able above across actual add ahead ago allow almost along already alright always another answer
    anything anyway appear apply around ask away awesome back bad based begin behind below best
    better between big bit break bring brief call came cannot care carry case cause change check
    cheers choose clean clear close come common compare complete consider continue cool correct
    create current day default describe detail difference different done during early easy either
    empty end enough even ever every everything exact example exist expect explain fact far feel few
    finally find fine finish first fix follow found full give go goes going gone good got great
    guess half handle happen hard hello help hey hi high hold however idea include inside instead
    keep kind know large last later least leave left less let like little long look lot low made
    main make many matter maybe mean mention mind minute miss moment morning move name never new
    next nice nothing number often old one open order otherwise own part people per perfect pick
    place plain point possible pretty probably problem proceed proper put question quick quite
    rather read ready real reason remind remove replace rest result right run said say second see
    seem send sense sentence set several short show side simple since single small somebody someone
    something sorry sort sound start state stay step still stop stuff suggest sure take talk tell
    thing think thought three time today together told tomorrow took top try turn two understand
    update use used useful usual via vs wait way week well went whole within without wonder word
    work write wrong wrote yeah yep yesterday zero

    app argument array block bug class code command comment constant convert count data define
    delete directory edit error field file folder format function import input int item key line
    list loop method module object option output parameter path print program project rename repo
    return script source string syntax system test text type user value variable version
    """.split()  # noqa: SIM905
)
_CJK_FILLERS = """
    一下 一个 不要 为什么 什么 今天 他们 代码 你好 使用 可以 如何 如果 已经 帮我 应该 怎么 我们 文件
    时候 是否 没有 然后 现在 继续 谢谢 这个 这里 那个 问题 需要 감사 합니다
    해주세요
"""
_ASKING = ("what", "why", "how", "which", "who", "when", "where", "is", "are", "does", "explain")
_OURS = frozenset(["i", "my", "we", "our", "us", "you", "this", "here"])
_LONGEST_QUESTION = 300


def is_general_question(text: str) -> bool:
    """A question with nobody and nothing of ours in it is often about the world at large."""
    words = split_words(text.lower()) if len(text) <= _LONGEST_QUESTION else []
    return bool(words) and words[0] in _ASKING and _OURS.isdisjoint(words)


def without_fillers(text: str) -> str:
    """CJK is matched by pairs of characters, and these words would pair with their neighbours."""
    if not text.isascii():
        for filler in _CJK_FILLERS.split():
            text = text.replace(filler, " ")
    return text


@lru_cache(maxsize=1024)
def is_everyday(term: str) -> bool:
    """Also true of numbers, single letters, and pairs with kana, which are parts of words."""
    if term.isdigit() or len(term) == 1 or any("\u3041" <= letter <= "\u30fc" for letter in term):
        return True
    root = stem(term)
    return not _WORDS.isdisjoint((term, root, root + "e", root + "y"))
