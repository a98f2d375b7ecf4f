"""How fast real transcripts are read, and how well the rules catch their model-labelled turns.

Each session is scored with weights and a threshold fitted on the others. `--fit` prints those
fitted on all, for `memtend/inbox/ranking.py`.
"""

import json
import re
import sys
from typing import NamedTuple
from unittest import mock

import numpy as np

from memtend.inbox import ranking
from memtend.inbox.prose import own_sentences
from memtend.inbox.rules import catch_by_rules, signs_of
from memtend.sessions.conversation import exchanges_of
from memtend.sessions.locations import find_transcripts
from tests.benchmarks.harness import Figure, cpu_ms, report, scratch
from tests.sessions.transcripts import read_conversation
from tests.support import SHARED

TRANSCRIPTS = SHARED / "data/transcripts"
CUE_WORDS = re.compile(r"\b(?:always|never|instead|don't|remember|prefer)\b", re.IGNORECASE)


# What each sign was thought to be worth before any turn was read. So few labels can only adjust it.
PRIOR = {
    "": -3.5,
    "denies": 0.7,
    "prescribes": 0.7,
    "generalises": 0.7,
    "contrasts": 0.5,
    "explains": 0.8,
    "speaks for the team": 0.5,
    "names a practice": 0.3,
    "asks to keep": 0.8,
    "reports a symptom": -0.7,
    "points": -0.3,
    "is short": -1.2,
    "is long": 0.4,
    "sets the task": -0.8,
    "interrupts": 0.9,
    "objects": 0.6,
    "answers": 0.4,
    "is conceded": 1.0,
}
PRIOR_DEVIATION = 0.7
PRECISION = 0.6


class Example(NamedTuple):
    session: str
    uuid: str
    signs: list[bool]
    is_wanted: bool


def examples_in(conversations, wanted):
    """One for each prompt that states something. A fork counts as its parent's session."""
    first_seen = {}
    for conversation in conversations:
        exchanges = exchanges_of(conversation.turns)
        for exchange in exchanges:
            session = first_seen.setdefault(exchanges[0].prompt.uuid, conversation.session)
            uuid, signs = (
                exchange.prompt.uuid,
                signs_of(exchange, own_sentences(exchange.prompt.text)),
            )
            if signs is not None:
                row = [not name or name in signs for name in PRIOR]
                yield Example(session, uuid, row, uuid in wanted)


def chances(examples, weights):
    return 1 / (1 + np.exp(-np.array([each.signs for each in examples], float) @ weights))


def fit_weights(examples):
    """The most probable weights, by Newton's method."""
    signs = np.array([each.signs for each in examples], float)
    labels = np.array([each.is_wanted for each in examples], float)
    weights = prior = np.array([*PRIOR.values()])
    pull = np.eye(len(prior)) / PRIOR_DEVIATION**2
    for _ in range(20):
        chance = chances(examples, weights)
        slope = signs.T @ (chance - labels) + pull @ (weights - prior)
        curve = (signs.T * chance * (1 - chance)) @ signs + pull
        weights = weights - np.linalg.solve(curve, slope)
    return weights


def left_out(examples):
    """For each session: its name, its examples and all the others."""
    for session in dict.fromkeys(each.session for each in examples):
        ours = [each for each in examples if each.session == session]
        yield session, ours, [each for each in examples if each.session != session]


def fit_threshold(examples):
    """The lowest that reaches `PRECISION` on sessions left out of the fit, or else one half."""
    ranked = sorted(
        (
            (chance, each.is_wanted)
            for _, ours, others in left_out(examples)
            for chance, each in zip(chances(ours, fit_weights(others)), ours, strict=True)
        ),
        reverse=True,
    )
    right = np.cumsum([is_wanted for _, is_wanted in ranked])
    good = (
        chance
        for count, (chance, is_wanted) in enumerate(ranked, 1)
        if is_wanted and right[count - 1] >= PRECISION * count
    )
    return min(good, default=0.5)


def caught_left_out(conversations, examples):
    """The turns that the score alone picks, and those that it and the cues do together."""
    alone, together = set(), set()
    for _, ours, others in left_out(examples):
        weights, threshold = fit_weights(others), fit_threshold(others)
        pairs = zip(ours, chances(ours, weights), strict=True)
        alone |= {each.uuid for each, chance in pairs if chance >= threshold}
        fitted = {"WEIGHTS": dict(zip(PRIOR, weights, strict=True)), "THRESHOLD": threshold}
        with mock.patch.multiple(ranking, **fitted):
            caught = {catch.uuid for catch in catch_all(conversations)}
        together |= caught & {each.uuid for each in ours}
    return alone, together


def labelled():
    labels = map(json.loads, (TRANSCRIPTS / "labels.jsonl").read_bytes().splitlines())
    return {label["uuid"] for label in labels if label["kind"]}


def print_fit():
    conversations = read_all(find_transcripts([TRANSCRIPTS / "claude"]))
    examples = list(examples_in(conversations, labelled()))
    weights = zip(PRIOR, fit_weights(examples).round(2).tolist(), strict=True)
    print(f"WEIGHTS = {json.dumps(dict(weights), indent=4)}")
    print(f"THRESHOLD = {fit_threshold(examples):.2f}")


def read_all(paths):
    conversations = []
    for path in paths:
        with path.open("rb") as lines:
            conversations.append(read_conversation(lines, str(path)))
    return conversations


def catch_all(conversations):
    return [catch for conversation in conversations for catch in catch_by_rules(conversation)]


def scores(name, caught, wanted, precision=None, recall=None):
    right = len(caught & wanted)
    share = 100 * right / max(len(caught), 1)
    yield Figure(f"{name}: precision ({right} of {len(caught)})", share, "%", precision)
    share = 100 * right / len(wanted)
    yield Figure(f"{name}: recall ({right} of {len(wanted)})", share, "%", recall)


def measure():
    if not TRANSCRIPTS.is_dir():
        yield Figure("Catching", "not measured: MEMTEND_SHARED has no transcripts")
        return
    paths = list(find_transcripts([TRANSCRIPTS / "claude"]))
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    conversations = read_all(paths)
    for name, action, subject, target in [
        ("Reading", read_all, paths, 100),
        ("Catching", catch_all, conversations, None),
    ]:
        seconds = min(cpu_ms(action, subject) for _ in range(5)) / 1000
        yield Figure(f"{name}, processor time", megabytes / seconds, "MB/s", target)

    wanted = labelled()
    typed = [turn for each in conversations for turn in each.turns if turn.role == "person"]
    cued = {turn.uuid for turn in typed if CUE_WORDS.search(turn.text)}
    yield from scores("Cue words", cued, wanted)
    examples = list(examples_in(conversations, wanted))
    alone, together = caught_left_out(conversations, examples)
    yield Figure("Sessions left out in turn", len({each.session for each in examples}))
    yield from scores("The score alone", alone, wanted, 60, 35)
    yield from scores("With the cues, which were written on these turns", together, wanted)


if __name__ == "__main__":
    with scratch():
        print_fit() if "--fit" in sys.argv else report(measure())
