"""`memtend statusline` at 10,000 entries, as `setup` starts it, in turns with a bare Python.

The first call after a write goes through the whole folder. The others go by its note.
"""

import itertools
import json
import shlex

from memtend.agent.setup.launcher import this_install
from memtend.store.store import Store
from tests.benchmarks.harness import Figure
from tests.benchmarks.processes import bare_seconds, in_turns, seconds
from tests.benchmarks.workplace import Workplace, index
from tests.support import save_like_the_agent


def measure():
    place = Workplace(10_000)
    index()
    command = shlex.split(this_install("claude").status_line())
    payload = json.dumps({"workspace": {"project_dir": str(place.project)}}).encode()
    numbers = itertools.count()

    def line():
        return seconds(command, payload, expected=b"index")

    def after_a_write():
        save_like_the_agent(place.folder / "new.md", f"Note {next(numbers)}.\n")
        with Store.open() as store:
            store.catch_up()
        return line()

    bare, usual = in_turns(41, bare_seconds, line)
    yield Figure("statusline / bare Python", usual / bare, "x", 1.5)
    bare, first = in_turns(7, bare_seconds, after_a_write)
    yield Figure("statusline, first after a write / bare Python", first / bare, "x")
