"""How much the agent would miss a part of its index."""

import re
from enum import IntEnum

from memtend.sweep.index_parts import Part
from memtend.sweep.standing import day_in

_RULES = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines?|polic(?:y|ies)|principles?|standards?|style"
    r"|preferences?|constraints?|invariants?|gotchas?|pitfalls?|traps?|lessons?|learnings?"
    r"|decisions?|corrections?|warnings?|critical|important|regeln)\b|规则|规范|约定|ルール|規約|규칙"
)
_LOG = re.compile(
    r"(?i)\b(?:logs?|changelog|history|status|progress|recent|sessions?|completed|done|shipped)\b"
    r"|日志|进度|状态|履歴"
)
_IN_THE_CODE = re.compile(
    r"(?i)\b(?:releases|versions?|ports?|dependencies|stack|structure|layout|files|paths"
    r"|endpoints|routes)\b"
)
_INSTRUCTION = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't|instead|avoid|prefer|correction|important)\b"
)
# A date, a version, a port or a path.
_DATUM = re.compile(r"\d{4}-\d\d-\d\d|\d\.\d|(?:\w:|[Pp]ort )\d{2,5}\b|\w/[\w-]{1,60}+\.\w")


class Worth(IntEnum):
    PASSING = 0  # logs, status and what the code shows
    FACT = 1
    INSTRUCTION = 2
    RULE = 3


def worth_of(part: Part) -> Worth:
    """The nearest heading that tells decides, and else the words do."""
    section, text = part.key
    title = next((each for each in reversed(section) if _tells(each)), "")
    if _RULES.search(title):
        return Worth.RULE
    if part.blocks[0].pointers:  # Entries are ranked by their use.
        return Worth.FACT
    if _INSTRUCTION.search(text):
        return Worth.FACT if _is_a_log(title) else Worth.INSTRUCTION
    lines = [line for line in text.splitlines() if line.strip()]
    is_data = 2 * sum(bool(_DATUM.search(line)) for line in lines) > len(lines)
    return Worth.PASSING if title or is_data else Worth.FACT


def _tells(title: str) -> bool:
    return bool(_RULES.search(title) or _IN_THE_CODE.search(title)) or _is_a_log(title)


def _is_a_log(title: str) -> bool:
    return bool(_LOG.search(title) or day_in(title))
