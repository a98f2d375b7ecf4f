"""How likely a casual remark is to be worth keeping, from many weak signs that none decides alone.

The score is a logistic regression. `tests/benchmarks/catching.py` fits its weights and threshold.
"""

import math
import re
from collections.abc import Iterable, Sequence

from memtend.inbox.cues import CLAUSE, Signal, signals_in
from memtend.inbox.prose import phrases, wording
from memtend.sessions.conversation import Exchange

_FEWEST_WORDS = 6
_MANY_WORDS = 20
_OPENING_OF_REPLY = 200

_IN_SENTENCE = {
    "denies": phrases(r"\w+n't|not|never|without|avoid|stop|no (?:need|more|longer)"),
    "prescribes": phrases(
        r"should(?:n't)?|must|needs? to|ha(?:ve|s) to|supposed to|want|prefer\w*|rather|better",
        r"make sure|ensure|important|ideally",
    ),
    "generalises": phrases(
        r"always|never|every\w*|all|any\w*|each|whenever|usually|normally|default|general\w*|only",
        r"consistent\w*|convention\w*|standard\w*|future",
    ),
    "contrasts": phrases(r"instead|rather than|but|actually|however|already|too \w+"),
    "explains": phrases(r"because|since|so that|so (?:we|i|it|they)|otherwise|the reason|that way"),
    "speaks for the team": phrases(r"we|we'\w+|our|us"),
    "names a practice": phrases(
        r"commit\w*|push\w*|branch\w*|prs?|merg\w+|releas\w+|deploy\w*|tests?|testing|docs?",
        r"documentation|comments?|style|format\w*|naming|version\w*|dependenc\w+|review\w*",
    ),
    "asks to keep": phrases(r"remember|memory|note|(?:claude|agents|gemini)\.md|in mind"),
    "reports a symptom": phrases(
        r"errors?|fail\w*|broken?|crash\w*|bugs?|still|i(?:'m)? (?:see|get|got)\w*|not working",
        r"(?:doesn|didn|isn)'t work\w*",
    ),
    "points": phrases(r"this|these|here|now|above|below|again"),
    "forbids": phrases(
        rf"{CLAUSE}(?:don't|never|avoid|no need)(?! (?:worry|forget))",
        r"(?:we|you) (?:don't|can't|won't|never)|shouldn't|mustn't",
        r"i don't (?:want|like|love|care|need)",
    ),
    "states a taste": phrases(
        r"i(?:'d| would)? (?:really |don't )?(?:like|love|hate|prefer|rather|care|use)",
        r"i'm (?:an?|new|not an?)|cleaner|simpler?|readab\w+",
        r"over-?(?:kill|complicat\w+|engineer\w+)",
    ),
    "describes a habit": phrases(
        r"(?:we|they|users|people) (?:only |already |all )?(?:use|have|keep|run|call|support|are)",
        r"we're on|(?:goes|go|lives?|belongs?) (?:in|through|under)",
        r"(?:is|are) (?:for|meant|only|just|how|shared|stored|generated)",
    ),
    "addresses the agent": phrases(r"you|your|you're"),
    "orders a change": re.compile(
        r"^(?:(?:ok|now|also|and|please|great|good|let's),? )*(?:add|fix|make|move|remove|rename"
        r"|update|change|run|commit|create|show|try|delete|put|write|implement|check|look|give)\b"
    ),
    "tells what happened": phrases(r"i(?:'ve)? (?:just )?(?:\w+ed|ran)|was|were|didn't|worked"),
    "sequences": phrases(r"next|then|first|second|last|also|let's"),
}
_OBJECTS = re.compile(r"(?:no+|nope|wait|hm+|actually|but|stop|hold on|why (?:did|do|are))\b")
_CONCEDES = phrases(
    r"you(?:'re| are) (?:\w+ )?(?:right|correct)|(?:good|fair|great) (?:point|call|catch)",
    r"got it|understood|noted|agreed|makes sense|my (?:mistake|bad)|sorry|apologi\w+|i should have",
)

# The one with no name counts for every remark.
WEIGHTS = {
    "": -2.2,
    "addresses the agent": 0.92,
    "answers": 0.88,
    "asks to keep": 1.02,
    "contrasts": 0.03,
    "denies": 0.55,
    "describes a habit": 1.72,
    "explains": 0.48,
    "forbids": 1.02,
    "generalises": 1.11,
    "interrupts": 0.98,
    "is conceded": 1.2,
    "is long": 0.65,
    "is short": -1.72,
    "names a practice": 0.69,
    "objects": 0.45,
    "orders a change": -0.31,
    "points": 0.22,
    "prescribes": 0.65,
    "reports a symptom": -0.46,
    "sequences": -0.82,
    "sets the task": -1.58,
    "speaks for the team": 0.75,
    "speaks of conduct": 0.53,
    "speaks of kinds": 0.88,
    "states a taste": 1.92,
    "tells what happened": -0.84,
}
# High, because most real prompts with a lower score are not worth keeping.
THRESHOLD = 0.98
# The signs that the person is putting the agent right.
CORRECTING = frozenset({"interrupts", "objects", "is conceded"})


def signs_in(sentences: Sequence[str]) -> set[str]:
    words = wording(" ".join(sentences))
    count = len(words.split())
    found = {name: bool(sign.search(words)) for name, sign in _IN_SENTENCE.items()}
    signals = signals_in(words)
    found |= {
        "speaks of kinds": Signal.GENERIC in signals,
        "speaks of conduct": Signal.CONDUCT in signals,
        "is short": count < _FEWEST_WORDS,
        "is long": count > _MANY_WORDS,
    }
    return {name for name, is_there in found.items() if is_there}


def signs_around(exchange: Exchange) -> set[str]:
    before, prompt, after = exchange
    asked = next((turn.text for turn in reversed(before) if turn.role == "agent"), "")
    reply = next((turn.text for turn in after if turn.role == "agent"), "")
    found = {
        "sets the task": not any(turn.role != "machine" for turn in before),
        "interrupts": any(
            turn.text.startswith("[Request interrupted") or turn.error.startswith("The user")
            for turn in before[-2:]
        ),
        "objects": bool(_OBJECTS.match(prompt.text[:_OPENING_OF_REPLY].lower())),
        "answers": asked.rstrip("* ").endswith("?"),
        "is conceded": bool(_CONCEDES.search(wording(reply[:_OPENING_OF_REPLY]))),
    }
    return {name for name, is_there in found.items() if is_there}


def score(signs: Iterable[str]) -> float:
    """From 0 to 1."""
    return 1 / (1 + math.exp(-math.fsum(WEIGHTS[sign] for sign in ("", *signs))))
