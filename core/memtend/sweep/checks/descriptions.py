"""Descriptions from which the agent cannot tell when to open the entry."""

import re
from collections.abc import Iterator
from functools import partial

from memtend.folder.entry import TYPES, Entry
from memtend.folder.header_edit import set_field
from memtend.folder.layout import stem_of
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Route, Rule, quote
from memtend.sweep.survey import Survey
from memtend.text.words import STOP_WORDS, fold, is_cjk, split_words

MISSING = Rule(
    "missing-description",
    "warning",
    "No description",
    "The entry has no description, in a folder whose entries have headers.",
)
VAGUE = Rule(
    "vague-description",
    "hint",
    "Vague description",
    "The description has only filler words, or is a word or two that repeat the name.",
)
RULES = (MISSING, VAGUE)
AFTER_WRITE = True

_LONGEST_VAGUE = 80
_FILLER = re.compile(
    r"notes?|misc(?:ellaneous)?|stuff|things?|info(?:rmation)?|details?|general|various|important"
    r"|useful|memory|memories|context|entry|file|todo|tbd|description|preferences?|remember|know"
    r"|updates?|status|current|related|tips?|thoughts|random|etc|na|n|none|one|line|summary|work"
)


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.problem or entry.superseded:
            continue
        header = survey.header(entry.path)
        if not header.get("description").strip():
            if survey.uses_types and header.body.strip():
                yield _missing(entry, "none" if survey.is_side_file(entry) else "card")
        elif _is_vague(entry):
            message = f"The description '{quote(entry.description)}' does not say when it matters."
            yield VAGUE.finding(entry.path, message, key=entry.description)


def _missing(entry: Entry, route: Route) -> Finding:
    """With none in the header, an entry's `description` is its first sentence."""
    describe = partial(_describe, path=entry.path)
    return MISSING.finding(
        entry.path,
        "It has no description, which is what the agent chooses entries by.",
        evidence=(f"It starts: {quote(entry.description)}",) if entry.description else (),
        fix=Fix("Describe it by its first sentence", describe) if entry.description else None,
        weight=0.3,
        route=route,
    )


def _is_vague(entry: Entry) -> bool:
    if len(entry.description) > _LONGEST_VAGUE or any(map(is_cjk, entry.description)):
        return False
    words = split_words(fold(entry.description))
    telling = {
        word
        for word in words
        if not (word in STOP_WORDS or word in TYPES or _FILLER.fullmatch(word))
    }
    named = set(split_words(fold(f"{entry.name} {stem_of(entry.path)}")))
    is_label = len(telling) == 1 or len(words) <= 2
    return not telling or (is_label and telling <= named and len(words) <= 3)


def _describe(draft: Draft, path: str) -> None:
    description = draft.live_entry(path, "describe").description
    draft.amend(path, set_field(draft.text(path), "description", description))
    draft.describe("describe", [path])
