"""Operations against a kill, other memtend processes, and an agent that takes no lock."""

import itertools
import os
import subprocess
import sys

import pytest

from memtend import Store
from memtend.folder import writing
from tests.support import SAMPLE_INDEX, contents, save_like_the_agent, write_sample

# Ends the process, with no clean-up, just before its nth change to a file or a database.
KILLED = """
import os, sys
from memtend import Store
from memtend.base.database import Database

store = Store.open(sys.argv[1])
store.catch_up()
remaining = int(sys.argv[2])

def step():
    global remaining
    remaining -= 1
    if remaining < 0:
        os._exit(9)

def audit(event, arguments):
    is_write = event in ("os.rename", "os.remove", "os.rmdir", "os.chmod")
    if is_write and "pycache" not in str(arguments):
        step()

def run(self, sql, *parameters, real=Database.run):
    if sql == "COMMIT":
        step()
    return real(self, sql, *parameters)

Database.run = run
sys.addaudithook(audit)
exec(sys.argv[3])
"""

OPERATIONS = {
    "add": "store.add(type='user', name='new', description='d')",
    "archive": "store.archive('real-db')",
    "rename": "store.rename('real-db', 'feedback_moved')",
    "undo": "store.undo()",
}
LONG_OPERATIONS = {
    "prune": "store.prune('real-db', 'checkout-v2')",
    "restore": "store.restore('no-force-push')",
    "retype": "store.retype('real-db', 'project', follow=True)",
    "describe": "store.describe('real-db', 'New words')",
    "save": "store.save('message.md', 'Next: more')",
    "rewind": "store.rewind(0)",
    "forget": "store.forget('real-db')",
}
if os.environ.get("MEMTEND_LONG_TESTS"):
    OPERATIONS |= LONG_OPERATIONS


def prepared(folder):
    with Store.open(write_sample(folder)) as store:
        store.archive("no-force-push")
    return folder


def run_until_step(folder, step, operation):
    command = [sys.executable, "-c", KILLED, folder, str(step), OPERATIONS[operation]]
    status = subprocess.run(command, check=False).returncode
    assert status in (0, 9)
    return status == 0


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_at_any_step_leaves_it_done_or_not_done(tmp_path, operation):
    before = contents(prepared(tmp_path / "reference"))
    outcomes = []
    for step in itertools.count():
        folder = prepared(tmp_path / str(step))
        finished = run_until_step(folder, step, operation)
        assert (folder / "MEMORY.md").exists()
        with Store.open(folder) as store:
            assert not store.catch_up(), "memtend's own half-done work was taken for an outsider's"
        outcomes.append(contents(folder))
        if finished:
            break
    assert outcomes[0] == before != outcomes[-1]
    assert all(outcome in (before, outcomes[-1]) for outcome in outcomes)


def test_recovery_keeps_what_the_agent_wrote_after_the_kill(tmp_path):
    for step in itertools.count():
        folder = prepared(tmp_path / str(step))
        index = folder / "MEMORY.md"
        before = contents(folder)
        assert not run_until_step(folder, step, "archive")
        if "real_db" not in index.read_text():
            break
    save_like_the_agent(index, index.read_text() + "- A later line\n")
    Store.open(folder).catch_up()
    assert contents(folder) == before | {"MEMORY.md": before["MEMORY.md"] + b"- A later line\n"}


def test_an_operation_starts_again_when_the_agent_gets_there_first(store, folder, monkeypatch):
    real_stage = writing.stage

    def stage_while_the_agent_writes(*arguments):
        monkeypatch.setattr(writing, "stage", real_stage)
        save_like_the_agent(folder / "MEMORY.md", SAMPLE_INDEX + "- The agent's line\n")
        real_stage(*arguments)

    monkeypatch.setattr(writing, "stage", stage_while_the_agent_writes)
    store.archive("real-db")
    assert "The agent's line" in store.read("MEMORY.md")
    assert "real_db" not in store.read("MEMORY.md")
    assert [change.action for change in store.log("MEMORY.md")] == ["archive", "edit", "found"]


def test_eight_writers_at_once_lose_nothing(folder):
    script = """if True:
        import sys
        from memtend import Store
        store = Store.open(sys.argv[1])
        for number in range(4):
            store.add(type="project", name=f"{sys.argv[2]} {number}", description="d")
    """
    writers = [
        subprocess.Popen([sys.executable, "-c", script, folder, name]) for name in "abcdefgh"
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    with Store.open(folder) as store:
        assert sum(entry.indexed for entry in store.entries()) == 4 + 32
        assert {change.actor for change in store.history.recent(999)} == {"you"}
