"""A disk that fills up, and folders that may not be written to."""

import itertools
import re
from pathlib import Path

import pytest

from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from tests.platforms import needs_fork
from tests.safety.faults import bound_by_permissions, on_filling_disk
from tests.safety.scenes import LONG, SCENES, invoke

pytestmark = needs_fork

_SAYS_IT_WAS_DONE = "was added, but|will finish|Fixed |Cannot push"
# A size limit stands in for the full disk. Python is told of it, and git is killed by signal 25.
_NAMES_THE_CAUSE = "free space|File too large|signal 25|status -25"


def complaint_of(machine):
    """What the user is told if the command fails. Any other exception fails the test."""
    if isinstance(machine.command, str):
        result = invoke(machine.command)
        return result.stderr if result.exit_code else ""
    try:
        machine.act()
    except MemtendError as error:
        return str(error)
    return ""


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)


def make_writable(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)


@pytest.mark.parametrize("scene", SCENES if LONG else ["add", "archive", "forget", "move"])
def test_a_disk_that_fills_at_any_step_is_named_and_nothing_is_lost(machine_for, scene):
    machine = machine_for(SCENES[scene])
    before, after = machine.both_ends()
    for step in itertools.count():
        machine.put_back()
        complaint, filled = on_filling_disk(lambda: complaint_of(machine), step)
        assert (machine.folder / "MEMORY.md").read_bytes()
        found = machine.state()
        if not complaint:
            assert found == after, step
        elif found != before:
            assert found == after, step
            assert re.search(_SAYS_IT_WAS_DONE, complaint), step
        assert not complaint or re.search(_NAMES_THE_CAUSE, complaint), step
        assert complaint or step
        if not filled:
            break
    assert not complaint


@pytest.mark.parametrize("scene", SCENES if LONG else ["add", "prune", "undo", "forget", "move"])
def test_a_read_only_folder_is_named_and_can_still_be_read(machine_for, scene):
    machine = machine_for(SCENES[scene])
    before, after = machine.both_ends()
    machine.put_back()
    make_read_only(machine.folder)
    complaint, listing = bound_by_permissions(
        lambda: (complaint_of(machine), invoke("list").exit_code)
    )
    make_writable(machine.folder)
    assert listing == 0
    if after[0]["files"] != before[0]["files"]:
        assert f"{machine.folder}: Permission denied" in complaint
        assert machine.state() == before
        machine.act()
    assert machine.state() == after


@pytest.mark.parametrize("locked", [data_home, lambda: Path("other")], ids=["home", "destination"])
def test_nothing_leaves_a_store_that_cannot_be_put_elsewhere(machine_for, locked):
    machine = machine_for(SCENES["move"])
    before = machine.state()
    make_read_only(locked())
    complaint = bound_by_permissions(lambda: complaint_of(machine))
    make_writable(locked())
    assert str(locked()) in complaint
    assert "permissions" in complaint
    assert machine.state() == before


def test_an_agent_is_told_that_its_sandbox_may_be_the_cause(machine_for, monkeypatch):
    machine = machine_for(SCENES["add"])
    make_read_only(data_home())
    to_person = bound_by_permissions(lambda: complaint_of(machine))
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    to_agent = bound_by_permissions(lambda: complaint_of(machine))
    make_writable(data_home())
    assert "sandbox" not in to_person
    assert to_agent.startswith(to_person)
    assert "Use memtend's MCP tools" in to_agent
