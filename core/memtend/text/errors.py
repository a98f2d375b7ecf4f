"""The line of an error that tells what went wrong, and whether two errors are the same."""

import re
from functools import lru_cache

from memtend.base.characters import one_line
from memtend.text.claims import terms_of
from memtend.text.gist import Gist, gist_of, is_swap
from memtend.text.sameness import overlap

_MOST_LINES = 40
_LONGEST_LINE = 300
_LONGEST_TEXT = 1_000
_ALIKE = 0.6
_COLOUR = re.compile(r"[\x1b␛]\[[\d;]*m|</?tool_use_error>")
# The client's own complaints, which say nothing of the project.
_CLIENT = re.compile(
    r"""the\ user\ (?:doesn't|did\ not|rejected|denied|declined)
    | (?:rejected|aborted|declined)\ by\ (?:the\ )?user
    | has\ not\ been\ read | modified\ since\ read | string\ to\ replace | old_string
    | ^file\ does\ not\ exist | file\ content\ .{0,40}exceeds | inputvalidationerror | ^eisdir
    | apply_patch | ^cancell?ed | sibling\ tool | request\ interrupted | no\ changes\ (?:to|were)
    | requested\ permissions | permission\ to\ use | requires\ approval | ^shell\ \w+\ is\ not
    | ^no\ (?:matches|files|task|shell) | ^failed\ to\ edit | shell\ cwd""",
    re.IGNORECASE | re.VERBOSE,
)
_FRAMING = re.compile(
    r"""^(?: exit\ code | process\ exited | traceback | file\ " | at\ | hint: | note: | warn
    | raise\  | \$\ | >\
    | make(?:\[\d+\])?:\ \*\*\* | wall\ time | chunk\ id | original\ token | output: )
    | command\ (?:failed|exited)\ with | exit\ (?:status|code):?\ \d | could\ not\ compile
    | complete\ log\ of | elifecycle | failed\ to\ push\ some
    | ^(?:ls|cat|cd|grep|head|tail|find|sed|wc|rm|\(eval\)|zsh):.*no\ (?:such\ file|matches)""",
    re.IGNORECASE | re.VERBOSE,
)
_LINE_START = re.compile(
    r"(?<!:) (?=[\w.]*(?:Error|Exception): |(?:error|fatal|hint): |at \S+(?: \(|$))"
)
_NAMED = re.compile(r"\w(?:Error|Exception)\b|(?i:\b(?:error|fatal|panic)\b[\w \[\]-]{0,30}:)")
_TROUBLE = re.compile(
    r"""(?i:\b(?: err(?:or)? | fail\w* | refused | denied | rejected | cannot | can't | could\ not
    | unable | not\ found | no\ such | missing | timed\ out | timeout | already | invalid | locked
    | undefined | unknown | exceeded | expired | must\ not | out\ of | conflict )\b)
    | \bE[A-Z]{5,}\b""",
    re.VERBOSE,
)
_PLACE = re.compile(
    r"(?<![\w'\"@./\\~-])(?:[\w.@~-]*[/\\])+[\w.@-]*|(?<![\w.-])[\w.-]+\.\w{1,4}(?=[:(]\d)"
)
_VARYING = re.compile(r"\b(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,}|\d+[a-z]{0,2})\b", re.IGNORECASE)
_SUBJECT = re.compile(r"""(?<!\w)['"`‘]([^'"`’\s]+)['"`’]|\b(test_\w+|Test[A-Z]\w+)""")
_GENERIC = terms_of(
    """error errors err fail failed failure failures failing fatal exit exited status code command
    assert assertion assertionerror expected received actual passed skipped warning warnings found
    test tests suite suites total true false none null exception unknown non zero returned timed
    timeout process npm pnpm yarn directory match matches problems problem checked summary
    cannot unable"""
)


@lru_cache(maxsize=16_384)
def telling_line(error: str) -> str:
    """The line that says what went wrong. Empty for an error that any session meets."""
    text = _COLOUR.sub("", error).strip()
    if _CLIENT.search(text[:_LONGEST_LINE]):
        return ""
    # A record holds a command's output on one line.
    text = text if "\n" in text else _LINE_START.sub("\n", text[:_LONGEST_TEXT])
    lines = [one_line(line[:_LONGEST_LINE]) for line in text.split("\n")[:_MOST_LINES]]
    telling = [it for it in lines if not _FRAMING.search(it) and error_gist(it).telling]
    for cue in (_NAMED, _TROUBLE):
        if line := next(filter(cue.search, telling), ""):
            return line.removeprefix("E ")
    # Among several lines, one with no word of trouble is only output.
    return telling[0] if telling and len(lines) == 1 else ""


@lru_cache(maxsize=16_384)
def error_gist(line: str) -> Gist:
    """Its gist, without the paths, numbers and hashes that differ from one time to the next."""
    gist = gist_of(one_line(_VARYING.sub(" ", _PLACE.sub(" ", line))))
    return gist._replace(terms=gist.terms - _GENERIC, telling=gist.telling - _GENERIC)


def error_agreement(ours: Gist, theirs: Gist) -> float:
    """How alike two errors are, from 0 to 1. One may be a short account of the other."""
    shared = ours.terms & theirs.terms
    if ours.terms != theirs.terms and (len(shared) < 2 or not shared & ours.telling):
        return 0.0
    contained = len(shared) / max(min(len(ours.terms), len(theirs.terms)), 1)
    strength = (contained + overlap(ours.terms, theirs.terms)) / 2
    return strength if strength >= _ALIKE else 0.0


def errors_differ(ours: Gist, theirs: Gist) -> bool:
    """Whether like errors are about different things, such as two missing modules."""
    our_names, their_names = (set(_SUBJECT.findall(it.text)) for it in (ours, theirs))
    return bool(our_names - their_names and their_names - our_names) or is_swap(ours, theirs)


def same_error(one: str, other: str) -> bool:
    ours, theirs = error_gist(one), error_gist(other)
    return bool(error_agreement(ours, theirs)) and not errors_differ(ours, theirs)
