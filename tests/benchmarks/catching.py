"""How fast real transcripts are read, and how well the rules catch their model-labelled turns.

The score's weights are fitted on `remarks.txt`. Each real session is scored with a threshold chosen
on the others. `--fit` prints the weights and the threshold for `memtend/inbox/ranking.py`.
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from memtend.inbox import ranking
from memtend.inbox.prose import own_sentences
from memtend.inbox.rules import catch_by_rules, signs_of
from memtend.sessions.conversation import Exchange, Turn, exchanges_of
from memtend.sessions.locations import find_transcripts
from tests.benchmarks.harness import Figure, cpu_ms, report, scratch
from tests.sessions.transcripts import read_conversation
from tests.support import SHARED

TRANSCRIPTS = SHARED / "data/transcripts"
REMARKS = Path(__file__).with_name("remarks.txt")
CUE_WORDS = re.compile(r"\b(?:always|never|instead|don't|remember|prefer)\b", re.IGNORECASE)


# What a sign is thought to be worth before the fit. Any other starts at nothing.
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
    score: float
    is_wanted: bool
    session: str
    uuid: str


def signs_at(exchange):
    return signs_of(exchange, own_sentences(exchange.prompt.text))


def written_remarks():
    """Each as an exchange, with whether it is worth keeping."""
    for line in REMARKS.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        marks, prompt = line.split(" ", 1)
        before = [] if "f" in marks else [Turn("agent", "Which one?" if "q" in marks else "Done.")]
        if "i" in marks:
            before.append(Turn("machine", "[Request interrupted by user]"))
        reply = Turn("agent", "You're right." if "c" in marks else "On it.")
        yield Exchange(before, Turn("person", prompt), [reply]), "+" in marks


def fit_weights():
    """The most probable weights, by Newton's method."""
    remarks = [(signs_at(exchange), is_wanted) for exchange, is_wanted in written_remarks()]
    stated = [({"", *signs}, is_wanted) for signs, is_wanted in remarks if signs is not None]
    names = sorted(set(PRIOR).union(*(signs for signs, _ in stated)))
    rows = np.array([[name in signs for name in names] for signs, _ in stated], float)
    labels = np.array([is_wanted for _, is_wanted in stated], float)
    weights = prior = np.array([PRIOR.get(name, 0) for name in names])
    pull = np.eye(len(prior)) / PRIOR_DEVIATION**2
    for _ in range(20):
        chance = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (chance - labels) + pull @ (weights - prior)
        curve = (rows.T * chance * (1 - chance)) @ rows + pull
        weights = weights - np.linalg.solve(curve, slope)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def examples_in(conversations, wanted):
    """One for each prompt that states something. A fork counts as its parent's session."""
    first_seen, examples = {}, {}
    for conversation in conversations:
        exchanges = exchanges_of(conversation.turns)
        for exchange in exchanges:
            session = first_seen.setdefault(exchanges[0].prompt.uuid, conversation.session)
            uuid = exchange.prompt.uuid
            if (signs := signs_at(exchange)) is not None:
                example = Example(ranking.score(signs), uuid in wanted, session, uuid)
                examples.setdefault(uuid, example)
    return list(examples.values())


def fit_threshold(examples):
    """The lowest that reaches `PRECISION`, or else one that nothing reaches."""

    def precision(threshold):
        return np.mean([each.is_wanted for each in examples if each.score >= threshold])

    possible = (each.score for each in examples if each.is_wanted)
    return min((score for score in possible if precision(score) >= PRECISION), default=1)


def picked_left_out(examples):
    thresholds = {
        session: fit_threshold([each for each in examples if each.session != session])
        for session in {each.session for each in examples}
    }
    return {each.uuid for each in examples if each.score >= thresholds[each.session]}


def labelled():
    labels = map(json.loads, (TRANSCRIPTS / "labels.jsonl").read_bytes().splitlines())
    return {label["uuid"] for label in labels if label["kind"]}


def print_fit():
    conversations = read_all(find_transcripts([TRANSCRIPTS / "claude"]))
    weights = fit_weights()
    print(f"WEIGHTS = {json.dumps(weights, indent=4)}")
    with mock.patch.object(ranking, "WEIGHTS", weights):
        print(f"THRESHOLD = {fit_threshold(examples_in(conversations, labelled())):.2f}")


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
    examples = examples_in(conversations, wanted)
    yield Figure("Sessions left out in turn", len({each.session for each in examples}))
    yield from scores("The score alone", picked_left_out(examples), wanted, 60, 35)
    caught = {catch.uuid for catch in catch_all(conversations)}
    yield from scores("The whole catcher, whose cues were written on these turns", caught, wanted)


if __name__ == "__main__":
    with scratch():
        print_fit() if "--fit" in sys.argv else report(measure())
