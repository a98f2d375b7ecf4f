"""Rules that would cost less if they moved between memory and an instruction file.

Where a rule lives is the person's judgement, and may be their team's. So these have no fix.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from memtend.base.clock import DAY
from memtend.folder.entry import Entry
from memtend.machine.instruction_edits.demotion import real_imports, triggers_for
from memtend.machine.instruction_edits.promotion import index_line_tokens
from memtend.machine.instruction_edits.wording import FEW_LINES
from memtend.machine.instruction_history import is_project_store
from memtend.store.standing import Standings
from memtend.sweep.findings import Finding, Rule, quote
from memtend.sweep.survey import Survey
from memtend.text.sections import Page, Section
from memtend.text.tokens import estimate_tokens, rounded

PROMOTE = Rule(
    "promote",
    "hint",
    "Could be an instruction",
    "A settled feedback entry comes up in most sessions, or has proved itself and is only about "
    "its `files`. Only a sweep shows it, with no fix: `memtend promote` moves it.",
    {"sessions": 8},
)
DEMOTE = Rule(
    "demote",
    "hint",
    "Could load only when needed",
    "A long instruction file has a large section about a few named files. Only a sweep shows it, "
    "with no fix: `memtend demote` moves it.",
    {"tokens": 500},
)
RULES = (PROMOTE, DEMOTE)
PROPOSES = True

# Fewer than share a card, so that each is weighed by itself.
_MOST = 2
_SETTLED = 14 * DAY
_RECENT = 60 * DAY
# Claude Code's advice for one file.
_LONG_FILE = 200
_FEWEST_FILES = 2
_INDEX_LINE_TOKENS = 50
# What every session needs, or what its author insists on.
_FOR_ALL = (
    r"(?i)\b(?:overview|architecture|structure|layout|stack|modules|commands?|conventions?|style|"
    r"workflows?|project|setup|environment|test(?:s|ing)|rules?|guidelines|patterns|principles|"
    r"invariants?|security|safety|never|always|must|mandatory|critical|important|required|"
    r"absolute|non-negotiable|do not|don't|gotchas|quick)\b"
)


def check(survey: Survey) -> Iterator[Finding]:
    if survey.only is None and is_project_store(survey.store):
        for found in (_promotions(survey), _demotions(survey)):
            yield from sorted(found, key=lambda each: -each.weight)[:_MOST]


def section_of(finding: Finding, text: str) -> Section | None:
    """What a demotion is about, in the text that the file has now."""
    headings = Page(text).headings.items()
    return next((section for label, section in headings if quote(label) == finding.key), None)


def _promotions(survey: Survey) -> Iterator[Finding]:
    store, history = survey.store, survey.store.history
    uses, sessions = history.usage.sessions_using(survey.now - _RECENT)
    standings, guarded = Standings(store), {guard.path for guard in history.guards.all()}
    for entry in survey.entries:
        used = uses.get(entry.path, 0)
        if not used or used < PROMOTE.threshold("sessions") or entry.path in guarded:
            continue
        standing, body = standings.of(entry), survey.header(entry.path).body.strip()
        if not _is_settled(entry, survey.now) or standing.unreviewed or standing.disputes:
            continue
        saved = index_line_tokens(store, entry)
        if entry.files and not entry.commands and survey.clients == ["claude"]:
            how = f"As a rule file for {quote(', '.join(entry.files))}"
        elif len(body) <= FEW_LINES:
            # The sessions that did without it would now get it too.
            saved -= round(estimate_tokens(body) * (1 - used / sessions))
            how = "As an instruction" if 2 * used > sessions else ""
        else:
            continue
        if how and saved > 0:
            message = (
                f"It came up in {used:,} of {sessions:,} recent sessions that used memory. "
                f"{how}, it saves about {rounded(saved)} tokens a session."
            )
            yield PROMOTE.finding(entry.path, message, weight=_weight(saved))


def _is_settled(entry: Entry, now: float) -> bool:
    is_rule = entry.type == "feedback" and not (entry.superseded or entry.problem or entry.target)
    return is_rule and now - entry.modified > _SETTLED


def _demotions(survey: Survey) -> Iterator[Finding]:
    files = (file for client in survey.clients for file in survey.loaded[client].files)
    own = {it.real.as_posix() for it in files if it.always and it.scope in ("project", "local")}
    for path in sorted(own):
        # One above the project is also that of others, which do not have this memory.
        if survey.start in Path(path).parents and survey.is_writable(path):
            page = Page(survey.text(path))
            for label, section in page.headings.items() if len(page.lines) > _LONG_FILE else ():
                if found := _demotion(path, page, label, section):
                    yield found


def _demotion(path: str, page: Page, label: str, section: Section) -> Finding | None:
    start, end = section.start, section.end
    if section.level == 1 or end != section.own_end or re.search(_FOR_ALL, section.title):
        return None
    text = "".join(page.lines[section.body : end])
    saved = estimate_tokens(text) - _INDEX_LINE_TOKENS
    if saved < DEMOTE.threshold("tokens") or real_imports(text, Path(path)):
        return None
    within = (each for each in page.blocks if each.start < end and start < each.end)
    if any(each.kind != "code block" for each in within):
        return None
    # Without triggers of its own, nothing would bring it back when it matters.
    globs = triggers_for(section.title, text)["files"]
    named = list(dict.fromkeys(glob.rpartition("/")[2] for glob in globs if glob[-1] != "*"))
    if len(named) < _FEWEST_FILES:
        return None
    names = quote(" and ".join(named[:_FEWEST_FILES]))
    message = (
        f'"{quote(section.title)}" (lines {start + 1}-{end}) names files such as {names}. '
        f"As an entry that comes up for them, it saves about {rounded(saved)} tokens a session."
    )
    evidence = (quote(page.lines[start]),)
    return DEMOTE.finding(path, message, evidence, key=quote(label), weight=_weight(saved))


def _weight(saved: int) -> float:
    """Below any fault of the same severity."""
    return 0.3 * saved / (saved + 1_000)
