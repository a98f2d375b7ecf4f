"""How people phrase things that are meant to last, in English.

A word such as "always" proves nothing: "it always crashes" is a complaint. So each cue is a
construction, which says who does what, and is matched against `prose.wording`.
"""

import re
from typing import Literal, NamedTuple


class Cue(NamedTuple):
    """Some cues count only with a `reason` given, or as `pushback` against the agent."""

    kind: str
    confidence: float
    pattern: re.Pattern[str]
    needs: Literal["", "reason", "pushback"] = ""


def _phrases(*alternatives: str, flags: str = "") -> re.Pattern[str]:
    return re.compile(rf"{flags}(?<![\w'-])(?:{'|'.join(alternatives)})(?![\w-])")


def _cue(
    kind: str, confidence: float, *phrases: str, needs: Literal["", "reason", "pushback"] = ""
) -> Cue:
    return Cue(kind, confidence, _phrases(*phrases), needs)


# Where an order can begin.
_ORDER = r"(?:^|(?<=[,;:—-] )|(?:and|but|so|also|please|pls|just|no|ok) )"
_WE = r"(?:we|i)"
_WILL = r"(?:'ll| will|(?:'re| are|'m| am) going to)"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DATE = (
    rf"(?:{_WEEKDAY}|tomorrow|next (?:week|month|sprint|quarter)|(?:the )?end of (?:the )?\w+"
    r"|eo[dwm]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?(?:st|nd|rd|th)?"
    r"|\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"|the \d\d?(?:st|nd|rd|th)|\d{4}-\d\d-\d\d)"
)
# What agents do as a matter of habit, as opposed to a change in one piece of code.
_HABIT = (
    r"(?:commit|push|force.push|amend|rebase|squash|merge|deploy|mock|guess|assume|hard.?code"
    r"|skip|disable|suppress|ignore|silence|swallow|bypass|summari[sz]e|apologi[sz]e|mention"
    r"|invent|make (?:\w+ )?up|over.?engineer|use|install|ask)"
)
_ROUTINE = (
    r"(?:commit(?:ting|s)?|push(?:ing)?|merg(?:e|ing)|deploy(?:ing|s)?|releas(?:e|es|ing)"
    r"|publish(?:ing)?|open(?:ing)? a (?:pr|pull request))"
)
_AGENT = r"(?:the |any |all |our )?(?:[\w-]+ ){1,2}(?:sub)?agents?"
_CHOOSE = r"(?:go with|going with|stick (?:with|to)|sticking (?:with|to)|standardi[sz]e on)"
_STACK = r"(?:the |this |our )(?:project|repo|repository|codebase|team|company)"

# The first that fits a sentence decides its kind, so the more particular come first.
CUES = (
    _cue(
        "cross-agent",
        0.7,
        rf"{_ORDER}(?:tell|warn|remind) {_AGENT} (?:that|about)",
        rf"let {_AGENT} know",
        rf"{_AGENT} (?:needs? to|should|must|ha(?:s|ve) to) (?:know|be told|be aware)",
    ),
    _cue(
        "gap",
        0.6,
        r"(?:workflow|pipeline|team|agent|process|job)s? (?:never|doesn't|don't|do(?:es)? not)"
        r" (?:gets? told|hears? about|knows? (?:about|what|when)|talk to each other|shares?)",
        r"(?:workflows|pipelines|teams|agents) (?:should|need to) (?:share|talk to)",
    ),
    _cue(
        "commitment",
        0.75,
        rf"{_WE}(?:'ve| have)? (?:promised|committed to|owe)",
        rf"{_WE}(?:{_WILL}| told \w+) .{{3,120}} {_DATE}",
        rf"{_WE} (?:must|have to|need to) .{{3,120}} (?:by|before) {_DATE}",
        rf"(?:deadline|is due|are due|freeze) .{{0,60}}{_DATE}",
    ),
    _cue(
        "decision",
        0.8,
        rf"{_WE}(?:'ve| have)? (?:decided|agreed|settled on|chose|opted)",
        r"^decision(?=:)|(?:the|our) decision (?:is|was)",
        r"change (?:of|in) (?:plans?|direction)|(?:the )?new plan(?: is|(?=:))",
    ),
    _cue(
        "correction",
        0.8,
        r"i(?:'ve| have)? (?:already |just )?(?:told you|asked you (?:not )?to)",
        r"i (?:didn't|did not|never) (?:ask|tell you|say)",
        r"you (?:keep|kept) (?:on )?\w+ing",
        rf"{_ORDER}(?:stop|quit) (?!\w*thing|running)\w{{2,}}ing",
        r"you (?:shouldn't|should not|mustn't|must not|(?:are|were)(?:n't| not) supposed to)"
        r"(?! (?:need|see|have to))",
        r"you(?: should have|'re supposed to| are supposed to| were supposed to)"
        r"(?! (?:access|a|the))",
        r"(?:don't|never) .{3,80} (?:without (?:asking|checking|telling|my)|unless i|again)",
    ),
    _cue(
        "workflow",
        0.7,
        rf"(?:before|after) (?:every|each|any) {_ROUTINE}",
        rf"(?:always|must|make sure|(?:you|we) (?:need|have) to) .{{3,80}}"
        rf" (?:before|after) (?:you |we )?{_ROUTINE}",
        r"^(?:before|after) (?:committing|pushing|merging|deploying|releasing),",
        r"^to (?:deploy|release|publish|build|test|run|regenerate)[\w ]{0,30}[,:] (?:you |we )?\w+",
        r"(?:our|the usual|the release|the deploy) (?:process|workflow|procedure)(?: here)? is",
        r"the way we \w+(?: \w+){0,4} is",
        r"we (?:deploy|release|publish|ship|build|test|run \w+|manage \w+)"
        r" (?:with|via|through|from|by|using)",
    ),
    _cue(
        "pattern",
        0.85,
        r"from now on|from here on|going forward|for future reference|as a (?:general )?rule",
        r"^(?:\w+,? )?(?:in (?:the )?future|next time)",
        rf"{_ORDER}(?:always|never|don't ever)"
        r" (?!mind|been|seen|had|the|an?\b|\w+(?:[^s]s|[^e]ed)\b)\w+",
        r"(?:you|we) (?:should|must|need to|have to|want to) (?:always|never)",
        r"i (?:always|never) want",
    ),
    _cue(
        "pattern",
        0.7,
        rf"{_WE} (?:\w+ly |much )?prefer",
        rf"{_WE} (?:always|never|usually|normally|generally|typically|tend to)"
        r" (?!get|got|see|saw|have|had|did|thought|knew|forget|\w+[^e]ed\b)\w+",
        r"i (?:really )?(?:hate|dislike|can't stand|don't like)"
        r" (?!th(?:is|at|e)\b|it\b(?! when))\w+",
        r"(?:whenever|every time|any ?time) you",
        r"(?:our|my|team|house) (?:convention|policy|rule|preference|style|standard)s?"
        r"(?: is| are|(?=:))",
        r"(?:the convention|the policy|the rule)(?: here)? is",
        rf"(?:^|(?<=[,;:] ))we (?:only |don't )?(?:use|allow)|{_STACK} (?:uses|doesn't use)",
        rf"in {_STACK},? we",
        r"(?:should|must) (?:always|never)",
        r"(?:don't|shouldn't|(?:should|must) not) .{0,60}(?:ever|under any circumstances)",
        r"(?:make sure|ensure) (?:to|you|we|that you|that we) (?:always|never)",
    ),
    _cue(
        "insight",
        0.65,
        rf"{_WE}(?:'ve| have)?(?: just| now)? reali[sz]ed?",
        r"the (?:real|underlying|fundamental|deeper) (?:problem|issue|cause|reason) (?:is|was)",
        r"(?:lesson|takeaway|insight)(?: here| learned)?(?: is|(?=:))",
    ),
    _cue(
        "learning",
        0.7,
        r"turn(?:s|ed) out|^til|^fyi|for the record|^heads.up",
        rf"{_WE}(?: just)? (?:found out|learned|learnt|discovered)",
        r"the (?:root )?cause (?:is|was)|the (?:issue|problem|bug|culprit|fix|trick) was",
        rf"{_ORDER}(?:keep in mind|bear in mind|note that|be aware)",
    ),
    _cue("pattern", 0.8, rf"{_ORDER}(?:remember|don't forget)(?:(?=[:,])| (?!when|what|how)\w+)"),
    _cue(
        "decision",
        0.65,
        r"(?:is|was|are|were|'s) (?:intentional|deliberate|by design|on purpose|out of scope)",
        rf"{_WE} (?:deliberately|intentionally)",
        r"we(?: don't| won't| will not| no longer)(?: need to| want to| have to)?"
        r" (?:support|care about|maintain)",
        r"(?:don't need|no need for|don't want) (?:\w+ ){0,2}backwards?.compat\w+",
        rf"(?:let'?s|we{_WILL}|we're|we are)(?: just)? {_CHOOSE}(?= \S+ \S+ \S)",
        r"we(?:'ve| have|'re| are)?(?: also| just| now| recently)?"
        r" (?:renam|mov|migrat|switch|replac|deprecat|retir)(?:ed|ing) .{0,120}(?:to|with|from)",
    ),
    _cue(
        "learning",
        0.55,
        r"(?:is|are) now (?:called|named|at|hosted)|now lives? (?:in|at|on)",
        r"(?:has|have) been (?:renamed|moved) to|we no longer|we don't .{3,40} any ?more",
        r"(?:is|are) (?:the|our) (?:single )?source of truth|(?:is|are) (?:auto-?)generated",
        r"only (?:works|runs) (?:on|in|with|from)",
    ),
    _cue(
        "decision",
        0.65,
        _CHOOSE,
        rf"(?:let'?s|we{_WILL}|we should|we're|we are)(?: not| just)?"
        r" (?:us(?:e|ing)|keep(?:ing)?|drop(?:ping)?|switch(?:ing)?|stay(?:ing)?|avoid|adopt)",
        r"we (?:don't want|shouldn't|should not|can't use|went with|picked|switched)",
        r"i(?:'d| would) (?:rather|prefer)|i don't want|let'?s not",
        needs="reason",
    ),
    _cue("correction", 0.65, rf"{_ORDER}don't {_HABIT}", needs="reason"),
    _cue(
        "correction",
        0.6,
        rf"{_ORDER}don't (?:just )?{_HABIT}",
        rf"{_ORDER}use (?!(?:this|that|the|it|an?)\b)[a-z]\S*",
        r"(?:you|we) (?:need to|have to|should|must) (?:use|run)",
        r"we (?:don't|shouldn't|should not) (?!need|have|know)\w+",
        r"i don't want (?:you|any|to use)",
        needs="pushback",
    ),
    _cue(
        "correction",
        0.55,
        rf"{_ORDER}use \S+(?: \S+){{0,3}},? (?:not|never) \S+",
        rf"{_ORDER}don't (?:mock|guess|assume|hard.?code|force.push|amend|apologi[sz]e)",
    ),
)

REASON = _phrases(
    r"because|'?cause(?<!the cause)(?= (?:it|we|i|they)\b)|otherwise|so that|the reason is",
    r"since(?= (?:it|we|i|they|the|that|this|there|our)\b)|that way|as (?:it|they|we)",
    flags="(?i)",  # It is matched against the sentence as typed, to cut the reason out of it.
)
PUSHBACK = re.compile(r"(?:no+|nope|wait|stop|wrong|ugh|hold on|that's (?:wrong|not))\b(?! \w+ to)")
QUESTION = re.compile(
    r"\?\W*$|^(?:(?:and|but|so|also|ok),? )?(?:why|how|what|which|where|who"
    r"|(?:do|does|did|is|are|can|could|should|would|will) (?:i|we|you|it|there|this|that)\b)"
)
DOUBT = _phrases(
    r"maybe|perhaps|probably|possibly|might|i guess|i suspect|i wonder|wondering|not sure",
    r"my guess|i assume|seems?|looks like|what if|whether|suppose|imagine",
    r"if (?:i|we) (?:decided|chose|prefer|always|never)",
)
PASSING = _phrases(
    r"for now|right now|this time|this once|for the moment|yet|today|temporar(?:y|ily)",
    r"(?:for|in) this (?:one|task|session|pr|commit|run|case|change|step)",
)
REPORTED = _phrases(r"(?:it|he|she|they|docs?|readme|error|message|comment) (?:says?|said|wrote)")
WITHDRAWAL = _phrases(
    r"never ?mind|nvm|(?:scratch|forget|ignore|disregard) (?:that|what i said)|i was wrong",
    r"i take (?:that|it) back|changed my mind|on second thoughts?|my (?:bad|mistake)|false alarm",
    r"actually,? no",
)
