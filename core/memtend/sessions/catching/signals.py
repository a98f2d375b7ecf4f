"""Signs that a sentence reaches beyond the task at hand. None is enough without a cue."""

import re
from enum import Flag, auto

from memtend.sessions.catching.prose import phrases, wording
from memtend.sessions.conversation import Turn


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
