"""Entries that repeat the project's instruction file, which the agent loads anyway."""

from collections.abc import Iterator

from memtend.base.characters import decode
from memtend.sweep.checks.reasons import WHY
from memtend.sweep.coverage import is_covered
from memtend.sweep.findings import Finding, Rule, archive_fix, quote
from memtend.sweep.survey import Survey
from memtend.text.words import fold, is_cjk, split_words

REPEATED = Rule(
    "already-instructed",
    "hint",
    "Already in the instructions",
    "All or most of the entry is already in the project's CLAUDE.md, AGENTS.md or GEMINI.md.",
)
RULES = (REPEATED,)

_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_SHARE = 0.7
_FEWEST_PHRASES = 3
_OPENING = 200

_Phrases = set[tuple[str, str, str]]


def check(survey: Survey) -> Iterator[Finding]:
    if not (texts := dict(_instructions(survey))):
        return
    instructions = {name: _phrases(text) for name, text in texts.items()}
    anywhere: _Phrases = set().union(*instructions.values())
    for entry in survey.entries:
        if entry.problem or entry.superseded or entry.path in instructions:
            continue
        body = "\n" + survey.header(entry.path).body
        # Spares nearly every entry the full comparison.
        if anywhere.isdisjoint(_phrases(body[:_OPENING])):
            continue
        why = WHY.search(body)
        claim = body[: why.start()] if why else body
        phrases = _phrases(claim)
        for name, known in instructions.items():
            if len(phrases & known) >= max(_SHARE * len(phrases), _FEWEST_PHRASES):
                is_whole = is_covered(entry.description, body, by=texts[name])
                yield REPEATED.finding(
                    entry.path,
                    f"{name} already says {'all' if is_whole else 'much'} of this.",
                    evidence=(quote(claim),),
                    fix=archive_fix(entry.path) if is_whole else None,
                    key=name,
                )
                break


def _instructions(survey: Survey) -> Iterator[tuple[str, str]]:
    for name in _FILES:
        file = (survey.repository or survey.store.project) / name
        try:
            if file.is_file():
                yield name, decode(file.read_bytes())
        except OSError as error:
            survey.skipped.append(f"Entries were not compared with {file}: {error.strerror}.")


def _phrases(text: str) -> _Phrases:
    """Every three words in a row, or three characters where words are not set apart."""
    words = split_words(fold(text))
    if not text.isascii():
        words = [part for word in words for part in (word if is_cjk(word) else [word])]
    return set(zip(words, words[1:], words[2:], strict=False))
