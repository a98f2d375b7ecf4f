import pytest

from memtend.sessions.archive import Sessions
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

PATH = "feedback_real_db.md"


async def test_a_guard_is_replayed_then_armed_and_can_always_be_switched_off(store, tmp_path):
    turns = [
        person("Tidy up"),
        tool("Bash", command="ls; git stash [b]x"),
        tool("Bash", command="ls"),
    ]
    write_transcript(tmp_path / "past", "monday", store.project, turns)
    with Sessions.open() as archive:
        archive.import_files([tmp_path / "past"])
    write_files(store.root, {PATH: "---\ntype: feedback\ncommands: git stash*\n---\nNo stash.\n"})
    async with drive(store) as ui:
        await ui.sees("No stash.")
        await ui.press(".", "Q")
        await ui.sees("stopped 1 of 2 calls")
        await ui.sees("1× git stash [b]x")
        assert not store.history.guards.all()
        await ui.press("d")
        await ui.sees("guard: deny")
        write_files(store.root, {PATH: "---\ntype: feedback\n---\nStash freely.\n"})
        await ui.sees("Stash freely.")
        await ui.press(".", "Q")
        await ui.sees("has no triggers")
        await ui.press("o")
        await ui.sees("The guard is off.")
    assert not store.history.guards.all()
