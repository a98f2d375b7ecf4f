"""What is not worth remembering: the state of a task, git history, and how a bug was fixed."""

import re
from collections.abc import Iterator

from memtend.folder.entry import Entry
from memtend.sweep.checks.reasons import HOW
from memtend.sweep.findings import Finding, Rule, archive_fix, line_at, quote
from memtend.sweep.relevance import has_open_items, is_standing
from memtend.sweep.survey import Survey

TASK_STATE = Rule(
    "task-state",
    "hint",
    "Task state",
    "The entry records where one session's work stood, which belongs in the handoff.",
)
GIT_HISTORY = Rule(
    "git-history", "hint", "Git history", "The entry is mostly a list of commits, as in git log."
)
FIX_RECIPE = Rule(
    "fix-recipe",
    "hint",
    "Fix recipe",
    "The entry tells how one bug was fixed and draws no lesson; the code and its commit say that.",
)
RULES = (TASK_STATE, GIT_HISTORY, FIX_RECIPE)

_FEWEST_ITEMS = 3
# A longer entry nearly always holds something that lasts, too.
_LONGEST_NOTE = 1500
_IN_THE_MIDDLE = re.compile(
    r"(?i)\b(?:currently (?:work|debugg|fix|edit|refactor|implement|investigat)ing|left off"
    r"|(?:am|are|i'm|we're) in the middle of|halfway through|current task|uncommitted changes in"
    r"|(?:resume|continue|pick up) (?:here|from here|tomorrow)|session (?:state|progress))\b"
)
_LINE = re.compile(r"\n[ \t]*+[^\s#]")
_TICKED = re.compile(r"\n[ \t]*+[-*] \[[xX]\]")
_COMMIT = re.compile(
    r"\n[-*|` \t]*+(?:[Cc]ommit `?)?(?=[a-f]*\d)(?=\d*[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})\b(?!-)"
)
_FIXED = re.compile(
    r"(?i)\b(?:fixed (?:it |this )?by|the fix (?:was|is) to|(?:solved|resolved) by)\b"
    r"|\n\W{0,4}(?:fix|solution)\**:"
)
_ABOUT_A_FIX = re.compile(r"(?i)\b(?:fix(?:ed)?|bug|crash|error|exception)\b")
_IN_CODE = re.compile(r"\w\.[a-z]{1,4}\b|\bline \d|\w\(\)")
_LESSON = re.compile(r"(?i)\b(?:lesson|takeaway|always|never|whenever|next time|in future)\b")


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.problem or entry.superseded or not survey.uses_types:
            continue
        text = "\n" + survey.header(entry.path).body
        if commits := _mostly(_COMMIT, text):
            message = "It is mostly a list of commits, which git log already has."
            yield _finding(GIT_HISTORY, entry, message, text, commits)
        elif signs := _task_state(entry, text):
            message = "It records where a task stood, which belongs in the handoff."
            yield _finding(TASK_STATE, entry, message, text, signs)
        elif signs := _fix_recipe(entry, text):
            message = "It tells how a bug was fixed, which the code and its commit already do."
            yield _finding(FIX_RECIPE, entry, message, text, signs)


def _mostly(item: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The items, if they make up half of the lines."""
    items = list(item.finditer(text))
    if len(items) < _FEWEST_ITEMS:
        return []
    return items if 2 * len(items) >= len(_LINE.findall(text)) else []


def _task_state(entry: Entry, text: str) -> list[re.Match[str]]:
    # Feedback speaks about tasks without being one.
    if entry.type in ("feedback", "user"):
        return []
    # Open items are a roadmap, or a checklist to be used again.
    if has_open_items(text):
        return []
    if boxes := _mostly(_TICKED, text):
        return boxes
    return list(_IN_THE_MIDDLE.finditer(text)) if len(text) <= _LONGEST_NOTE else []


def _fix_recipe(entry: Entry, text: str) -> list[re.Match[str]]:
    if len(text) > _LONGEST_NOTE or not _ABOUT_A_FIX.search(f"{entry.name} {entry.description}"):
        return []
    if HOW.search(text) or _LESSON.search(entry.description + text) or not _IN_CODE.search(text):
        return []
    return list(_FIXED.finditer(text))


def _finding(
    rule: Rule, entry: Entry, message: str, text: str, signs: list[re.Match[str]]
) -> Finding:
    lines = (quote(line_at(text, sign.end() - 1)) for sign in signs[:_FEWEST_ITEMS])
    # Any line besides the spent items may be the one that lasts.
    is_spent = signs[0].re in (_TICKED, _COMMIT) and len(signs) == len(_LINE.findall(text))
    return rule.finding(
        entry.path,
        message,
        evidence=tuple(dict.fromkeys(lines)),
        fix=archive_fix(entry.path) if is_spent and not is_standing(entry) else None,
        weight=0.4,
    )
