"""Entries that repeat or contradict an instruction file, which the agent loads anyway."""

from collections import defaultdict
from collections.abc import Iterator

from memtend.folder.entry import Entry
from memtend.machine.instruction_files import instruction_files, name_of
from memtend.sweep.checks.pairs import CLASHES, CONFLICT
from memtend.sweep.findings import Finding, Rule, archive_fix, quote
from memtend.sweep.survey import Survey
from memtend.text.claims import assertions_in, statements_of, terms_of
from memtend.text.sameness import is_covered, matching_sentences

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
    if not (texts := dict(_instructions(survey))):
        return
    sources = {it: name for name, text in reversed(texts.items()) for it in assertions_in(text)}
    entries = [it for it in survey.entries if not (it.problem or it.superseded or it.path in texts)]
    owners: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for statement in statements_of(entry.description, survey.store.catalog.body(entry.path)):
            owners[statement].append(entry)
    conflicts: dict[Entry, Finding] = {}
    repeats: dict[Entry, str] = {}
    for relation, ours, theirs in matching_sentences(owners, sources):
        name = sources[theirs]
        for entry in owners[ours]:
            if relation == "same":
                repeats.setdefault(entry, name)
            # A file that says both has cases that it tells apart.
            elif ours not in sources and entry not in conflicts:
                evidence = (quote(f"{entry.path}: {ours}"), f"{name}: {quote(theirs)}")
                message = f"{name} gives {CLASHES[relation]}."
                conflicts[entry] = CONFLICT.finding(
                    entry.path, message, evidence, key=evidence[1], weight=0.9
                )
    yield from conflicts.values()
    for entry, name in repeats.items():
        if entry not in conflicts and (found := _repetition(survey, entry, name, texts[name])):
            yield found


def _repetition(survey: Survey, entry: Entry, name: str, text: str) -> Finding | None:
    body = survey.header(entry.path).body
    ours = assertions_in(body) or [entry.description]
    matches = matching_sentences(ours, assertions_in(text))
    said = " ".join(dict.fromkeys(it.ours for it in matches if it.relation == "same"))
    if len(said) < _SHARE * len(" ".join(ours)) or len(terms_of(said)) < _FEWEST_TERMS:
        return None
    is_whole = is_covered(entry.description, body, by=text)
    message = f"{name} already says {'all' if is_whole else 'much'} of this."
    fix = archive_fix(entry.path) if is_whole else None
    return REPEATED.finding(entry.path, message, (quote(". ".join(ours)),), fix, key=name)


def _instructions(survey: Survey) -> Iterator[tuple[str, str]]:
    """Each file's name, as the person would write it, and its text."""
    project = survey.repository or survey.store.project
    for file in instruction_files(project):
        yield name_of(file.path, project), file.text
