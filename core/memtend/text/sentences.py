"""Where the sentences of Markdown prose begin and end.

No library does this: those for sentences know nothing of list marks or wrapped lines, and the
prompt hook has no time to load one.
"""

import re
from collections.abc import Iterator

_ENDS_HERE = (
    r"(?<=[。！？])|(?<=[.!?])(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\bvs\.)"  # not in "e.g." or "vs."
    r"(?!(?<=Jan\.|Feb\.|Ma[ry]\.|Apr\.|Ju[nl]\.|Aug\.|Sep\.|ept\.|Oct\.|Nov\.|Dec\.) \d)"
    r"""(?!(?:(?<=tc\.|\.\.\.)|["”]) [a-z])"""  # nor where it goes on after "etc." or a quotation
    r"""["”*]*+(?!\S)"""
)
_LIST_MARK = r"(?:[-*+•]|\d++[.)]) ++"
_WRAPPED = r"(?:(?<=[\w,`]\n)|(?<=[\w,`]\r\n)) *+(?!```)[a-z`]"
# It starts with one set of characters, so that the search skips plain text at once.
_BOUNDARY = (
    rf"[.!?。！？\n](?:({_ENDS_HERE})[ \t]*+|(?<=\n)(?!{_WRAPPED})\ufeff?[ \t>]*+(?:{_LIST_MARK})?)"
)
_SURE_BOUNDARY = rf"[.!?。！？\n](?:{_ENDS_HERE}|(?<=\n)(?:\s*+(?:[|#]|{_LIST_MARK})|\s*\n))"
_LABEL = r"(?i)^(?:how to apply|rule|note): *"
_REACH = 160


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each sentence, without its list mark. A line ends one, unless wrapped."""
    start = 0
    # The line feed in front puts every offset one too high.
    for boundary in re.finditer(_BOUNDARY, f"\n{text}\n"):
        end = (boundary.end(1) if boundary.lastindex else boundary.start()) - 1
        if start < end and (sentence := text[start:end].rstrip()):
            yield start, start + len(sentence)
        start = boundary.end() - 1


def split_sentences(text: str) -> list[str]:
    """Each sentence on one line, without its list mark or bold."""
    found = (text[start:end].replace("**", "") for start, end in sentence_spans(text))
    return [" ".join(sentence.split()) for sentence in found if any(map(str.isalnum, sentence))]


def sentences_of(text: str) -> list[str]:
    """What a text states: its sentences without a label such as `Note:`. Headings keep a `#`."""
    found = (re.sub(_LABEL, "", each) if ":" in each else each for each in split_sentences(text))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """The nearby words of a span's sentence, before it and after it.

    This errs towards more: a new line ends the sentence only if it starts a block.
    """
    before = re.split(_SURE_BOUNDARY, text[max(start - _REACH, 0) : start])[-1].lstrip()
    return before, re.split(_SURE_BOUNDARY, text[end : end + _REACH], maxsplit=1)[0]
