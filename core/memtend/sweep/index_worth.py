"""How much the agent would miss a part of its index."""

import re
from enum import IntEnum

from memtend.sweep.index_parts import Part

_RULES = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines?|polic(?:y|ies)|principles?|standards?|style"
    r"|preferences?|constraints?|invariants?|gotchas?|pitfalls?|traps?|lessons?|learnings?"
    r"|decisions?|corrections?|warnings?|critical|important|regeln)\b|规则|规范|约定|ルール|規約|규칙"
)
# The last word says what a section is: "Work log" is a log, and "Log format" is not.
_LAST = r"\b(?=\s*+(?:\Z|[(:—–\d-]))"
_LOG = re.compile(
    rf"(?i)\b(?:logs?|changelog|history|status|progress|sessions|completed|done|shipped){_LAST}"
    r"|^\W*+(?:recent|completed|(?:session )?20\d\d-\d\d)|日志|进度|状态|履歴"
)
_IN_THE_CODE = re.compile(
    r"(?i)\b(?:releases|versions?|ports?|dependencies|stack|structure|layout|files|paths"
    rf"|locations|endpoints|routes){_LAST}"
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
    """Its headings decide where they tell, and else its words do."""
    section, text = part.key
    if any(map(_RULES.search, section)):
        return Worth.RULE
    if part.blocks[0].pointers:  # Entries are ranked by their use.
        return Worth.FACT
    is_log = any(map(_LOG.search, section))
    if _INSTRUCTION.search(text):
        return Worth.FACT if is_log else Worth.INSTRUCTION
    lines = [line for line in text.splitlines() if line.strip()]
    is_data = 2 * sum(bool(_DATUM.search(line)) for line in lines) > len(lines)
    is_in_the_code = is_data or any(map(_IN_THE_CODE.search, section))
    return Worth.PASSING if is_log or is_in_the_code else Worth.FACT
