"""Files that cannot be read, and headers that are broken, stacked, blanked or cut."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from memtend.base.characters import split_lines
from memtend.base.clock import long_age
from memtend.folder.entry import Entry
from memtend.folder.header import TOP_LEVEL_KEYS, Header, read_header
from memtend.folder.header_edit import set_field, unstacked
from memtend.history.records import Change
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, quote_lines
from memtend.sweep.survey import Survey

UNREADABLE = Rule(
    "unreadable-file",
    "error",
    "A file cannot be read",
    "The file is not UTF-8 text, is too large, or cannot be opened.",
)
BROKEN = Rule(
    "broken-header",
    "error",
    "A header is broken",
    "The header is not closed or its meaning is in doubt. memtend never rewrites such a one.",
)
STACKED = Rule(
    "stacked-header",
    "warning",
    "A header hides another",
    "The file has two headers, and most readers see only the first.",
)
UNQUOTED_HASH = Rule(
    "unquoted-hash",
    "warning",
    "A header is read only up to a #",
    "YAML cuts a name or description at an unquoted ` #`. A hint if most of it survives.",
)
LOST_FIELD = Rule(
    "lost-header-text",
    "warning",
    "A header lost text",
    "Someone else's write blanked the name, description or type, or cut it at a `#`.",
)
RULES = (UNREADABLE, BROKEN, STACKED, UNQUOTED_HASH, LOST_FIELD)
AFTER_WRITE = True

_VERSIONS_SEARCHED = 10


def check(survey: Survey) -> Iterator[Finding]:
    for entry in [*survey.entries, *survey.documents]:
        if entry.problem:
            yield from _problem(survey, entry)
        elif entry.kind == "entry":
            header = survey.header(entry.path)
            yield from _stacked(entry.path, header)
            yield from _unquoted(entry.path, header)
            yield from _lost_fields(survey, entry.path, header)


def _problem(survey: Survey, entry: Entry) -> Iterator[Finding]:
    header = survey.header(entry.path)
    if entry.problem != header.problem:
        yield UNREADABLE.finding(entry.path, entry.problem, weight=0.8)
    elif entry.kind == "entry":
        lines = split_lines(survey.text(entry.path))
        evidence = quote_lines(lines[flaw.line - 1] for flaw in header.flaws if flaw.line > 1)
        for change in survey.edits(entry.path, _VERSIONS_SEARCHED):
            if not read_header(survey.store.history.text(change.before)).problem:
                evidence += (f"It was sound until {long_age(change.time)}: see its history.",)
                break
        yield BROKEN.finding(entry.path, entry.problem, evidence, weight=0.7)


def _stacked(path: str, header: Header) -> Iterator[Finding]:
    if len(header.blocks) > 1:
        message = f"It has {len(header.blocks)} headers, and most readers see only the first."
        keys = (", ".join(field.key for field in block) for block in header.blocks)
        evidence = tuple(f"header {number}: {each}" for number, each in enumerate(keys, 1))
        fix = Fix("Merge the headers", partial(_merge, path=path), safe=True)
        yield STACKED.finding(path, message, evidence, fix, weight=0.7)


def _unquoted(path: str, header: Header) -> Iterator[Finding]:
    if keys := _cut_at_hash(header):
        message = f"Its {' and '.join(keys)} has an unquoted #, where YAML readers cut it off."
        evidence = quote_lines(f"{key}: {header.get(key)}" for key in keys)
        fix = Fix("Quote it", partial(_quote, path=path), safe=True)
        loses_most = any(" #" in f" {text[: len(text) // 2]}" for text in map(header.get, keys))
        found = UNQUOTED_HASH.finding(path, message, evidence, fix, weight=0.4)
        yield found if loses_most else replace(found, severity="hint", route="none")


def _cut_at_hash(header: Header) -> list[str]:
    flawed = {flaw.key.lower() for flaw in header.flaws if flaw.kind in ("hash", "loose")}
    values = {key: header.get(key) for key in TOP_LEVEL_KEYS if key in flawed}
    return [key for key, value in values.items() if " #" in f" {value}"]


def _lost_fields(survey: Survey, path: str, header: Header) -> Iterator[Finding]:
    for change in survey.edits(path, _VERSIONS_SEARCHED):
        if change.actor == "you":
            return
        lost = _losses(read_header(survey.store.history.text(change.before)), header)
        if lost:
            how = "cut short" if any(map(header.get, lost)) else "blanked"
            message = f"Its {' and '.join(lost)} got {how} {long_age(change.time)}."
            evidence = quote_lines(f"{key} was: {value}" for key, value in lost.items())
            fix = Fix("Restore it from history", partial(_restore, path=path, change=change))
            yield LOST_FIELD.finding(path, message, evidence, fix, weight=0.8)
            return


def _losses(earlier: Header, now: Header) -> dict[str, str]:
    values = {} if earlier.problem else {key: earlier.get(key) for key in (*TOP_LEVEL_KEYS, "type")}
    return {
        key: value
        for key, value in values.items()
        if value and (not now.get(key) or value.startswith(now.get(key) + " #"))
    }


def _merge(draft: Draft, path: str) -> None:
    draft.amend(path, unstacked(draft.text(path)))


def _quote(draft: Draft, path: str) -> None:
    draft.amend(path, _quoted(draft.text(path)))


def _quoted(text: str) -> str:
    header = read_header(text)
    for key in _cut_at_hash(header):
        text = set_field(text, key, header.get(key))
    return text


def _restore(draft: Draft, path: str, change: Change) -> None:
    text, earlier_text = draft.text(path), draft.history.text(change.before)
    header, earlier = read_header(text), read_header(earlier_text)
    if not header.blocks:
        text = earlier_text.removesuffix(earlier.body) + header.body
    for key, value in _losses(earlier, read_header(text)).items():
        text = set_field(text, key, value)
    draft.amend(path, _quoted(text))
