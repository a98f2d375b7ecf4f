import pytest

from memtend.history.records import Operation
from memtend_tui.input import PAUSE, ProseGuard
from tests.support import contents
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

PRUNE = Operation(1, "prune", "prune a.md", ("a.md",))


@pytest.mark.parametrize(
    "prompt",
    [
        "please add a test for the parser\n",
        "add a retry to the upload\n",
        "and then push it\n",
        "a new approach: put that apart\n",
        "people keep hitting a timeout\n",
        "can you prune the tree at startup\n",
        "try a patch\n",
        "put a guard at the top\n",
        "Apply that patch\n",
        "appétit\n",
    ],
)
async def test_a_prompt_typed_into_the_list_changes_nothing(store, folder, prompt):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type(prompt)
        await ui.sees("like typing")
    assert contents(folder) == before


async def test_a_prompt_does_not_undo_earlier_work(store, folder):
    store.archive("role")
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("update the readme")
    assert contents(folder) == before


async def test_escape_gives_the_keys_back(store, folder):
    async with drive(store) as ui:
        await ui.press(*"should", "escape", "p")
    assert not (folder / "feedback_real_db.md").exists()


async def test_a_paste_never_acts_as_keys(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.paste("papa")
        await ui.sees("Paste ignored")
        await ui.press("/")
        await ui.paste("latency")
        await ui.sees("/ latency")
    assert contents(folder) == before


async def test_a_quick_sweep_is_not_prose(store):
    async with drive(store) as ui:
        await ui.type("pajtu/check\na")
    assert {entry.name: entry.type for entry in store.entries()} == {
        "latency-board": "user",
        "role": "user",
    }


def test_a_slip_takes_back_only_the_last_moments():
    guard = ProseGuard()
    for tick in range(20):
        guard.judge("p", "command", 100 + tick / 2)
        guard.wrote(PRUNE._replace(id=tick))
    verdict = guard.judge("l", "nothing", 110)
    assert [operation.id for operation in verdict.take_back] == [19, 18, 17]


def test_a_pause_makes_what_came_before_deliberate_and_ends_the_muting():
    guard = ProseGuard()
    guard.judge("p", "command", 100)
    guard.wrote(PRUNE)
    assert guard.judge("l", "nothing", 100 + 2 * PAUSE) == (True, ())
    assert not guard.judge("p", "command", 100 + 4 * PAUSE).ignore
