"""One rule to an entry, with its Why and its How to apply: entries that have fewer, or more."""

import re
from collections.abc import Iterator

from memtend.sweep.findings import Finding, Rule, line_at, quote
from memtend.sweep.survey import Survey
from memtend.text.markdown import prose_of

UNEXPLAINED = Rule(
    "feedback-unexplained",
    "hint",
    "Feedback without Why or How",
    "A feedback entry lacks Why or How to apply, so the agent cannot judge the edge cases.",
)

TWO = Rule(
    "two-in-one",
    "hint",
    "Really two entries",
    "The entry has several rules, each with its own Why and How, or turns to an unrelated matter.",
)
RULES = (UNEXPLAINED, TWO)


_LINE_START = r"\n[ \t>#*_+\d.-]{0,12}+"
_WHY = r"why|reasons?|rationale|motivation|warum|grund|begründung|neden|gerekçe|pourquoi|por qué"
_WHY_UNSPACED = "为什么|為什麼|为何|原因|理由|なぜ|背景|왜|이유"
_HOW = (
    r"how|when to (?:apply|use)|(?:to )?apply|application|in practice|what to do|wie|anwendung"
    r"|nasıl|uygulama|comment (?:l')?appliquer|cómo"
)
_HOW_UNSPACED = "如何|怎么|怎样|应用|應用|适用|做法|適用|どう|運用|적용|어떻게"

_REASON_IN_PROSE = re.compile(r"(?i)\b(?:because|weil|çünkü)\b|因为|때문")

_ASIDE = re.compile(
    r"\n[#*_ -]{0,8}+(?:Also,? )?(?:[Uu]nrelated(?:ly)?(?: note)?|Separate topic"
    r"|On an(?:other| unrelated) (?:note|topic)|On a (?:different|separate) (?:note|topic))"
    r"\**(?:[:,]| —| to (?:this|that|the above))"
)
_BOLD_LABEL = re.compile(r"\n(?:\*\*|#+ )[^\n:：*]{1,24}(?=[:：*\r\n])")
_SHOWN = 4


def _label(spaced: str, unspaced: str) -> re.Pattern[str]:
    """A heading or bold text that starts with one of the words, or those words and a colon."""
    word = rf"(?:(?:the )?(?:{spaced})(?![a-z])|{unspaced})"
    return re.compile(
        rf"(?i)(?:\*\*|__|\n#{{1,6}} [\W\d]{{0,6}}){word}"
        rf"|(?:{_LINE_START}|[.;] |。){word}[^\n:：?.]{{0,30}}[:：?]"
    )


# Search a line feed and then the body: these find a line's start by it, far quicker than by `^`.
WHY = _label(_WHY, _WHY_UNSPACED)
HOW = _label(_HOW, _HOW_UNSPACED)


def check(survey: Survey) -> Iterator[Finding]:
    yield from _unexplained(survey)
    yield from _two_in_one(survey)


def _unexplained(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.type != "feedback" or entry.problem or entry.superseded:
            continue
        body = "\n" + survey.header(entry.path).body
        parts = {
            "Why": WHY.search(body) or _REASON_IN_PROSE.search(body),
            "How to apply": HOW.search(body),
        }
        if body.strip() and (missing := [part for part, found in parts.items() if not found]):
            yield UNEXPLAINED.finding(
                entry.path,
                f"This feedback has no {' and no '.join(missing)}.",
                evidence=(quote(entry.description),),
                key=" ".join(missing),
                weight=0.2 * len(missing),
                route="none",
            )


def _two_in_one(survey: Survey) -> Iterator[Finding]:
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
            # Two rules on one subject are usually together on purpose.
            route="card" if aside or len(starts) > 2 else "none",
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
