"""The files of weekly syntheses: what memtend wrote, then the person's own notes."""

import re
from pathlib import Path

from memtend.base.characters import decode, encode, one_line, printable
from memtend.base.errors import NewerFormatError
from memtend.base.files import replace_file
from memtend.folder.header import read_header

FORMAT = 1
NOTES_MARK = "<!-- Your own notes go below this line. They are kept. -->"

_CODE_OR_MARKUP = r"(?<!`)(`[^`]+`)(?!`)|[\\`<\[*]"


def report_file(home: Path, week: str) -> Path:
    return home / "synthesis" / f"{week}.md"


def report_files(home: Path) -> list[Path]:
    return sorted(home.glob("synthesis/????-W??*.md"))


def read_report(file: Path) -> tuple[str, str]:
    """memtend's part, and the person's notes. A file without the mark counts as all notes."""
    try:
        text = decode(file.read_bytes())
    except FileNotFoundError:
        return "", ""
    found = read_header(text).get("format")
    if found.isdecimal() and float(found) > FORMAT:
        raise NewerFormatError(
            f"{file} has format {found}, and this memtend knows up to {FORMAT}. "
            "Upgrade memtend to open it."
        )
    if mark := re.search(f"(?m)^{re.escape(NOTES_MARK)}", text):
        return text[: mark.start()], text[mark.end() :]
    return "", f"\n\n{text}"


def write_report(file: Path, ours: str, notes: str) -> None:
    """Call it in a transaction of the store's history, which keeps other writers out."""
    replace_file(file, encode(ours + NOTES_MARK + (notes or "\n")))


def literal(text: str) -> str:
    """One line that a Markdown viewer shows as it is, with no link, image or HTML."""
    return re.sub(_CODE_OR_MARKUP, lambda it: it[1] or f"\\{it[0]}", one_line(printable(text)))
