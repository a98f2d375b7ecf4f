"""An entry as lines of an instruction file, where links to memory and `@words` would misfire."""

import re

from memtend.base.hidden import replace_hidden
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.links import Resolver
from memtend.text.markdown import Edit, contained, line_kinds, outside, regions, splice

# Characters. A longer entry is cut down, unless it gets a file to itself.
FEW_LINES = 900

_CODE_OR_MENTION = r"(`+)[^`\n]*\1|(?<![^\s*|\[])(@[\w.~/-][^\s*|\]`]*)"
_ONLY_LINKS = r"(?im)^[-* ]*(?:related|see also|see|links?)\b[^\n\[]{0,20}\[\[.*\n?"
_ITEM = r"(?:[-*+]|\d+[.)])\s"


def lines_for(entry: Entry, text: str, resolver: Resolver, *, whole: bool) -> tuple[str, bool]:
    """The lines, and whether they say all that the entry does. Unless `whole`, a list item."""
    body = _visible(read_header(text).body.replace("\r\n", "\n").replace("\r", "\n"))
    body = re.sub(r"\A\s*# .*", "", re.sub(_ONLY_LINKS, "", body)).strip()
    parts, description = _paragraphs(body), _visible(entry.description)
    is_all = whole or len(body) <= FEW_LINES
    if not is_all:
        parts = _gist(description, parts)
    elif not parts or re.match(r"\W*(?:why|how to apply)\b|#|```", parts[0], re.I):
        parts.insert(0, description or entry.title)
    parts = [_without_imports(_unlinked(part, entry, resolver)) for part in parts]
    if whole:
        return "\n\n".join(parts), is_all
    lines = contained("\n".join(parts)).split("\n")
    if not re.match(_ITEM, lines[0]):
        lines = [f"- {lines[0]}", *(f"  {line}".rstrip() for line in lines[1:])]
    return "\n".join(lines), is_all


def _visible(text: str) -> str:
    """Without what a reader of the rendered file would not see."""
    fences = (region for region in regions(text) if region.kind == "fence")
    comments = (
        Edit(*found.span())
        for span in outside(text, fences)
        for found in re.compile(r"(?s)`[^`\n]*`|<!--.*?(?:-->|\Z)").finditer(text, *span)
        if found[0].startswith("<")
    )
    return replace_hidden(splice(text, comments), lambda run: run.text * run.typography)


def _paragraphs(body: str) -> list[str]:
    """What follows a colon, such as a list or code, belongs with it."""
    lines, parts = body.split("\n"), [""]
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        if line.strip() or kind == "code":
            parts[-1] += line.rstrip() + "\n"
        elif parts[-1] and not parts[-1].rstrip("*\n").endswith(":"):
            parts.append("")
    return [part.rstrip() for part in parts if part]


def _gist(description: str, parts: list[str]) -> list[str]:
    """The rule and how to apply it, as far as they fit. The story stays behind."""
    first = [part for part in parts[:1] if not re.match(r"#|\W*why\b", part, re.I)]
    applying = [part for part in parts[1:] if re.match(r"\W*how to apply.*\s\S", part, re.I | re.S)]
    kept = [part for part in first if len(part) <= FEW_LINES] or [description or parts[0]]
    return kept + [part for part in applying[:1] if len(part) + len(kept[0]) <= FEW_LINES]


def _unlinked(text: str, entry: Entry, resolver: Resolver) -> str:
    edits = []
    for link, path in resolver.resolve_all(text, entry.path):
        if link.kind == "wiki" or (link.kind == "markdown" and path):
            name = Entry(path or "", (path and resolver.name_of(path)) or link.target).title
            edits.append(Edit(link.start, link.end, link.label or f'"{name}"'))
    return splice(text, edits)


def _without_imports(text: str) -> str:
    def quoted(found: re.Match[str]) -> str:
        word = (found[2] or "").rstrip(".,:;!?)")
        return f"`{word}`{found[2][len(word) :]}" if word else found[0]

    lines = text.split("\n")
    return "\n".join(
        re.sub(_CODE_OR_MENTION, quoted, line) if kind == "prose" else line
        for line, kind in zip(lines, line_kinds(lines), strict=True)
    )
