"""How likely a casual remark is to be worth keeping, from many weak signs that none decides alone.

The score is a logistic regression. `tests/benchmarks/catching.py` fits its weights and threshold.
"""

import math
import re
from collections.abc import Iterable, Sequence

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
}
_OBJECTS = re.compile(r"(?:no+|nope|wait|hm+|actually|but|stop|hold on|why (?:did|do|are))\b")
_CONCEDES = phrases(
    r"you(?:'re| are) (?:\w+ )?(?:right|correct)|(?:good|fair|great) (?:point|call|catch)",
    r"got it|understood|noted|agreed|makes sense|my (?:mistake|bad)|sorry|apologi\w+|i should have",
)

# The one with no name counts for every remark.
WEIGHTS = {
    "": -2.4,
    "denies": 0.94,
    "prescribes": 1.18,
    "generalises": 0.05,
    "contrasts": 0.51,
    "explains": 0.48,
    "speaks for the team": 0.52,
    "names a practice": 0.44,
    "asks to keep": 0.61,
    "reports a symptom": 0.25,
    "points": -0.72,
    "is short": -1.32,
    "is long": -0.34,
    "sets the task": -0.19,
    "interrupts": 1.71,
    "objects": 0.57,
    "answers": 0.51,
    "is conceded": 0.37,
}
THRESHOLD = 0.5
# The signs that the person is putting the agent right.
CORRECTING = frozenset({"interrupts", "objects", "is conceded"})


def signs_in(sentences: Sequence[str]) -> set[str]:
    words = wording(" ".join(sentences))
    count = len(words.split())
    found = {name: bool(sign.search(words)) for name, sign in _IN_SENTENCE.items()}
    found |= {"is short": count < _FEWEST_WORDS, "is long": count > _MANY_WORDS}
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
