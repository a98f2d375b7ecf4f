"""Several writers at once: memtend's own, which take turns, and the agent, which does not."""

import os
import sys
from functools import partial

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.base.files import exchange
from memtend.folder import atomic
from tests.platforms import needs_fork
from tests.safety.faults import Child
from tests.safety.scenes import LONG
from tests.support import SAMPLE_INDEX, contents, save_like_the_agent, write_sample

WRITERS = "abcdefgh"
ROUNDS = 25 if LONG else 2
LINE = "- The agent's line\n"

can_swap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two files")


def all_at_once(work):
    gate, opener = os.pipe()

    def wait_and_work(name):
        os.read(gate, 1)
        work(name)
        return name

    children = [Child(partial(wait_and_work, name)) for name in WRITERS]
    os.write(opener, WRITERS.encode())
    assert [child.result() for child in children] == list(WRITERS)
    os.close(gate)
    os.close(opener)


@needs_fork
def test_eight_writers_lose_nothing_from_the_very_first_open(folder):
    def work(name):
        for number in range(ROUNDS):
            with Store.open(folder) as store:
                for fate in ("kept", "archived"):
                    store.add(type="project", name=f"{fate}-{name}{number}", description="d")
                store.archive(f"archived-{name}{number}")
                store.perform("edit", partial(append, f"{name}{number}\n"))

    def append(line, draft):
        draft.write("user_role.md", draft.text("user_role.md") + line)

    before = contents(folder)
    all_at_once(work)
    marks = sorted(f"{name}{number}" for name in WRITERS for number in range(ROUNDS))
    with Store.open(folder) as store:
        listed = {entry.name for entry in store.entries() if entry.indexed}
        assert listed >= {f"kept-{mark}" for mark in marks}
        assert len(listed) == 4 + len(marks)
        assert len(store.entries(archived=True)) == len(marks)
        assert sorted(store.read("role").splitlines()[-len(marks) :]) == marks
        assert {change.actor for change in store.history.recent(9999)} == {"you"}
        for _ in range(4 * len(marks)):
            store.undo()
    assert contents(folder) == before


def once_before(monkeypatch, name, action):
    """Let the agent in just before the next call of this function of `writing`."""
    real = getattr(atomic, name)

    def late(*arguments):
        monkeypatch.setattr(atomic, name, real)
        action()
        return real(*arguments)

    monkeypatch.setattr(atomic, name, late)


@pytest.mark.parametrize("moment", ["stage", pytest.param("exchange", marks=can_swap)])
def test_an_operation_starts_again_when_the_agent_saves_first(store, folder, monkeypatch, moment):
    save = partial(save_like_the_agent, folder / "MEMORY.md", SAMPLE_INDEX + LINE)
    once_before(monkeypatch, moment, save)
    store.archive("real-db")
    assert LINE in store.read("MEMORY.md")
    assert "real_db" not in store.read("MEMORY.md")
    assert [change.action for change in store.log("MEMORY.md")] == ["archive", "edit", "found"]
    assert not list(folder.rglob("*.tmp"))


@can_swap
def test_the_latest_of_several_saves_in_the_window_stays(store, folder, monkeypatch):
    saves = [SAMPLE_INDEX + LINE * count for count in (3, 2, 1)]

    def save_then_exchange(staged, file):
        if saves:
            save_like_the_agent(file, saves.pop())
        return exchange(staged, file)

    monkeypatch.setattr(atomic, "exchange", save_then_exchange)
    store.prune("real-db")
    assert store.read("MEMORY.md").count(LINE) == 3


def test_a_save_just_before_a_removal_goes_into_the_archive(store, folder, monkeypatch):
    file, real = folder / "user_role.md", atomic._require_unchanged
    text = file.read_text() + LINE

    def look_then_save(*arguments):
        real(*arguments)
        if arguments[0] == file and LINE not in file.read_text():
            save_like_the_agent(file, text)

    monkeypatch.setattr(atomic, "_require_unchanged", look_then_save)
    store.archive("role")
    assert (folder / ".archive/user_role.markdown").read_text() == text
    assert not file.exists()


def test_taking_back_leaves_a_file_that_the_agent_made_first(store, folder, monkeypatch):
    def create(draft):
        if draft.is_taken("new.md"):
            raise MemtendError("taken")
        draft.write("new.md", "Same text\n")

    once_before(monkeypatch, "stage", lambda: save_like_the_agent(folder / "new.md", "Same text\n"))
    with pytest.raises(MemtendError, match="taken"):
        store.perform("add", create)
    assert (folder / "new.md").read_text() == "Same text\n"


def test_a_file_system_that_cannot_swap_gets_the_same_result(store, folder, monkeypatch, tmp_path):
    store.rename("real-db", "moved")
    monkeypatch.setattr("memtend.base.files._renameat2", lambda: None)
    with Store.open(write_sample(tmp_path / "plain")) as plain:
        plain.rename("real-db", "moved")
    assert contents(plain.root) == contents(folder)
