"""Files that are named in prose, and that neither the project nor the folder ever had."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from memtend.folder.layout import is_instruction_file
from memtend.folder.link_syntax import Link
from memtend.sweep.checks.broken_links import TYPED_NAME
from memtend.sweep.checks.cited_files import context_of, tells_of_the_past
from memtend.sweep.findings import Finding, Rule, line_at, quote, quote_lines
from memtend.sweep.project import Checkout
from memtend.sweep.relevance import day_recorded, is_finished
from memtend.sweep.survey import Survey, departures
from memtend.text.markdown import prose_of
from memtend.text.sentences import sentence_around

MISSING = Rule(
    "missing-file",
    "hint",
    "Names a file that is nowhere",
    "Prose names a file that is not in the project, the folder or the history of either.",
    only_asks=True,
)
RULES = (MISSING,)

_LONGEST = 200
_NAMED_IN_MESSAGE = 3
# The entry is read whole when it is verified, so a few are reason enough.
_MOST_MENTIONS = 6
_SOURCE = "py|sh|go|rs|rb|java|kt|cs|cpp|php|swift|tsx?|jsx|md"
# On its own, a name with one of these is as often a package, an output or another program's file.
_WITH_A_FOLDER = "js|mjs|c|h|sql|toml|ya?ml|json|css|html|vue|tf|ps1"
_EXTENSION = re.compile(rf"\.(?:({_SOURCE})|{_WITH_A_FOLDER})(?![\w/(*<{{-]|\.\w)")
_WORD = re.compile(r"[^\s`'\"(\[,;|\u2e80-\uffff]*")
_PATH = re.compile(r"(?:\.?[\w-]+/)*\w[\w.-]*")
_NOT_OURS = re.compile(
    r"(?i)(?:^|[/_-])(?:foo|bar|baz|x+|example|sample|my|your|some|path/to|name|file|yyyy|nn+"
    r"|node_modules|site-packages|vendor|dist|build|tmp)[/_.-]"
)
_NOT_CLAIMED = re.compile(
    r"(?i)\b(?:creat\w+|add|write|new|generat\w+|produc\w+|outputs?|saves?|will|would|planned|todo"
    r"|e\.g|example|such as|like|named?|no|not|never|\w+n't|if|upstream|(?:other|their) repo\w*)\b"
)
# Instructions also say where things are to go, and what each person may have.
_TO_BE_MADE = re.compile(
    r"(?i)\b(?:adding|writ(?:es|ten|ing)|emits?|leaves?|puts?|goes|belongs?|cop(?:y|ies)|optional\w*"
    r"|avoid|\w*ignored|examples)\b"
)
_ORDERS = re.compile(r"(?i)\b(?:run|read|follow)[\s`*./]*$")
_POINTS = re.compile(r"(?i)(?:^|\b(?:see|in|at|use|with|edit))[\s`*./|:-]*$")
_REFERS = re.compile(r"(?i)\b(?:see|read|details|memory|entry)\b")


def check(survey: Survey) -> Iterator[Finding]:
    project = survey.project
    # A repository of nothing but notes is the folder's own, and says nothing of the code.
    checkout = project.checkout if project and project.checkout.has_code else None
    named = {
        entry.path: dict(islice(_unknown(survey, checkout, entry.path), _MOST_MENTIONS))
        for entry in survey.entries
        if not (entry.problem or entry.superseded or is_finished(entry) or day_recorded(entry))
    }
    for file in survey.instruction_files if checkout else ():
        if file.path.endswith(".md") and survey.checkout_around(Path(file.path)):
            named[file.path] = dict(islice(_unknown(survey, checkout, file.path), _MOST_MENTIONS))
    if not (names := {name for lines in named.values() for name in lines}):
        return
    explained = {posixpath.basename(path) for path in departures(survey)}
    explained |= checkout.ignored(names) if checkout else set()
    for path, lines in named.items():
        if missing := [name for name in lines if name not in explained]:
            listed = ", ".join(map(quote, missing[:_NAMED_IN_MESSAGE]))
            more = " and more" * (len(missing) > _NAMED_IN_MESSAGE)
            message = f"It names {listed}{more}, which cannot be found."
            evidence = quote_lines(dict.fromkeys(lines[name] for name in missing))
            finding = MISSING.finding(path, message, evidence, key=" ".join(missing), weight=0.9)
            # Only entries are verified.
            yield replace(finding, route="none") if is_instruction_file(path) else finding


def _unknown(survey: Survey, checkout: Checkout | None, path: str) -> Iterator[tuple[str, str]]:
    """Each name that the entry takes for a file that is there, with its line."""
    body = survey.header(path).body
    text = prose_of(body) if _EXTENSION.search(body) else ""
    for found in _EXTENSION.finditer(text):
        lead = _WORD.match(text[max(found.start() - _LONGEST, 0) : found.start()][::-1])
        start, end = found.start() - (lead.end() if lead else 0), found.end()
        name, is_note = text[start:end].removeprefix("**").removeprefix("./"), found[1] == "md"
        if not (checkout or is_note) or not _is_file_name(name, found[1] is not None):
            continue
        # A link, or a name that only an entry would have, is a broken link.
        is_target, is_label = text.endswith("](", 0, start), re.match(r"`?\]", text[end : end + 2])
        is_link = is_label or (is_target and not is_instruction_file(path))
        if is_link or (is_note and re.match(TYPED_NAME, posixpath.basename(name))):
            continue
        if is_note and survey.resolver.resolve(Link("mention", name, 0, 0, 0, 0), path):
            continue
        if checkout.knows(name) if checkout else "/" in name:
            continue
        before, after = sentence_around(text, start, end)
        if not (checkout or _REFERS.search(before)):
            continue
        if _NOT_CLAIMED.search(before) or _NOT_CLAIMED.search(after[:30]):
            continue
        is_instruction = is_instruction_file(path) and not is_target
        if checkout and is_instruction and not _is_vouched_for(text, start, end, name, checkout):
            continue
        places = (
            survey.repository or survey.store.project,
            survey.store.root,
            (survey.store.root / path).parent,
        )
        is_there = any(os.path.lexists(os.path.join(place, name)) for place in places)
        if not is_there and not tells_of_the_past(text, start, end):
            yield name, line_at(text, start)


def _is_vouched_for(text: str, start: int, end: int, name: str, checkout: Checkout) -> bool:
    """Whether instructions take this path to be there. Most that they name are patterns to follow.

    The word just before it must send the reader there, or it must head a line of a list.
    """
    section, before, after = context_of(text, start, end)
    folder = posixpath.dirname(name)
    # What is in a dot-folder is a tool's settings, which each person may have or not.
    if not folder or folder.startswith(".") or _NOT_CLAIMED.search(section):
        return False
    if _TO_BE_MADE.search(f"{section}\n{before} {after[:30]}"):
        return False
    lead = text[max(start - _LONGEST, 0) : start].rpartition("\n")[2]
    return bool(_ORDERS.search(lead) or (_POINTS.search(lead) and checkout.knows(f"{folder}/")))


def _is_file_name(name: str, may_stand_alone: bool) -> bool:
    """No route, address, package, pattern or example, nor a name as general as README.md."""
    if not _PATH.fullmatch(name) or _NOT_OURS.search(name):
        return False
    return "/" in name or (may_stand_alone and not name.partition(".")[0].isupper())
