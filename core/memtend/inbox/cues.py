"""How people phrase things that are meant to last, in English.

A word such as "always" proves nothing: "it always crashes" is a complaint. So each cue is a
construction, which says who does what, and is matched against `prose.wording`.
"""

import re
from enum import Flag, auto
from typing import NamedTuple

from memtend.inbox.prose import phrases, wording
from memtend.sessions.conversation import Turn
from memtend.text.dates import MONTH, WEEKDAY


class Signal(Flag):
    SCOPE = auto()  # It says that it holds widely: "in this repo".
    GENERIC = auto()  # It is about a kind of thing: "add dependencies", not "add the dependency".
    CONDUCT = auto()  # It is about how work is done, not about the product.
    EXPLAINED = auto()
    OBJECTION = auto()  # The prompt objects to what the agent did.
    REFUSAL = auto()  # The person has just refused a tool call.


# A word that neither points at a particular thing nor is only grammar.
BARE = (
    r"(?!(?:the|an?|this|that|these|those|it|its|them|my|your|our|their|his|her|me|us|you|i|we"
    r"|one|both|some|all|other|same|to|in|on|at|of|for|with|about|and|or|but|so|if|is|was|has"
    r"|does|as|just|what\w*|too|here|there|now|option|\w+thing)\b)[a-z][\w-]*"
)
PLURAL = rf"(?:{BARE} ){{0,2}}{BARE}(?<![su'])s"
REASON = phrases(
    r"because|bc|cuz|'?cause(?<!the cause)(?= (?:it|we|i|they)\b)|otherwise|so that|the reason is",
    r"since(?= (?:it|we|i|they|the|that|this|there|our|\w+ing)\b)|that way|as (?:it|they|we)",
    flags="(?i)",  # It is matched against the sentence as typed, to cut the reason out of it.
)
_IN_SENTENCE = {
    Signal.SCOPE: phrases(
        r"(?:in|for|across|throughout) (?:this|our|the whole|the entire|all|any|every|my)"
        r" (?:project|repo|repository|code ?base|team|company)s?",
        r"ever|anywhere|by default|in general|generally|(?:all|any|every) new|at all times",
    ),
    Signal.GENERIC: phrases(
        rf"(?:don't|not|shouldn't|never) (?:just )?\w+ (?:any |on )?{PLURAL}",
        rf"(?:no|no more|avoid|keep|put|write|prefer) {PLURAL}|use {BARE}(?! \d)",
        rf"(?:^|(?<=[,;:] )){PLURAL} (?:should(?:n't)?|must|go|belong)",
    ),
    Signal.CONDUCT: phrases(
        r"commit(?:s|ting)?|push(?:ing)?|branch(?:es)?|prs?|pull requests?|rebase|squash|deploy",
        r"tests|comments|docstrings|changelog|dependencies|imports|exports|migrations|naming|lint",
        r"emojis?|summar(?:y|ies)|repl(?:y|ies)|answers|by hand|manually|secrets|prod(?:uction)?",
    ),
    # People seldom type "because": they run on into a statement.
    Signal.EXPLAINED: re.compile(r"[,;—-] (?:(?:we|they) (?!can|should|will)|it's|that's|i don't)"),
}
_OBJECTION = phrases(
    r"^(?:no+(?=[,.!]| (?:no|don't|i|we|you|use)\b)|nope|wait|stop|wrong|hold on)",
    r"ugh+|wtf|ffs|seriously|come on|that's (?:wrong|not)|again with|not \w+ again",
    r"why (?:did|do|are|would)(?:n't)? you|you (?:forgot|broke|ignored|didn't|just \w+ed)",
    r"you're \w+ing|too (?:long|verbose|complicated)|i (?:said|asked)|should have (?:been|gone)",
)


def signals_in(words: str) -> Signal:
    return Signal(sum(signal.value for signal, sign in _IN_SENTENCE.items() if sign.search(words)))


def stance(opening: str, before: list[Turn]) -> Signal:
    """Whether the person objects: in so many words, or by having stopped the agent."""
    if not before:
        return Signal(0)
    stopped = before[-1].text.startswith("[Request interrupted")
    if before[-1].error.startswith("The user") or (stopped and "tool use" in before[-1].text):
        return Signal.OBJECTION | Signal.REFUSAL
    return Signal.OBJECTION if stopped or _OBJECTION.search(wording(opening)) else Signal(0)


class Cue(NamedTuple):
    """It counts with any one of the sets of signals that it `needs`."""

    kind: str
    confidence: float
    pattern: re.Pattern[str]
    needs: tuple[Signal, ...] = (Signal(0),)


# Where an order can begin. After a bare "and", the verb usually has the subject before it.
CLAUSE = (
    r"(?:(?:^|(?<=[,;:.—-] ))(?:(?:and|so|no|ok|just) ){0,2}"
    r"|(?:also|please|pls|btw|in general) |(?:so|but) (?=don't|let))"
)
_WE = r"(?:we|i)(?:'ve| have)?(?: just| also| already)?"
_WILL = r"(?:'ll| will|(?:'re| are|'m| am) going to)"
_MUST = r"(?:should|must|needs? to|ha(?:ve|s) to)"
_DATE = (
    rf"(?:{WEEKDAY}|tomorrow|next (?:week|month|sprint|quarter)"
    rf"|end of (?:the )?(?:day|week|month|sprint|quarter|year)|eo[dwm]|\d\d? {MONTH}"
    rf"|(?:{MONTH} \d\d?|the \d\d?(?=\w\w))(?:st|nd|rd|th)?|\d{{4}}-\d\d-\d\d)"
)
_ROUTINE = r"(?:commit|push|merg|deploy|releas|publish)(?:e|es|s|t?ing)?(?! (?:this|it|that)\b)"
_AGENT = r"(?:the |any |all |our )?(?:[\w-]+ ){1,2}(?:sub)?agents?"
_CHOOSE = r"(?:go(?:ing)? with|stick(?:ing)? (?:with|to)|standardi[sz]e on)"

# The first that fits a sentence decides its kind, so the more particular come first.
_PLAIN = {
    ("cross-agent", 0.7): phrases(
        rf"{CLAUSE}(?:tell|warn|remind) {_AGENT} (?:that|about)|let {_AGENT} know",
        rf"{_AGENT} {_MUST} (?:know|be told|be aware)",
    ),
    ("gap", 0.6): phrases(
        r"(?:workflow|pipeline|team|agent|process|job)s? (?:never|doesn't|don't)"
        r" (?:gets? told|hears? about|knows? (?:about|what|when)|shares?)",
        rf"(?:don't|never|{_MUST}) talk to each other|(?:workflows|teams|agents) {_MUST} share",
        rf"and (?:the |our )?(?:[\w-]+ ){{1,2}}(?:workflow|pipeline|team|agent) {_MUST} share",
    ),
    ("commitment", 0.75): phrases(
        rf"{_WE} (?:promised|committed to|owe)",
        rf"(?:(?:we|i){_WILL}|told (?!you)\w+|remind me)"
        rf" (?!\w+ (?:a look|it|this|that)\b).{{8,120}} {_DATE}",
        rf"(?:we|i) {_MUST} .{{3,120}} (?:by|before) {_DATE}",
        rf"(?:deadline(?: is|:| for)|is due|are due|freeze) .{{0,60}}{_DATE}",
    ),
    ("decision", 0.8): phrases(
        rf"{_WE} (?:decided|agreed|settled on|chose|opted)",
        r"(?:^|the |our |final )(?:decision|verdict)(?: is| was|(?=:))|(?:is|are) out of scope",
    ),
    ("correction", 0.8): phrases(
        r"(?:told|asked) you (?:not to|before|already)|(?:i|already) told you(?! the)",
        r"i (?:didn't|never) (?:ask|tell you)|how many times (?:do|have|did) i",
        r"you (?:keep|kept) (?:on )?\w+ing|you always",
        rf"{CLAUSE}(?:stop|quit) (?!\w*thing|running)\w{{2,}}ing",
        r"you(?: shouldn't| mustn't|(?:'re| are| were)(?:n't| not)? supposed to| should have)"
        r"(?! (?:need|see|have to|access|a|the)\b)",
        rf"{CLAUSE}(?:don't|never) .{{3,80}} (?:without (?:\w+ing|my)|unless (?:i|asked)|again)",
        r"(?:ask|check with) me (?:first|before|instead)",
    ),
    ("workflow", 0.7): phrases(
        rf"(?:before|after) (?:every|each|any) {_ROUTINE}",
        rf"(?:always|make sure|must|you have to) .{{3,80}} (?:before|after) (?:you )?{_ROUTINE}",
        rf"^(?:before|after) (?:{_ROUTINE}(?<=ing),|\w+ing {PLURAL})",
        r"^to (?:deploy|release|publish|build|test|run|regenerate)[\w ]{0,30}[,:] (?:you |we )?\w+",
        r"(?:our|my|the usual) (?:\w+ )?(?:process|workflow|procedure)(?: here)? is(?! \w+ing)",
        r"the way (?:we|i) \w+(?: \w+){0,4} is|(?:that's|this is) how (?:we|i) (?:do|work)",
        r"we (?:deploy|release|publish|ship|build|test|run \w+) (?:with|via|through|from|by|using)",
    ),
    ("pattern", 0.85): phrases(
        r"from (?:now|here) on|going forward|for future reference|as a (?:general )?rule",
        r"^(?:\w+,? )?(?:in (?:the )?future|next time)(?! (?:it|i|we (?:can|could|may))\b)",
        r"(?:in|for|of|all) future \w+s",
        rf"(?:{CLAUSE}|(?:you|we) (?:{_MUST}|want to) )(?:always|never|don't ever)"
        rf" (?!mind|been|seen|had|\w+(?:[^s]s|[^e]ed|..ing)\b){BARE}",
    ),
    ("pattern", 0.7): phrases(
        rf"{_WE}(?: \w+ly| much)? (?:prefer|(?:always|never) want) {BARE}",
        r"(?<!so )(?<!if )(?:we|i) (?:always|never|usually|normally|generally|typically|tend to)"
        r" (?!get|got|see|saw|said|have|had|did|thought|knew|forget|\w+[^e]ed\b)\w+",
        r"(?:i (?:really )?(?:hate|dislike|can't stand|(?:don't )?like)|not a (?:big )?fan of)"
        rf" (?!how|when|where)(?:it when|{BARE})",
        r"(?:whenever|every time|any ?time) you",
        r"(?:our|my|team|house|the) (?:convention|policy|preference)s?(?: here)?(?: is| are|(?=:))",
        rf"{CLAUSE}we (?:only |don't )?(?:use|allow|keep|store|track) {BARE}",
        r"(?:this|our) (?:project|repo|codebase|team) (?:uses|doesn't use)",
        r"(?:should|must|make sure(?: to| you| we)) (?:always|never)",
        rf"{CLAUSE}remember(?:(?=[:,])| (?:to|this)| that (?:we|i|you|the|our))",
    ),
    ("insight", 0.65): phrases(
        rf"{_WE} reali[sz]ed?(?! (?:that )?i\b)|^just reali[sz]ed",
        r"the (?:real|underlying|fundamental|deeper) (?:problem|issue|cause|reason) (?:is|was)",
        r"(?:lesson|takeaway|insight)(?: here| learned)?(?: is|(?=:))",
    ),
    # News about the speaker, or about "it", is how the task is going and not a fact to keep.
    ("learning", 0.7): phrases(
        rf"(?:turn(?:s|ed) out|{_WE} (?:found out|learned|learnt|discovered)|apparently|til|fyi"
        r"|for the record|heads.up|(?:keep|bear) in mind|^note that|be aware)"
        r"(?![,:]? (?:that )?(?:i|it|you)\b)(?=(?:\S* \S+){4})",
        r"(?:is|are) now (?:called|named|hosted)|now lives? (?:in|at|on)|only works (?:on|in|with)",
        r"the (?:root )?cause (?:is|was)|the (?:issue|problem|bug|culprit) was",
    ),
    ("decision", 0.65): phrases(
        r"(?:is|was|are|\w+'s) (?:\w+ )?(?:intentional|deliberate|by design|on purpose)",
        r"we (?:deliberately|intentionally|no longer|[dw]on't (?:\w+ to )?(?:support|maintain))",
        rf"(?:let's|we{_WILL}|we're)(?: just)? {_CHOOSE} {BARE}",
        r"we(?:'ve| have|'re| are)?(?: \w+ly| also| just| now)? (?:renam|mov|migrat|switch|replac"
        r"|deprecat|stick|standardi[sz])(?:ed|ing) (?!on to|to the).{0,120}(?:to|with|from|on)",
    ),
    ("correction", 0.6): phrases(
        rf"{CLAUSE}don't (?:just )?(?:mock|guess|assume|hard.?code|force.push|apologi[sz]e)",
        rf"{CLAUSE}use {BARE}(?: \S+){{0,3}},? (?:not|never) \S+",
    ),
}
# One-off requests are phrased in these ways too, so they count only with signals.
_CHOICE = phrases(
    rf"{_CHOOSE} (?!it|this|that)\w+|i(?:'d| would) (?:rather|prefer)|let's not|no need for",
    rf"(?:let's|we{_WILL}|we should|we're)(?: not| just)?"
    r" (?:us(?:e|ing)|keep(?:ing)?(?! \w+ing)|drop(?:ping)?|switch|stay(?:ing)?|avoid|adopt)",
    r"we (?:don't (?:want|care)|shouldn't|can't use|went with|picked)",
)
_DUTY = phrases(r"shouldn't|mustn't|must|(?:all|any|every) new .{3,40} (?:need|should|get)s?")
_ORDER = phrases(
    rf"{CLAUSE}(?:don't (?!worry|bother|know|think|see|forget)|(?:avoid|use|prefer|keep) )"
    r"(?!(?:\w+ )?(?:it|this|that|them)\b|going)\w+",
    rf"{CLAUSE}no (?:more )?{PLURAL}(?=$|[.!]| in| please)|i don't want (?:you|any|to use)",
    rf"(?:you|we) (?:shouldn't|don't|{_MUST}) (?:use|keep|follow|put|write)",
    rf"{CLAUSE}{PLURAL} (?:should(?:n't)? (?:be|have|go)|must|belong|go in)",
)
_CONTRAST = phrases(r"^(?=(?:\S+ ){5})(?:.* )?(?:not|don't|but|instead|rather|first|before)")
_GENERIC_AND_MORE = tuple(Signal.GENERIC | other for other in ~Signal.GENERIC)
CUES = (
    *(Cue(kind, confidence, pattern) for (kind, confidence), pattern in _PLAIN.items()),
    Cue("decision", 0.65, _CHOICE, (Signal.EXPLAINED, Signal.SCOPE)),
    Cue("pattern", 0.6, _DUTY, (Signal.SCOPE,)),
    Cue("pattern", 0.55, _ORDER, (Signal.SCOPE, Signal.CONDUCT | Signal.OBJECTION)),
    Cue("pattern", 0.55, _ORDER, _GENERIC_AND_MORE),
    Cue("correction", 0.5, _CONTRAST, (Signal.REFUSAL,)),
)

QUESTION = re.compile(
    r"\?\W*$|^(?:(?:and|but|so|also|ok),? )?(?:why|how|what|which|where|who"
    r"|(?:do|does|did|is|are|can|could|should|would|will) (?:i|we|you|it|there|this|that)\b)"
)
DOUBT = phrases(
    r"maybe|perhaps|probably|possibly|might|i guess|i suspect|i wonder|wondering|not sure",
    r"my guess|i assume|seems?|looks like|what if|whether|suppose|imagine",
    r"if (?:i|we) (?:decided|chose|prefer|always|never)",
)
PASSING = phrases(
    r"for now|right now|this time|this once|for the moment|yet|today|temporar(?:y|ily)",
    r"(?:for|in) this (?:one|task|session|pr|commit|run|case|change|step)",
)
REPORTED = phrases(r"(?:it|he|she|they|docs?|readme|error|message|comment) (?:says?|said|wrote)")
WITHDRAWAL = phrases(
    r"never ?mind|nvm|(?:scratch|forget|ignore|disregard) (?:that|what i said)|i was wrong",
    r"i take (?:that|it) back|changed my mind|on second thoughts?|my (?:bad|mistake)|false alarm",
    r"actually,? no",
)
