"""What others threw away: many entries at once, much of a file, or text left as a placeholder."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import partial

from memtend.base.characters import counted, newline_of, split_lines
from memtend.base.clock import MINUTE, long_age
from memtend.folder.header import read_header
from memtend.folder.layout import INDEX, kind_of
from memtend.history.history import mass_deletion
from memtend.history.records import Change
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, Severity, quote_lines, restore_fix
from memtend.sweep.survey import Survey
from memtend.text.diff import hunks
from memtend.text.markdown import line_kinds
from memtend.text.words import STOP_WORDS, fold, split_words, stem

PLACEHOLDER = Rule(
    "placeholder",
    "error",
    "A placeholder stands where text was",
    'The file has a line such as "[rest as before]". A warning if history lacks the text.',
)
SHRUNK = Rule(
    "shrunk",
    "warning",
    "A file shrank sharply",
    "Someone else's write took out over half of the file. A hint if other text took its "
    "place, and nothing if it was reworded.",
)

MASS_DELETION = Rule(
    "mass-deletion",
    "error",
    "Many entries were deleted",
    "Someone else deleted five or more entries, and you have not yet looked at that.",
)
RULES = (PLACEHOLDER, SHRUNK, MASS_DELETION)
AFTER_WRITE = True


_VERSIONS_SEARCHED = 10
_SMALLEST_LOSS = 400
# Text that turns up in another file within this time was moved there.
_MOVED_WITHIN = 15 * MINUTE
_NEIGHBOURS = 15

# Starts with a line feed, which is far quicker to find than `^`.
_ASIDE = (
    r"\n[ \t>*_#/-]{0,8}+(?:[\[(<…]|\.\.\.|(?i:the rest|rest |remainder))[^\n]{3,120}+(?![^\n])"
)
_TEXT = r"(?:file|document|content|text|memory|index|note|rule|section|line|entr(?:y|ie)|item)s?"
_SAME = r"(?:unchanged|as\s(?:before|above|is)|the\ssame|same\sas\s\w+|omitted|here|preserved|kept)"
_STANDS_IN = rf"""(?ix) \W*+ (?:
    (?:the\ |all\ |keep\ )?
    (?: (?:rest|remainder) (?:\ of\ (?:\w+\ ){{0,2}}{_TEXT})? | everything\ else
      | (?:existing|previous|remaining|other|original|earlier)\ (?:\w+\ )?{_TEXT} )
    (?:\ (?:is|are|remains?|stays?|continues?|goes|go))?
    (?: :?\ {_SAME} (?:\ for\ brevity)? | (?=\W*(?:\.\.\.|…)) | (?<=file) )
  | {_TEXT}\ (?:unchanged|omitted\ for\ brevity) | same\ as\ before
  | (?:其余|其他|以下)(?:内容|部分)?(?:保持)?(?:不变|省略)
) \W*+"""


def check(survey: Survey) -> Iterator[Finding]:
    yield from mass_deletions(survey)
    for entry in [*survey.entries, *survey.documents, *survey.instruction_files]:
        # A handoff is meant to be replaced.
        if not entry.problem and entry.kind != "handoff":
            yield from _losses(survey, entry.path)


def mass_deletions(survey: Survey) -> Iterator[Finding]:
    if survey.only is not None:
        return
    history = survey.store.history
    still_gone = set(history.deleted())
    unseen = history.unseen_around_deletions()
    if deletions := mass_deletion(change for change in unseen if change in still_gone):
        paths = sorted(change.path for change in deletions)
        message = f"{len(paths):,} entries were deleted, though not by you."
        fix = restore_fix(paths, "Restore them all")
        index = survey.main_index or INDEX
        key = str(max(deletions).id)
        yield MASS_DELETION.finding(index, message, tuple(paths), fix, key=key)


def _losses(survey: Survey, path: str) -> Iterator[Finding]:
    body = survey.header(path).body
    placeholders = _placeholders(body)
    for change in survey.edits(path, _VERSIONS_SEARCHED):
        if change.actor != "you" and (finding := _loss(survey, path, change, placeholders)):
            yield finding
            return
    if placeholders:
        message = "A placeholder stands for text that history does not have."
        yield PLACEHOLDER.finding(path, message, quote_lines(placeholders), severity="warning")


def _placeholders(text: str) -> list[str]:
    found = [aside for aside in re.findall(_ASIDE, "\n" + text) if re.fullmatch(_STANDS_IN, aside)]
    lines = text.split("\n") if found else []
    kinds = zip(lines, line_kinds(lines), strict=True)
    prose = {line.strip() for line, kind in kinds if kind == "prose"}
    return [aside.strip() for aside in found if aside.strip() in prose]


def _loss(survey: Survey, path: str, change: Change, placeholders: list[str]) -> Finding | None:
    before, after = (survey.store.history.text(blob) for blob in (change.before, change.after))
    stand_ins = [line for line in placeholders if line in after and line not in before]
    if not stand_ins and len(after) > len(before) / 2:
        return None
    lost = _still_lost(survey, path, change, before)
    size = sum(map(len, lost))
    is_sharp = size >= max(_SMALLEST_LOSS, len(before) / 3)
    if not (lost and (stand_ins or is_sharp)):
        return None
    what = f"{counted(len(lost), 'line')} {long_age(change.time)}"
    plan = partial(_recover, path=path, change=change, lost=set(lost))
    fix, key = Fix("Bring the lines back, keeping what is new", plan), str(change.id)
    if stand_ins:
        message = f"A placeholder took the place of {what}."
        evidence = quote_lines([*stand_ins, *lost])
        return PLACEHOLDER.finding(path, message, evidence, fix, key=key, weight=0.9)
    old, new = _lines(before), _lines(read_header(after).body)
    written = "\n".join(line for line in new if line not in old)
    if _is_rewording("\n".join(lost), written):
        return None
    severity: Severity = "hint" if len(written) > size / 4 else "warning"
    message = f"It shrank by {1 - len(after) / len(before):.0%}, losing {what}."
    return SHRUNK.finding(
        path, message, quote_lines(lost), fix, severity=severity, key=key, weight=0.9
    )


def _is_rewording(lost: str, written: str) -> bool:
    """Whether a fair amount was written in its place, and about the same things."""
    ours, theirs = (
        {stem(word) for word in split_words(fold(text)) if word not in STOP_WORDS}
        for text in (written, lost)
    )
    return len(written) > len(lost) / 8 and 3 * len(ours & theirs) > len(ours)


def _still_lost(survey: Survey, path: str, change: Change, before: str) -> list[str]:
    """The lines of `before` that are neither back in the file nor moved to another."""
    history = survey.store.history
    present = set(_lines(survey.text(path)))
    place = bisect_left(survey.changes, change)
    for other in survey.changes[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]:
        if other.path != path and abs(other.time - change.time) < _MOVED_WITHIN:
            had, has = (_lines(history.text(blob)) for blob in (other.before, other.after))
            present.update(has.keys() - had.keys())
    lost = [line for line in _lines(read_header(before).body) if line not in present]
    if kind_of(path) != "index":
        return lost
    unlisted = {entry.path for entry in survey.all_entries if not entry.indexed}
    return [line for line in lost if _is_missed(survey, path, line, unlisted)]


def _is_missed(survey: Survey, index: str, line: str, unlisted: set[str]) -> bool:
    """Whether a lost index line matters. It does not if its entry is gone or has another."""
    links = survey.resolver.resolve_all(line, index)
    paths = [path for link, path in links if path or link.kind != "mention"]
    return not paths or not unlisted.isdisjoint(paths)


def _lines(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, map(str.strip, text.split("\n"))))


def _recover(draft: Draft, path: str, change: Change, lost: Collection[str]) -> None:
    """Put the lost lines back where they stood, keeping what has been written since."""
    text, earlier_text = draft.text(path), draft.history.text(change.before)
    header, earlier = read_header(text), read_header(earlier_text)
    top = text.removesuffix(header.body)
    if not header.blocks:
        top = earlier_text.removesuffix(earlier.body)
    old, new = (body.replace("\r\n", "\n") for body in (earlier.body, header.body))
    stand_ins = set(_placeholders(new)) - set(_placeholders(old))
    old_lines, new_lines = ([x.rstrip("\n") for x in split_lines(body)] for body in (old, new))
    lines, position = [], 0
    for start, end, new_start, new_end in hunks(old_lines, new_lines):
        returning, written = old_lines[start:end], new_lines[new_start:new_end]
        if not any(line.strip() in lost for line in returning):
            returning = []
        elif kind_of(path) == "index":
            returning = [line for line in returning if line.strip() in lost or not line.strip()]
        place = next((n for n, line in enumerate(written) if line.strip() in stand_ins), 0)
        written = [line for line in written if line.strip() not in stand_ins]
        lines += [*new_lines[position:new_start], *written[:place], *returning, *written[place:]]
        position = new_end
    newline = newline_of(text if "\n" in text else earlier_text)
    draft.write(path, top + "".join(line + newline for line in [*lines, *new_lines[position:]]))
