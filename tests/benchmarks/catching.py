"""How fast real transcripts are read, and how well the rules catch their model-labelled turns."""

import json
import re

from memtend.inbox.rules import catch_by_rules
from memtend.sessions.locations import find_transcripts
from memtend.sessions.readers.transcript import read_conversation
from tests.benchmarks.harness import Figure, cpu_ms, report, scratch
from tests.support import SHARED

TRANSCRIPTS = SHARED / "data/transcripts"
CUE_WORDS = re.compile(r"\b(?:always|never|instead|don't|remember|prefer)\b", re.IGNORECASE)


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

    labels = map(json.loads, (TRANSCRIPTS / "labels.jsonl").read_bytes().splitlines())
    wanted = {label["uuid"] for label in labels if label["kind"]}
    typed = [turn for each in conversations for turn in each.turns if turn.role == "person"]
    cued = {turn.uuid for turn in typed if CUE_WORDS.search(turn.text)}
    yield from scores("Cue words", cued, wanted)
    yield from scores("Rules", {catch.uuid for catch in catch_all(conversations)}, wanted, 60, 35)


if __name__ == "__main__":
    with scratch():
        report(measure())
