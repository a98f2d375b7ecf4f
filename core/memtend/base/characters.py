"""Text as it comes from users' files: kept exactly for writing, made harmless for showing."""

import re
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memtend.base.hidden import Run

BOM = "\ufeff"

# Controls other than tab and newline, and bytes that were not UTF-8.
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
# What the clients put around a hook's or a tool's text.
_WRAPPER = r"(?i)<(?=\s*/?\s*(?:system[-_]reminder|hook_context|[\w-]*-hook|function_results)\s*>)"


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever they are."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control and hidden characters become visible symbols."""
    return _shown(text, lambda run: "" if run.typography else "\ufffd")


def spelt_out(text: str) -> str:
    """For a person who reviews it: as `printable`, but saying what is hidden."""
    return _shown(text, lambda run: "" if run.typography else f"⟦{run.spelling}⟧")


def for_agent(text: str) -> str:
    """Text with nothing hidden in it, which cannot close the client's wrapper. It never grows."""
    text = _shown(text, lambda run: "")
    if "⟦hidden: " in text:  # What was spelt out for the person, as in a finding.
        text = re.sub("⟦hidden: [^⟧\\n]*⟧?", "⟦hidden⟧", text)
    return re.sub(_WRAPPER, "‹", text) if "<" in text else text


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def capitalised(sentence: str) -> str:
    """Only a plain first word takes a capital: `uv.lock` and `iOS` keep their spelling."""
    first = sentence.partition(" ")[0].removesuffix(",").replace("'", "")
    return sentence[0].upper() + sentence[1:] if first.isalpha() and first.islower() else sentence


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def newline_of(text: str) -> str:
    """The line ending that the text starts with."""
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def is_cr_only(text: str) -> bool:
    """Whether lines end in a carriage return alone, as on the classic Mac."""
    return "\n" not in text and "\r" in text


def with_line_feeds(text: str) -> str:
    """`text` with line feeds if its lines end in CR alone. Every offset stays the same."""
    return text.replace("\r", "\n") if is_cr_only(text) else text


def utf16_length(text: str) -> int:
    """Length as the clients count it, being written in JavaScript."""
    # This codec needs no import, but puts a byte order mark first.
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 entry` or `1,200 entries`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _shown(text: str, replacement: "Callable[[Run], str]") -> str:
    # Most text passes both tests, which spares a hook the compiling of the patterns.
    if not text.isascii():
        from memtend.base.hidden import replace_hidden

        text = replace_hidden(text.removeprefix(BOM), replacement)
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROLS, _symbol, text.replace("\r\n", "\n"))


def _symbol(match: re.Match[str]) -> str:
    control_pictures = 0x2400
    code = ord(match[0])
    return chr(control_pictures + code) if code < 0x20 else "\ufffd"
