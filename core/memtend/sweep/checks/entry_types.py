"""Types that are missing, unknown, or at odds with the rest of the entry."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from memtend.folder.entry import TYPES, Entry
from memtend.store.rename import retype, type_prefix
from memtend.sweep.checks.reasons import HOW, WHY
from memtend.sweep.findings import Finding, Fix, Rule, quote
from memtend.sweep.relevance import is_standing
from memtend.sweep.survey import Survey

MISSING = Rule(
    "missing-type", "warning", "No type", "The entry has no type, in a folder that uses types."
)
UNKNOWN = Rule(
    "unknown-type",
    "warning",
    "Unknown type",
    "The type is misspelt, or is neither a standard one nor one that other entries share.",
)
UNLIKELY = Rule(
    "unlikely-type",
    "hint",
    "Unlikely type",
    "The entry's file name or wording points to another type.",
)
RULES = (MISSING, UNKNOWN, UNLIKELY)
AFTER_WRITE = True

_ON_PURPOSE = 2
_ALIKE = 0.8
_RULE = re.compile(r"(?i)(?:always|never|do not|don't|stop) \w")
_PERSON = re.compile(r"(?i)(?:the )?user is an? \w")


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.problem or entry.superseded:
            continue
        if entry.type in TYPES:
            type, reason = _suggested(survey, entry)
            if type and type != entry.type:
                message = f"It is typed {entry.type}, but looks like {type}."
                yield _finding(UNLIKELY, entry, message, type, reason)
        elif not entry.type and survey.uses_types and survey.header(entry.path).body.strip():
            message = "It has no type, unlike most entries here."
            found = _finding(MISSING, entry, message, *_suggested(survey, entry))
            yield replace(found, route="none") if survey.is_side_file(entry) else found
    yield from _unknown(survey)


def _unknown(survey: Survey) -> Iterator[Finding]:
    odd = [each for each in survey.entries if each.type not in ("", *TYPES) and not each.problem]
    if not odd:
        return
    uses = Counter(entry.type.lower() for entry in survey.all_entries)
    is_standard_here = 2 * sum(uses[type] for type in TYPES) >= uses.total() - uses[""]
    for entry in odd:
        message = f"'{quote(entry.type)}' is not one of {', '.join(TYPES)}."
        if meant := get_close_matches(entry.type.lower(), TYPES, 1, _ALIKE):
            yield _finding(UNKNOWN, entry, message, meant[0], f"It is nearly '{meant[0]}'.")
        elif is_standard_here and uses[entry.type.lower()] < _ON_PURPOSE:
            yield _finding(UNKNOWN, entry, message, *_suggested(survey, entry))


def _suggested(survey: Survey, entry: Entry) -> tuple[str, str]:
    """The type that the entry clearly has and why, or two empty strings."""
    if prefix := type_prefix(posixpath.basename(entry.path)).lower():
        # "user_signup.md" is about the product's users.
        if prefix != "user" or entry.type not in TYPES:
            return prefix, f"Its file name starts with '{prefix}'."
        return "", ""
    if _PERSON.match(entry.description):
        return "user", f"It describes the user: {quote(entry.description)}"
    # A project's constraints are also worded as rules.
    if entry.type not in ("project", "feedback") and _RULE.match(entry.description):
        body = "\n" + survey.header(entry.path).body
        if WHY.search(body) and HOW.search(body):
            return "feedback", f"It is a rule with a Why and a How: {quote(entry.description)}"
    return "", ""


def _finding(rule: Rule, entry: Entry, message: str, type: str, reason: str) -> Finding:
    plan = partial(retype, references=[entry.path], type=type, follow=False)
    # A rule that is retyped loses its place in the brief and in a full index.
    demotes = is_standing(entry) and not is_standing(entry._replace(type=type))
    return rule.finding(
        entry.path,
        message,
        evidence=(reason,) if reason else (),
        fix=Fix(f"Retype to {type}", plan) if type and not demotes else None,
        key=type,
        weight=0.3,
    )
