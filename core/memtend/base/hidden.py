"""Characters that a model reads and a screen does not draw, or that turn text around."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

_RUN = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_TAGS = 0xE0000
_BLACK_FLAG = "\U0001f3f4"
# Only these are drawn as flags. Any other tags after a black flag could spell a message.
_FLAGS = tuple(
    "".join(chr(_TAGS + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u061c\u200e\u200f"
_EMBEDDINGS = "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_NEARBY = 80
_MOST_NAMED = 3


class Run(NamedTuple):
    """Hidden characters at `start`. Those that are `typography` only help to lay out a script."""

    start: int
    text: str
    typography: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def words(self) -> str:
        """What it spells in tag characters or, a byte to each, in variation selectors."""
        data = bytes(byte for each in self.text if (byte := _byte(ord(each))) is not None)
        return " ".join(re.findall(r"[!-~\w]+", data.decode("utf-8", "ignore")))

    @property
    def spelling(self) -> str:
        """Such as `hidden: say this` or `U+200B`."""
        if words := self.words:
            return f"hidden: {words}"
        codes = " ".join(f"U+{ord(each):04X}" for each in self.text[:_MOST_NAMED])
        return codes + (f" and {len(self.text[_MOST_NAMED:])} more" * bool(self.text[_MOST_NAMED:]))


def hidden_runs(text: str) -> Iterator[Run]:
    """All but those that are part of a letter or an emoji, and a leading byte order mark."""
    if text.isascii():
        return
    for match in re.finditer(_RUN, text):
        start = match.start() + _belonging(text, match.start(), match[0])
        if run := text[start : match.end()]:
            yield Run(start, run, _is_typography(text, start, run))


def replace_hidden(text: str, replacement: Callable[[Run], str]) -> str:
    pieces, at = [], 0
    for run in hidden_runs(text):
        pieces += [text[at : run.start], replacement(run)]
        at = run.end
    return "".join([*pieces, text[at:]])


def _belonging(text: str, start: int, run: str) -> int:
    """How many of the run's first characters belong to the character before it."""
    if not start:
        return int(run[0] == "\ufeff")
    before, after = text[start - 1], text[start + len(run) :][:1]
    if before == _BLACK_FLAG and run.startswith(_FLAGS):
        return len(_FLAGS[0])
    count = int(_selects(before, run[0], after))
    if run[count:][:1] in tuple(_JOINERS) and (_joins(before) or _joins(after, letters_only=True)):
        count += 1
    return count


def _selects(base: str, selector: str, after: str) -> bool:
    """Whether it chooses how `base` is drawn."""
    if selector in "\ufe0e\ufe0f":
        if base.isascii():
            return base in "#*0123456789" and after == "\u20e3"
        return unicodedata.category(base)[0] not in "LZ" or base == "ℹ"
    if "\u180b" <= selector <= "\u180f":
        return "\u1800" <= base <= "\u18af"
    is_selector = "\ufe00" <= selector <= "\ufe02" or "\U000e0100" <= selector <= "\U000e011f"
    return is_selector and unicodedata.name(base, "").startswith(("CJK", "MYANMAR"))


def _joins(character: str, letters_only: bool = False) -> bool:
    """Whether it is an emoji, or of a script that is written with joiners."""
    if "\u0600" <= character <= "\u109f" or "\u1780" <= character <= "\u18af":
        return True
    # An emoji newer than this Python has no category yet.
    is_emoji = character >= "\u2190" and unicodedata.category(character) in ("So", "Sk", "Sm", "Cn")
    return is_emoji and not letters_only


def _is_typography(text: str, start: int, run: str) -> bool:
    if run == "\xad":
        return True
    if run == "\u200b" and start:
        return unicodedata.name(text[start - 1], "").startswith(_UNSPACED_SCRIPTS)
    if len(run) > 2 or run.strip(_DIRECTION_MARKS + _EMBEDDINGS):
        return False
    nearby = text[max(start - _NEARBY, 0) : start + _NEARBY]
    letters = filter(str.isalpha, nearby)
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)


def _byte(code: int) -> int | None:
    if _TAGS <= code < _TAGS + 0x80:
        return code - _TAGS
    return code - 0xE0100 + 16 if 0xE0100 <= code <= 0xE01EF else None
