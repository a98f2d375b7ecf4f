"""The archive with 2,000 sessions, and with one very large one."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from memtend import Sessions
from tests.benchmarks.harness import Figure, Writer, report, scratch
from tests.sessions.transcripts import START, agent, claude_transcript, person, tool

SESSIONS = 2_000
LARGE = 500_000_000
# In a process of its own, so that the peak is the import's alone.
_IMPORT = """
import json, sys, time, psutil, threading
peak = 0
def watch():
    global peak
    while True:
        peak = max(peak, psutil.Process().memory_info().rss)
        time.sleep(0.05)
threading.Thread(target=watch, daemon=True).start()
from memtend import Sessions
with Sessions.open(sys.argv[1]) as sessions:
    sessions.import_files(sys.argv[2:])
print(json.dumps([time.process_time(), peak]))
"""


def measure():
    writer = Writer(0)
    outputs = ["\n".join(writer.paragraph() for _ in range(18)) for _ in range(300)]

    def transcript(session, start):
        """As in real ones, most of the bytes are what tools printed."""
        turns = []
        for _ in range(4):
            turns += [person(writer.sentence()), agent(writer.paragraph())]
            for output in writer.random.sample(outputs, 5):
                turns.append(tool("Edit", file=f"/src/{writer.words(1)[0]}.py", output=output))
            turns.append(agent(writer.paragraph()))
        return claude_transcript(session, f"/work/project-{start % 20}", turns, START + start)

    many, one = Path("many"), Path("one.jsonl")
    many.mkdir()
    for number in range(SESSIONS):
        (many / f"s{number}.jsonl").write_bytes(transcript(f"s{number}", number * 3601))
    size = sum(path.stat().st_size for path in many.iterdir())
    yield from _importing(f"{SESSIONS:,} sessions", "home", many, size)
    yield Figure("Repeat import, whole process", _import("home", many)[0], "s", 1)
    with Sessions.open("home") as sessions:
        yield Figure("Archive size, of the originals'", 100 * sessions.size() / size, "%")
        times = [_wall_ms(sessions.search, writer.sentence(2, 10)) for _ in range(60)]
    yield Figure("Session search, median", statistics.median(times), "ms", 100)
    yield Figure("Session search, 95th percentile", sorted(times)[-3], "ms", 100)

    with one.open("wb") as file:
        while file.tell() < LARGE:
            part = transcript("large", 0)
            file.write(part.replace(b'"large-', f'"{file.tell()}-'.encode()))
    yield from _importing("one session", "other", one, one.stat().st_size)


def _importing(what, home, path, size):
    wall, cpu, peak = _import(home, path)
    name = f"Import of {what}, {size / 1e6:.0f} MB"
    yield Figure(name, size / 1e6 / wall, "MB/s", 20)
    yield Figure(f"{name}, by processor time", size / 1e6 / cpu, "MB/s", 20)
    yield Figure(f"{name}, peak memory", peak / 1e6, "MB", 200)


def _import(home, path):
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", _IMPORT, home, path])
    return time.perf_counter() - start, *json.loads(output)


def _wall_ms(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    with scratch():
        report(measure())
