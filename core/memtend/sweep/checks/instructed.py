"""Entries that repeat or contradict an instruction file, which the agent loads anyway."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.folder.entry import Entry
from memtend.folder.layout import kind_of
from memtend.machine.global_store import is_global
from memtend.sweep.checks.pairs import CLASHES, CONFLICT
from memtend.sweep.findings import Finding, Rule, archive_fix, quote
from memtend.sweep.survey import Survey
from memtend.text.claims import assertions_in, statements_of, terms_of
from memtend.text.sameness import is_covered, matching_sentences

if TYPE_CHECKING:
    from memtend.machine.instruction_files import InstructionFile

REPEATED = Rule(
    "already-instructed",
    "hint",
    "Already in the instructions",
    "All or most of the entry is already in a CLAUDE.md, AGENTS.md or GEMINI.md.",
)
RULES = (REPEATED, CONFLICT)

_SHARE = 0.7
_FEWEST_TERMS = 2


def check(survey: Survey) -> Iterator[Finding]:
    if not (survey.entries and (files := _instructions(survey))):
        return
    sources = {
        it: name for name, file in reversed(files.items()) for it in assertions_in(file.text)
    }
    loaded = {file.real for file in files.values()}
    entries = [
        it
        for it in survey.entries
        if not (it.problem or it.superseded or survey.store.root / it.path in loaded)
    ]
    owners: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for statement in statements_of(entry.description, survey.store.catalog.body(entry.path)):
            owners[statement].append(entry)
    in_use = {file.real for client in survey.clients for file in survey.loaded[client].files}
    conflicts: dict[Entry, Finding] = {}
    repeats: dict[Entry, str] = {}
    for relation, ours, theirs in matching_sentences(owners, sources):
        name = sources[theirs]
        for entry in owners[ours]:
            if relation == "same":
                repeats.setdefault(entry, name)
            # A file that says both has cases that it tells apart.
            elif ours not in sources and (
                entry not in conflicts or conflicts[entry].route != "card"
            ):
                evidence = (quote(f"{entry.path}: {ours}"), f"{name}: {quote(theirs)}")
                message = f"{name} gives {CLASHES[relation]}{_scope(files[name])}."
                clash = CONFLICT.finding(entry.path, message, evidence, key=evidence[1], weight=0.9)
                conflicts[entry] = clash if files[name].real in in_use else _for_others(clash)
    yield from conflicts.values()
    for entry, name in repeats.items():
        if entry not in conflicts and (found := _repetition(survey, entry, name, files[name].real)):
            yield found


def _for_others(clash: Finding) -> Finding:
    """The person's agent never gets both sides, so there is nothing for them to settle."""
    message = f"{clash.message} No client of yours loads that file."
    return replace(clash, message=message, severity="hint", route="none")


def _repetition(survey: Survey, entry: Entry, name: str, real: Path) -> Finding | None:
    """None if no client of the person's loads the file."""
    copies = [
        it for client in survey.clients for it in survey.loaded[client].files if it.real == real
    ]
    if not copies:
        return None
    file = min(copies, key=lambda it: len(it.text))
    text = file.text
    body = survey.header(entry.path).body
    ours = assertions_in(body) or [entry.description]
    matches = matching_sentences(ours, assertions_in(text))
    said = " ".join(dict.fromkeys(it.ours for it in matches if it.relation == "same"))
    if len(said) < _SHARE * len(" ".join(ours)) or len(terms_of(said)) < _FEWEST_TERMS:
        return None
    is_whole = is_covered(entry.description, body, by=text)
    message = f"{name} already says {'all' if is_whole else 'much'} of this{_scope(file)}."
    # The entry may go only if every session that has it gets the file as well.
    is_everywhere = file.scope in ("user", "managed") or not is_global(survey.store)
    is_replaced = is_whole and file.always and is_everywhere and len(copies) == len(survey.clients)
    fix = archive_fix(entry.path) if is_replaced else None
    return REPEATED.finding(entry.path, message, (quote(". ".join(ours)),), fix, key=name)


def _instructions(survey: Survey) -> "dict[str, InstructionFile]":
    """By the name that the person would give each, first those that their clients load."""
    from memtend.machine.instruction_files import name_of

    files: dict[Path, InstructionFile] = {}
    for client in dict.fromkeys((*survey.clients, *survey.loaded)):
        for file in sorted(survey.loaded[client].files, key=lambda it: not it.always):
            # An index that is imported would seem to repeat every entry.
            is_index = (
                file.real.is_relative_to(survey.store.root) and kind_of(file.real.name) == "index"
            )
            if not is_index:
                files.setdefault(file.real, file)
    return {name_of(file.path, survey.start): file for file in files.values()}


def _scope(file: "InstructionFile") -> str:
    return f", for {quote(', '.join(file.globs))}" if file.globs else ""
