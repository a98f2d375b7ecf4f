"""Lines and sections that spend the agent's budget twice on one thing."""

from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted, one_line
from memtend.folder.header import read_header
from memtend.folder.index_outline import Block, Outline
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, quote_lines
from memtend.sweep.relevance import day_recorded
from memtend.sweep.survey import Survey
from memtend.text.markdown import Edit
from memtend.text.repeats import SHORTEST_STATEMENT, said_once

REPEATED = Rule(
    "repeated-line",
    "warning",
    "The index repeats itself",
    "An index has the same line or section twice or, as a hint, two different lines for one entry.",
)
REPEATED_TEXT = Rule(
    "repeated-text",
    "hint",
    "An entry repeats itself",
    "An entry has the same section, paragraph or long bullet more than once.",
)
RULES = (REPEATED, REPEATED_TEXT)

_KEEP_ONE = "Keep one copy, with every distinct line"


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.problem or entry.superseded or day_recorded(entry):
            continue
        if lines := quote_lines(said_once(survey.header(entry.path).body).repeated):
            message = f"It says {counted(len(lines), 'thing')} more than once."
            fix = Fix(_KEEP_ONE, partial(_say_once, path=entry.path))
            yield REPEATED_TEXT.finding(entry.path, message, lines, fix, key="\n".join(lines))
    for index in survey.indexes:
        outline = survey.outline(index)
        if lines := quote_lines(said_once(outline.text, sections_only=True).repeated):
            message = f"The index repeats {counted(len(lines), 'section')}."
            fix = Fix(_KEEP_ONE, partial(_join_sections, index=index), action="index")
            yield REPEATED.finding(index, message, lines, fix, key="\n".join(lines))
        elif copies := _copies(outline):
            lines = quote_lines(outline.text[copy.start : copy.end] for copy in copies)
            message = f"The index repeats {counted(len(copies), 'line')} word for word."
            fix = Fix(
                "Drop the repeats", partial(_drop_copies, index=index), safe=True, action="index"
            )
            yield REPEATED.finding(index, message, lines, fix, key="\n".join(lines))
        for path, wordings in _wordings(outline).items():
            if len(wordings) > 1:
                message = f"{path} has {len(wordings)} different lines."
                lines = quote_lines(wordings)
                yield REPEATED.finding(index, message, lines, severity="hint", key=path, weight=0.3)


def _copies(outline: Outline) -> list[Edit]:
    seen, copies = set(), []
    for number, block in enumerate(outline.blocks):
        if _stands_alone(outline, number, block):
            end = outline.end_with_details(number)
            words = one_line(outline.text[block.content : end])
            # The same words under another heading are about something else.
            key = (() if block.owners else block.section, words)
            if key in seen:
                copies.append(Edit(block.start, end))
            seen.add(key)
    return copies


def _stands_alone(outline: Outline, number: int, block: Block) -> bool:
    """Whether it can go without leaving its sub-bullets to another parent."""
    end = outline.end_with_details(number)
    following = number + 1
    while following < len(outline.blocks) and outline.blocks[following].start < end:
        following += 1
    if following < len(outline.blocks) and outline.blocks[following].indent > block.indent:
        return False
    is_long = block.end - block.content >= SHORTEST_STATEMENT
    return bool(block.owners) or (block.kind == "bullet" and not block.indent and is_long)


def _wordings(outline: Outline) -> dict[str, dict[str, None]]:
    wordings: dict[str, dict[str, None]] = {}
    for block in outline.blocks:
        if len(block.pointers) == 1 and block.owners:
            words = one_line(outline.text[block.content : block.end])
            wordings.setdefault(block.owners[0], {})[words] = None
    return wordings


def _say_once(draft: Draft, path: str) -> None:
    text = draft.text(path)
    body = read_header(text).body
    draft.amend(path, text.removesuffix(body) + said_once(body).text)
    draft.describe("drop the repeats in", [path])


def _join_sections(draft: Draft, index: str) -> None:
    outline = Outline(draft.text(index), index, draft.resolver())
    joined = said_once(outline.text, sections_only=True).text
    draft.write(index, outline.edited([Edit(0, len(outline.text), joined)]))
    _drop_copies(draft, index)


def _drop_copies(draft: Draft, index: str) -> None:
    outline = Outline(draft.text(index), index, draft.resolver())
    draft.write(index, outline.edited(_copies(outline)))
