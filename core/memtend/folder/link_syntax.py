"""How links are written: [[wikilinks]], Markdown links, and file names in prose."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memtend.base.characters import with_line_feeds
from memtend.text.markdown import outside, regions

_LONGEST_NAME = 255
# Serena writes `mem:a/b` for a/b.md.
_MEM = "mem:"

# Every branch starts with a literal, so the search skips plain text at once. Escapes, inline
# comments, URLs and stray backticks are matched only to step over them. An escape means the
# same at both depths of brackets: otherwise each `[` of `[\][\]…` would scan the whole line.
_TOKEN = r"""(?x)
    \[(?:
        \[(?P<wiki>[^\[\]\n]++)\]\](?!\()
      | (?P<label>(?>(?:[^\[\]\\\n]++|\\.|\[(?>(?:[^\[\]\\\n]++|\\.)*)\])*))\](?:
            \([ ]*+(?P<inline>
                <[^<>\n]*+>[^()\n]*+ | (?>(?:[^()\\\n]++|\\.|\((?>(?:[^()\\\n]++|\\.)*)\))*)
            )\)
          | \[(?P<reference>[^\[\]\n]*+)\](?![(\]])
          | :[ \t]*+(?P<definition><[^<>\n]*+>|[^\s\[\]]++)
            (?:[ ]++"[^"\n]*+")?(?=[ \t\r]*+(?:\n|\Z))
        ))
  | `(?P<ticks>`*+)(?:(?P<code>[^\n]{1,1000}?)(?<!`)`(?P=ticks)(?!`))?
  | \.(?P<extension>[mM][dD])(?![A-Za-z0-9_]|[./-][A-Za-z0-9])
  | \\[\[`<\\]
  | <!--(?>(?:(?!<!--|-->|\n\r?\n)[\s\S])*)-->
  | ://[\w./?=&%\#~+:@-]*+
"""
_OPENING_STEM = (
    r"(?m)^\ufeff?[ \t]*+(?:(?:[-*+•]|\d{1,9}[.)])[ \t]|\|)?[ \t*_]*+"
    r"(?:(`)([\w./ -]{1,255}+)`"
    r"|([\w./-]{1,255}?)(?=[*_]*+(?:[:：](?!//)|[ \t]*+(?:[|—–→\r\n]|\Z)| - )))"
)


class Link(NamedTuple):
    """`start` and `end` span the whole link; `target_start` and `target_end` only its target."""

    kind: Literal["wiki", "markdown", "mention"]
    target: str
    start: int
    end: int
    target_start: int
    target_end: int
    label: str = ""
    # The prose before a bare file name, where a name with spaces would begin.
    lead: str = ""

    @property
    def quoted(self) -> bool:
        """Whether this is a file name in backticks."""
        return self.kind == "mention" and self.start < self.target_start

    @property
    def from_top(self) -> bool:
        """Whether this is one of Serena's, whose path starts at the top of the folder."""
        return self.quoted and self.lead == _MEM


def find_links(text: str) -> list[Link]:
    """Everything that may lead to another file, in order. Code and comments hold no links."""
    if "[" not in text and _MEM not in text and not re.search(r"\.[mM][dD]", text):
        return []
    text = with_line_feeds(text)
    token = re.compile(_TOKEN)
    skipped = (region for region in regions(text) if region.kind != "frontmatter")
    matches = [match for span in outside(text, skipped) for match in token.finditer(text, *span)]
    definitions = {
        match["label"].casefold(): match
        for match in reversed(matches)
        if match.lastgroup == "definition"
    }
    return list(_links(matches, definitions))


def opening_stems(text: str) -> Iterator[Link]:
    """What opens each line or row, in case an index lists deploy.md as `deploy` or "deploy:"."""
    text, stem = with_line_feeds(text), re.compile(_OPENING_STEM)
    for span in outside(text, regions(text)):
        for match in stem.finditer(text, *span):
            start, end = match.span(2 if match[1] else 3)
            if not (name := text[start:end]).lower().endswith(".md"):
                ticks = len(match[1] or "")
                yield Link("mention", f"{name}.md", start - ticks, end + ticks, start, end)


def destination(path: str) -> str:
    """The path as it goes between a Markdown link's parentheses, as readable as it can stay."""
    escaped = percent_encoded(path, "")
    return f"<{escaped}>" if re.search(r"[ ()]", escaped) else escaped


def percent_encoded(path: str, also: str = " ()") -> str:
    return re.sub(rf"[\x00-\x1f%#<>|\\`{also}]", lambda match: f"%{ord(match[0]):02X}", path)


def _links(matches: list[re.Match[str]], definitions: dict[str, re.Match[str]]) -> Iterator[Link]:
    previous_end = 0
    for match in matches:
        link = None
        form = match.lastgroup
        if form in ("inline", "definition"):
            link = _markdown(match, match, form)
        elif form == "reference":
            if definition := definitions.get((match[form] or match["label"]).casefold()):
                link = _markdown(match, definition, "definition")
        elif form == "wiki":
            link = _wiki(match)
        elif form == "code":
            link = _quoted_name(match)
        elif form == "extension":
            link = _bare_name(match, previous_end)
        if link:
            yield link
        previous_end = match.end()


def _markdown(match: re.Match[str], written: re.Match[str], group: str) -> Link | None:
    target, start = written[group], written.start(group)
    if target.startswith("<"):
        target, start = target[1:].partition(">")[0], start + 1
    elif " " in target:
        target = re.split(r""" ["'](?=.*["'] *$)""", target[:_LONGEST_NAME], maxsplit=1)[0].rstrip()
    if not target.endswith(".md"):  # c#-notes.md has no anchor
        target = target.partition("#")[0]
    if not target or "://" in target or target.startswith("mailto:"):
        return None
    end = start + len(target)
    if "\\" in target:
        target = re.sub(r"\\([()\[\]_ ])", r"\1", target).replace("\\", "/")
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target, errors="surrogateescape")
    return Link("markdown", target, match.start(), match.end(), start, end, match["label"])


def _wiki(match: re.Match[str]) -> Link | None:
    written, _, alias = match["wiki"].partition("|")
    # A table escapes the bar, and "PR #12" is a name, not a name and an anchor.
    written = re.split(r"(?<! )#", written.removesuffix("\\"))[0]
    if not (target := written.strip()):
        return None
    start = match.start("wiki") + written.index(target)
    return Link("wiki", target, *match.span(), start, start + len(target), alias)


def _quoted_name(match: re.Match[str]) -> Link | None:
    if memory := re.fullmatch(_MEM + r"([\w./-]*\w)", match["code"]):
        start, path = match.start("code") + len(_MEM), memory[1].removesuffix(".md") + ".md"
        return Link("mention", path, *match.span(), start, match.end("code"), lead=_MEM)
    name = re.fullmatch(r"(?i)([^*<>]+?\.md)(?:#[\w-]*|:[\d-]+)?", match["code"])
    if not name:
        return None
    start = match.start("code")
    return Link("mention", name[1], *match.span(), start, start + name.end(1))


def _bare_name(match: re.Match[str], earliest: int) -> Link | None:
    before = match.string[max(earliest, match.start() - _LONGEST_NAME) : match.start()]
    length = len(re.split(r"[^\w./\\~-]", before[::-1], maxsplit=1)[0])
    if not length:
        return None
    start, end = match.start() - length, match.end()
    target = match.string[start:end]
    return Link("mention", target, start, end, start, end, lead=before[:-length])
