"""An entry that holds several memories, of which its description finds only one."""

import re
from collections.abc import Iterator

from memtend.sweep.findings import Finding, Rule, line_at, quote
from memtend.sweep.reasons import HOW, WHY
from memtend.sweep.survey import Survey
from memtend.text.markdown import prose_of

TWO = Rule(
    "two-in-one",
    "hint",
    "Really two entries",
    "The entry has several rules, each with its own Why and How, or turns to an unrelated matter.",
)
RULES = (TWO,)

_ASIDE = re.compile(
    r"\n[#*_ -]{0,8}+(?:Also,? )?(?:[Uu]nrelated(?:ly)?(?: note)?|Separate topic"
    r"|On an(?:other| unrelated) (?:note|topic)|On a (?:different|separate) (?:note|topic))"
    r"\**(?:[:,]| —| to (?:this|that|the above))"
)
_BOLD_LABEL = re.compile(r"\n(?:\*\*|#+ )[^\n:：*]{1,24}(?=[:：*\r\n])")
_SHOWN = 4


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if not entry.type or entry.problem or entry.superseded:
            continue
        text = "\n" + prose_of(survey.header(entry.path).body)
        if aside := _ASIDE.search(text):
            message, starts = "It turns to an unrelated matter", [aside.start()]
        elif len(starts := _explained_rules(text)) > 1:
            message = f"It holds {len(starts)} rules, each with its own Why and How to apply"
        else:
            continue
        yield TWO.finding(
            entry.path,
            f"{message}: split it, so that each can be found.",
            evidence=tuple(quote(line_at(text, start + 1)) for start in starts[:_SHOWN]),
            weight=0.3,
        )


def _explained_rules(text: str) -> list[int]:
    """Where each Why starts that is followed by a How of its own."""
    starts, why = [], None
    for label in _BOLD_LABEL.finditer(text):
        if WHY.search(label[0]):
            why = label.start()
        elif why is not None and HOW.search(label[0]):
            starts.append(why)
            why = None
    return starts
