"""Tells a line that exists to point at an entry from one that mentions it in passing."""

import re
from typing import NamedTuple

from memtend.folder.link_syntax import Link

_SEPARATOR = r"[ \t\xa0\u202f]*+(?:[—–→:：]++|[-=]++>?(?=\s))\s*+"
# Between links in a list of links, and between links that each have a hook.
_LIST_GAP = r"(?>(?:[ ]*+\([^()\n]*+\))?)(\s*+(?:[,;/·•|+&、，；]\s*+)?(?:and\s++)?)"
_HOOK_GAP = r"(?:[ ][·•|/]|[;；,])\s++\Z"
_MOST_LABEL_WORDS = 4
_LONGEST_LABEL = 40


class Pointer(NamedTuple):
    """A link that its line is about.

    From `start`: the link with its emphasis, a separator from `link_end`, the hook from
    `hook_start` to `hook_end`. In a table the hook is a cell, and may come first.
    """

    link: Link
    path: str | None
    start: int
    link_end: int
    hook_start: int
    hook_end: int


def find_pointers(
    text: str, kind: str, content: int, end: int, links: list[tuple[Link, str | None]]
) -> list[Pointer]:
    """The pointers of the block whose text runs from `content` to `end`; none if it is prose."""
    end = content + len(text[content:end].rstrip())
    if kind == "row":
        return _row_pointers(text, content, end, links)
    link, path = links[0]
    start, link_end = _with_emphasis(text, link)
    separator = _separator(text, link_end, end)
    # "a.md must never be edited" is a sentence, although it begins with a file name.
    is_title = kind == "bullet" and link.kind != "mention"
    lead = text[content:start] if start > content else ""
    if len(links) == 1 and not lead and (is_title or separator):
        return [Pointer(link, path, start, link_end, link_end + len(separator), end)]
    pointers = _peers(text, end, links)
    set_off = bool(separator) or link_end == end or len(pointers) > 1
    set_off = set_off or text.startswith(" (", link_end)
    return pointers if _introduces(lead, is_title, set_off, bool(separator)) else []


def without(text: str, pointers: list[Pointer], gone: list[Pointer]) -> tuple[int, int, str]:
    """The span of a line's pointers, and its text with some of them taken out."""
    last = pointers[-1]
    # When only the last link has a hook, the hook is about them all.
    shared_hook = all(pointer.hook_start == pointer.hook_end for pointer in pointers[:-1])
    in_a_cell = last.hook_end < last.start or "|" in text[last.link_end : last.hook_start]
    end = last.link_end if shared_hook or in_a_cell else last.hook_end
    ends = [pointer.link_end if in_a_cell else pointer.hook_end for pointer in pointers[:-1]]
    ends.append(end)
    dropped = set(gone)
    pieces: list[str] = []
    for number, pointer in enumerate(pointers):
        if pointer not in dropped:
            gap = text[ends[number - 1] : pointer.start] if pieces else ""
            pieces.append(gap + text[pointer.start : ends[number]])
    return pointers[0].start, end, "".join(pieces)


def _introduces(lead: str, is_title: bool, set_off: bool, has_hook: bool) -> bool:
    """Whether the text before the first link is decoration or a label, not a statement."""
    plain = re.sub(r"\*\*[^*]*+\*\*|\[[ xX]\]", "", lead)
    words = re.findall(r"\w+", plain)
    if "(" in plain and ")" not in plain:
        return False
    if not words:
        return is_title or set_off
    is_short = len(words) <= _MOST_LABEL_WORDS and len(plain) <= _LONGEST_LABEL
    is_label = plain.rstrip()[-1] in "—–→:：->"
    return is_short and ((is_label and set_off) or (is_title and has_hook))


def _peers(text: str, end: int, links: list[tuple[Link, str | None]]) -> list[Pointer]:
    """The first link, and those listed beside it rather than mentioned in its hook."""
    pointers = []
    link, path = links[0]
    start, link_end = _with_emphasis(text, link)
    for next_link, next_path in links[1:]:
        next_start, next_end = _with_emphasis(text, next_link)
        hook_start = link_end + len(_separator(text, link_end, next_start))
        if listed := re.compile(_LIST_GAP).fullmatch(text, link_end, next_start):
            hook_end = listed.start(1)
        else:
            gap = re.compile(_HOOK_GAP).search(text, max(hook_start, next_start - 8), next_start)
            if not gap or not (gap[0][0] == " " or _separator(text, next_end, end)):
                continue
            hook_end = gap.start()
        pointers.append(Pointer(link, path, start, link_end, min(hook_start, hook_end), hook_end))
        link, path, start, link_end = next_link, next_path, next_start, next_end
    hook_start = link_end + len(_separator(text, link_end, end))
    return [*pointers, Pointer(link, path, start, link_end, hook_start, max(hook_start, end))]


def cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The span of each table cell's text, from just after a row's first bar."""
    spans = []
    for cell in re.compile(r"\s*+((?>(?:\\.|[^|])*))\|?").finditer(text, start, end):
        if cell[0].strip():
            spans.append((cell.start(1), cell.start(1) + len(cell[1].rstrip())))
    return spans


def _row_pointers(
    text: str, content: int, end: int, links: list[tuple[Link, str | None]]
) -> list[Pointer]:
    first = links[0][0]
    spans = cells(text, content, end)
    own = next(span for span in spans if first.start < span[1])
    if re.search(r"\w", text[own[0] : first.start]):
        return []
    in_cell = [(link, path) for link, path in links if link.start < own[1]]
    pointers = _peers(text, max(own[1], in_cell[-1][0].end), in_cell)
    later = [span for span in spans if span[0] >= pointers[-1].link_end]
    others = later or [span for span in spans if span[1] <= own[0]]
    if not others:
        return pointers
    start, end = max(others, key=lambda span: span[1] - span[0])
    return [pointer._replace(hook_start=start, hook_end=end) for pointer in pointers]


def _separator(text: str, start: int, end: int) -> str:
    if text.startswith(" — ", start, end):  # by far the commonest, and quicker than a pattern
        return " — "
    match = re.compile(_SEPARATOR).match(text, start, end)
    return match[0] if match else ""


def _with_emphasis(text: str, link: Link) -> tuple[int, int]:
    start, end = link.start, link.end
    while start and text[start - 1] in "*_~" and text[start - 1] == text[end]:
        start, end = start - 1, end + 1
    return start, end
