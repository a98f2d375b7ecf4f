"""From a file's bytes to what is listed and searched."""

import codecs
import re
from typing import NamedTuple

from memtend.base.characters import one_line, shortened
from memtend.folder.entry import TYPES, Entry, FileState
from memtend.folder.header import Header, format_problem, read_header
from memtend.folder.layout import kind_of, live_path, stem_of
from memtend.folder.status import is_marker, status_of
from memtend.text.markdown import prose_of
from memtend.text.sentences import sentence_spans

# A title, a first sentence and a status line are looked for in this many characters.
_OPENING_LENGTH = 2000
_SUMMARY_LENGTH = 200
# Starts with a line feed, which is far quicker to find than `^`.
_HEADING = r"\n(?:#{1,6}[ \t]+(\S.*)|(\w.*+)\n={3,}\r?(?=\n|\Z))"
# What a document says of itself above its text. A second sentence on such a line is text.
_LABEL = r"""(?imx) ^[^\w\n]*+ _?
(?: (?: (?:current\ |project\ )? (?:status|state|phase|stage|priority)
      | (?:(?:start|end|due|target)\ )?date | deadline | due | owners? | authors? | lead
      | maintainers? | assignee | reviewers? | version | tags? | type | category | tier | branch
      | repo(?:sitory)? | ticket | id | (?:last[\ _-])?
        (?:created|started|updated?|modified|edited|reviewed|verified|checked)(?:\ (?:on|at|by))?
    ) [*_\ ]*+ [:：]
  | (?:(?:last\ )?(?:updated|modified|edited|reviewed)|created)\ (?:on\ )?(?=\d|\w+\ \d)
  | \d{4}-\d\d-\d\d (?=[^\w\n]*+$)
) .*? (?: (?<=\w\w[.!])\ | $ )"""
# A table's row, a picture or badge, a tag of HTML, or a rule.
_NO_PROSE = r"(?m)^[ \t]*+(?:\||\[?!\[|<(?:img|a|p|div)\b|(?>(?:[-*_=] ?){3,})\r?$).*"


class ParsedEntry(NamedTuple):
    """Unlike the file, `entry` and `body` are always valid Unicode."""

    entry: Entry
    body: str


def parse_entry(state: FileState) -> ParsedEntry:
    """Never fails: whatever is wrong with the file goes into the entry's `problem`."""
    text, encoding_problem = _readable(state.data or b"")
    header = read_header(text)
    opening = "" if header.problem else _opening(header.body)
    title = _title(opening)
    name = one_line(header.get("name") or header.get("title")) or title
    description = one_line(header.get("description"))
    type = one_line(header.get("type"))
    type = type.lower() if type.lower() in TYPES else type
    entry = Entry(
        path=state.path,
        name=name or stem_of(live_path(state.path)),
        description=description or _first_sentence(opening),
        type=type,
        status=status_of(header, *_split_title(opening)),
        tier=_tier(header),
        superseded_by=next(iter(header.get_list("superseded_by")), "").strip("[] "),
        kind=kind_of(state.path),
        created=state.created,
        modified=state.modified,
        problem=state.problem or encoding_problem or header.problem,
        when=header.get_items("when"),
        commands=header.get_items("commands"),
        files=header.get_items("files"),
    )
    return ParsedEntry(entry, header.body)


def _readable(data: bytes) -> tuple[str, str]:
    """As much of the file as can be made out, and what is wrong with how it was saved."""
    try:
        text, problem = data.decode(), ""
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        text, problem = data.decode(errors="replace"), f"Line {line} is not UTF-8."
        # One line of Chinese or the like has no NUL byte to tell by.
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            problem = "The file is not UTF-8: it starts as UTF-16 does."
    if foreign := format_problem(text):
        return re.sub("\r\n?", "\n", text.replace("\0", "")).lstrip("\ufffd"), foreign
    return text, problem


def _opening(body: str) -> str:
    opening = "\n" + body[:_OPENING_LENGTH]
    hides_text = "```" in opening or "~~~" in opening or "<!--" in opening
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", prose_of(opening)) if hides_text else opening


def _title(opening: str) -> str:
    heading = ("# " in opening or "===" in opening) and re.search(_HEADING, opening)
    return re.sub(" #+$", "", _plain(heading[1] or heading[2])) if heading else ""


def _split_title(opening: str) -> tuple[str, str]:
    """The heading that stands for the whole entry, if any does, and the text without it."""
    heading = ("# " in opening or "===" in opening) and re.search(_HEADING, opening)
    if not heading:
        return "", opening
    title, above, below = _title(opening), opening[: heading.start()], opening[heading.end() :]
    level = heading[0].split()[0] if heading[1] else "#"
    is_section = level != "#" and (above.strip() or is_marker(title))
    if is_section or f"\n{level} " in below or title.lower() == "status":
        return "", opening
    return title, above + below


def _first_sentence(opening: str) -> str:
    """The start of the first paragraph or list item that says something of the subject."""
    prose = re.sub(_LABEL, "", re.sub(_NO_PROSE, "", re.sub(_HEADING, "", opening)))
    blocks = re.split(r"(?m)^[ \t]*+(?:[-*+>] |\d+\. |[-*_]*\r?$)", prose)
    lines = ([line for line in block.split("\n") if not is_marker(line)] for block in blocks)
    first = next((_plain(text) for text in map(" ".join, lines) if re.search(r"\w", text)), "")
    # An initial, as in "J. Smith", does not end it.
    ends = (end for _, end in sentence_spans(first) if not re.search(r"\b\w\.$", first[:end][-3:]))
    return shortened(first[: next(ends, None)], _SUMMARY_LENGTH)


def _plain(markdown: str) -> str:
    return one_line(re.sub(r"\[([^][]*)\]\([^()]*\)|\*\*|`", r"\1", markdown))


def _tier(header: Header) -> int | None:
    tier = header.get("tier")
    return int(tier) if tier in ("0", "1", "2", "3") else None
