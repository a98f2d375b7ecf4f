"""The prompt hook and `memtend search`, against Python starting with json and sqlite3."""

from tests.benchmarks.harness import Figure, report, scratch
from tests.benchmarks.processes import bare_seconds, cost, in_turns
from tests.benchmarks.workplace import HOOK, Workplace, index, search_seconds

ROUNDS = 21
# For each size, the most that the hook and the search may take, in bare start-ups.
TARGETS = {1_000: (2.2, 3.5), 10_000: (3, 5)}


def measure():
    for count, (hook_target, search_target) in TARGETS.items():
        with scratch():
            place = Workplace(count)
            index()
            bare, hook = in_turns(ROUNDS, bare_seconds, place.hook_seconds)
            other_bare, search = in_turns(ROUNDS, bare_seconds, search_seconds)
            peak = cost(HOOK, place.prompt()).megabytes
        size = f"{count:,} entries"
        yield Figure(f"Bare start-up, beside {size}", bare * 1000, "ms")
        yield Figure(f"Prompt hook over bare start-up, {size}", hook / bare, "×", hook_target)
        yield Figure(f"Prompt hook, peak memory, {size}", peak, "MB", 40)
        yield Figure(
            f"`memtend search` over bare start-up, {size}", search / other_bare, "×", search_target
        )


if __name__ == "__main__":
    report(measure())
