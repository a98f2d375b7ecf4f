"""What following instruction files costs in a large repository, beside a project with neither.

Run as a module, it takes the number of files: `python -m tests.benchmarks.instructions 5000`.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir, closing
from functools import partial

from memtend import Store
from tests.benchmarks.first_frame import ROW, Terminal
from tests.benchmarks.harness import Figure, Writer, generate_folder, report, scratch
from tests.benchmarks.processes import in_turns, seconds
from tests.benchmarks.workplace import HOOK, MEMTEND
from tests.machine.support import client_folder, project_at
from tests.support import save_like_the_agent, write_files

FILES = 100_000
ENTRIES = 100
# The most that any of the real projects has.
RULES, NESTED = 16, 74
FRAMES, PROMPTS, SAVES = 15, 41, 9
IDLE_SECONDS = 20
NOISE = 1.05
_IN_A_FOLDER = 50


def measure(files=FILES):
    bare, large = _project("bare", 0), _project("large", files)
    _add_instructions(large)
    for project in (bare, large):
        _first_frame(project, until=b"tokens")
    with Store.open(project=large) as store:
        followed = len(store.history.instruction_files.present())
    assert followed == 1 + RULES + NESTED, followed

    where = f"{files:,} files of which {followed} are instructions"
    for name, rounds, timer in (
        ("First frame", FRAMES, _first_frame),
        ("Prompt hook", PROMPTS, _prompt),
    ):
        without, within = in_turns(rounds, partial(timer, bare), partial(timer, large))
        yield Figure(f"{name}, {where}", within * 1000, "ms")
        yield Figure(
            f"That over a bare project's {without * 1000:.0f} ms", within / without, "×", NOISE
        )
    with chdir(large), closing(Terminal(MEMTEND)) as terminal:
        terminal.seconds_until_shown(b"tokens")
        _wait(terminal, 5)
        before = sum(terminal.process.cpu_times()[:2])
        _wait(terminal, IDLE_SECONDS)
        used = sum(terminal.process.cpu_times()[:2]) - before
        yield Figure(f"Idle processor, {where}", used / IDLE_SECONDS * 100, "%", 1)
        delays = sorted(_save(terminal, large, number) for number in range(SAVES))
        yield Figure("A write of CLAUDE.md in Live, median", delays[SAVES // 2] * 1000, "ms")


def _project(name, files):
    project = project_at(name)
    folders = (f"src/{n // _IN_A_FOLDER**2}/{n // _IN_A_FOLDER}" for n in range(files))
    write_files(project, {f"{folder}/{n}.py": "" for n, folder in enumerate(folders)})
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=project, check=True)
    generate_folder(client_folder(project) / "memory", ENTRIES)
    return project


def _add_instructions(project):
    writer = Writer(0)
    rules = (f".claude/rules/rule{n}.md" for n in range(RULES))
    nested = (f"packages/part{n}/CLAUDE.md" for n in range(NESTED))
    write_files(project, {path: writer.body([]) for path in ("CLAUDE.md", *rules, *nested)})


def _first_frame(project, until=ROW):
    with chdir(project), closing(Terminal(MEMTEND)) as terminal:
        return terminal.seconds_until_shown(until)


def _prompt(project):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(4).hex()}
    payload = event | {"cwd": str(project), "prompt": "How is the database migration going?"}
    return seconds(HOOK, json.dumps(payload).encode(), expected=b"")


def _wait(terminal, duration):
    """Reading all the while, or the program would block on a full terminal."""
    end = time.monotonic() + duration
    return terminal.seconds_until(lambda: time.monotonic() > end)


def _save(terminal, project, number):
    began = _wait(terminal, 2 + number / SAVES)
    file = project / "CLAUDE.md"
    save_like_the_agent(file, f"saved{number}\n{file.read_text()}")
    return terminal.seconds_until_shown(b"saved%d" % number) - began


if __name__ == "__main__":
    with scratch():
        report(measure(*map(int, sys.argv[1:])))
