"""Which of a person's sentences correct or instruct the agent.

The net is wider than the catcher's, because a pattern also needs the sentence to be repeated.
"""

import re
from functools import lru_cache
from typing import Literal

from memtend.learning.activities import Mention
from memtend.search.likeness import terms_of
from memtend.sessions.catching import cues
from memtend.sessions.catching.prose import wording
from memtend.text.gist import gist_of, without_opening

# A `request` may be meant for the moment only.
Force = Literal["correction", "request", ""]

_CORRECTING = re.compile(
    r"""\b(?: don't | never | always | stop | quit | avoid | instead | rather\ than | prefer
    | should(?:n't)? | must(?:n't)? | supposed\ to | no\ more | no\ need | remember | make\ sure
    | every\ time | whenever | from\ now | next\ time | as\ always | as\ usual | belongs?
    | you\ (?:forgot|missed|keep|kept|didn't|skipped|left) | i\ (?:told|said|asked)
    | (?:we|project|repo)\ (?:only\ )?(?:use|uses|keep|write|put) | before\ (?:you|\w+ing) )\b
    | ^(?:no+|nope|ugh|wrong|again|only)\b | [,;—-]\ not\b | \byou\b.*\bagain\b""",
    re.VERBOSE,
)
_REPROACH = re.compile(r"\bwhy (?:did|do|are|would)(?:n't)? you\b|\bdidn't i\b|\bhow many times\b")
_ASKING = re.compile(r"^(?:\w+,? )?(?:can|could|would|will) (?:you|we) (?:please |also )?")
# These tell how things stand. They ask for nothing.
_REPORT = re.compile(
    r"""(?:it|that|this|there|they|he|she|i(?!\ (?:want|need|prefer|like))|still|same|now\ it)\b
    | (?:looks?|seems?|sounds?|works|got|getting|thanks|thank|great|perfect|nice|cool|lgtm)\b""",
    re.VERBOSE,
)
_MUSING = re.compile(
    r"\bi don't (?:know|think|see|understand|get|remember|mind|care|recall)\b|never ?mind"
    r"|\b(?:it|this|that) (?:always|never|should(?:n't)?) \w+"
)
# Steering, which every session has.
STEERING = terms_of(
    """continue proceed ahead carry resume retry commit push pr pull request open create merge
    change changes fix test tests check look see show explain work done good great fine perfect
    sounds looks undo revert apply implement plan start finish step rest remaining first second
    last issue issues problem bug error errors failing fail ci build code file files exit help
    review comments address branch main back new update read take summary summarize summarise
    status worry approach option right correct add broken give diff ship land"""
)


def force_of(mention: Mention) -> Force:
    """Whether a sentence corrects, asks or does neither. A session's opening task is no request."""
    force = _force(mention.text)
    return "" if force == "request" and mention.opens else force


@lru_cache(maxsize=16_384)
def _force(sentence: str) -> Force:
    words = wording(sentence)
    terms = gist_of(sentence).terms
    if not terms or sentence.endswith(":") or cues.DOUBT.search(words) or _MUSING.search(words):
        return ""
    request = _ASKING.sub("", without_opening(words))
    is_question = request == without_opening(words) and cues.QUESTION.search(words)
    if is_question and not _REPROACH.search(words):
        return ""
    if terms <= STEERING:
        # "Never push to main" is a rule, and "no, push it" is not.
        is_rule = re.search(r"\b(?:don't|never|always|stop|before|without|forgot)\b|, not ", words)
        return "correction" if is_rule and len(terms) > 1 and not _is_passing(words) else ""
    if is_question or _CORRECTING.search(words):
        return "" if _is_passing(words) else "correction"
    return "" if _REPORT.match(request) else "request"


def _is_passing(words: str) -> bool:
    return bool(cues.PASSING.search(words)) and "again" not in words
