"""Where a text names a file or folder of the project."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.sweep.project.checkout import Checkout

_LONGEST = 300
_CODE_SPAN = re.compile(rf"`([^`\n]{{1,{_LONGEST}}}+)`")
_PLACE_IN_FILE = re.compile(r"(?::\d|::|#).*")
_RUN = r"[\w./\\@+~$-]*"
# Starts at the first dot or slash, which is many times quicker than trying every word.
_TAIL = re.compile(rf"[./\\](?:(?<!\.)|(?=[\w/\\])){_RUN}")
_HEAD = re.compile(_RUN)
_WILDCARD = re.compile(r"\*(?!\*(?!/))|[{<\[]")
_UNSPACED_PROSE = re.compile(r"^[^\x00-\u2e7f]+|[^\x00-\u2e7f]+$")


class Citation(NamedTuple):
    """`name` is written at `text[start:end]`, with either slash, and stands for `path`."""

    start: int
    end: int
    name: str
    path: str


def find_citations(text: str, checkout: Checkout) -> list[Citation]:
    """In order. Only what is or once was in the checkout counts, so no route or package does."""
    # Only backticks can set off a name that holds spaces or brackets.
    quoted = [
        citation
        for span in _CODE_SPAN.finditer(text)
        if not span[1].isidentifier()
        and (citation := _cited(_PLACE_IN_FILE.sub("", span[1]), span.start(1), checkout))
    ]
    covered = {position for each in quoted for position in range(each.start, each.end)}
    return sorted([*quoted, *_plain(text, checkout, covered)])


def _plain(text: str, checkout: Checkout, covered: set[int]) -> Iterator[Citation]:
    for tail in _TAIL.finditer(text):
        if tail.start() in covered or (tail[0][-1] in "/\\" and _WILDCARD.match(text, tail.end())):
            continue
        head = _HEAD.match(text[max(tail.start() - _LONGEST, 0) : tail.start()][::-1])
        start = tail.start() - (head.end() if head else 0)
        word = text[start : tail.end()].rstrip(".")
        citation = _cited(word, start, checkout)
        if not citation and not word.isascii():
            bare = _UNSPACED_PROSE.sub("", word[:_LONGEST])
            citation = _cited(bare, start + word.find(bare), checkout)
        if citation:
            yield citation


def _cited(word: str, start: int, checkout: Checkout) -> Citation | None:
    name = word.replace("\\", "/").removeprefix("./")
    if name.startswith("/") or name[1:2] == ":":
        name = name.removeprefix(f"{checkout.root.as_posix()}/")
    path = checkout.locate(name)
    end = start + len(word)
    return Citation(end - len(name), end, name, path) if path else None
