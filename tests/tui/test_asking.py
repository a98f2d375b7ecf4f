"""Verification, requests, and the proposals that come of them."""

import os

import pytest

from memtend.inbox.inbox import Inbox
from tests.support import contents
from tests.sweep.verify import conftest
from tests.sweep.verify.conftest import CLASH, HOLDS, STALE, answer, command, configure, sent
from tests.tui.driver import drive
from tests.tui.test_sweep import sweeping

pytestmark = pytest.mark.anyio

shop = conftest.shop


@pytest.fixture
def log(tmp_path):
    return tmp_path / "asked.log"


def held_until(gate):
    """The agent writes its process id, and answers once the gate exists."""
    return (
        f"import time\nopen({str(gate)!r} + '.pid', 'w').write(str(os.getpid()))\n"
        f"while not os.path.exists({str(gate)!r}): time.sleep(0.02)"
    )


async def agent_started(ui, gate):
    file = gate.with_suffix(".pid")
    return int(await ui.until(lambda: file.exists() and file.read_text()))


def assert_ended(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


async def test_verifying_asks_first_then_adds_cards_and_confirms(shop, log):
    configure(verify={"command": command(log, STALE, HOLDS)})
    before = contents(shop.root)
    async with drive(shop, (80, 24)) as ui:
        await ui.press("s")
        await ui.sees("All tidy")
        await ui.press("v")
        await ui.sees("tokens, with secrets")
        await ui.press("n")
        assert not sent(log)
        await ui.press("v")
        await ui.sees("tokens, with secrets")
        await ui.press("y")
        await ui.sees("1 proposal, 1 confirmed")
        await ui.sees("+ Ship with `bin/ship`")
        await ui.sees("Run bin/ship")
        assert contents(shop.root) == before
        await ui.press("enter")
        await ui.sees("1 claim corrected")
        await ui.sees("1 entry confirmed")
        await ui.press("enter")
        await ui.jump_to("mail")
        await ui.sees("confirmed just now")
    assert "bin/ship" in shop.read("ship.md")


async def test_a_run_can_be_stopped_and_resumed_without_another_question(shop, log, tmp_path):
    gate = tmp_path / "gate"
    configure(verify={"command": command(log, STALE, then=held_until(gate))})
    async with sweeping(shop) as ui:
        await ui.press("v")
        await ui.sees("with secrets")
        await ui.press("y")
        await ui.sees("0 of 2 entries")
        pid = await agent_started(ui, gate)
        await ui.press("v")
        await ui.sees("It was cancelled")
        assert_ended(pid)
        gate.touch()
        await ui.press("v")
        await ui.sees("A script does it now.")


async def test_cards_can_be_decided_meanwhile_and_none_is_swapped(shop, log, tmp_path):
    gate = tmp_path / "gate"
    answer(shop, CLASH)
    mail = {**STALE, "path": "mail.md", "edits": [{"path": "mail.md", "archive": True}]}
    configure(verify={"command": command(log, mail, then=held_until(gate))})
    async with sweeping(shop) as ui:
        await ui.press("v")
        await ui.sees("with secrets")
        await ui.press("y")
        await agent_started(ui, gate)
        await ui.press("x")
        await ui.sees("1 rejected")
        await ui.press("u")
        gate.touch()
        await ui.sees("1 of 2")
        await ui.sees("They disagree")
        await ui.press("right")
        await ui.sees("Archive mail.md")


@pytest.mark.parametrize("quits", [False, True])
async def test_the_agent_does_not_outlive_the_sweep(shop, log, tmp_path, quits):
    gate = tmp_path / "gate"
    configure(verify={"command": command(log, then=held_until(gate))})
    async with drive(shop) as ui:
        await ui.press("s")
        await ui.sees("All tidy")
        await ui.press("v")
        await ui.sees("with secrets")
        await ui.press("y")
        pid = await agent_started(ui, gate)
        if not quits:
            await ui.press("escape")
            await ui.sees("Stop the agent")
            await ui.press("y")
            await ui.sees("Handoff")
    assert_ended(pid)


async def test_a_failing_agent_is_named_and_changes_nothing(shop, log):
    configure(verify={"command": command(log, then="sys.exit('Out of [/credit]')")})
    before = contents(shop.root)
    async with sweeping(shop) as ui:
        await ui.press("v")
        await ui.sees("with secrets")
        await ui.press("y")
        await ui.sees("Out of [/credit]")
    assert (contents(shop.root), Inbox(shop).edits()) == (before, [])


async def test_without_an_agent_it_says_how_to_get_one(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    async with sweeping(shop) as ui:
        await ui.press("v")
        await ui.sees("No agent was found")


@pytest.mark.parametrize("key", ["s", "N"])
async def test_accepting_editing_and_rejecting_are_one_step_each(shop, key):
    answer(shop, STALE)
    before, inbox = contents(shop.root), Inbox(shop)
    async with drive(shop) as ui:
        await ui.sees("1 in inbox")
        await ui.press(key)
        for keys, text in [
            (["enter"], "\nShip with `bin/ship`"),
            (["e", "X", "ctrl+s"], "\nXShip with `bin/ship`"),
            (["x"], "\nShip with `make ship`"),
        ]:
            await ui.sees("+ Ship with `bin/ship`")
            await ui.press(*keys)
            await ui.until(lambda: not inbox.edits())
            assert text in shop.read("ship.md")
            await ui.press("u")
            assert (contents(shop.root), len(inbox.edits())) == (before, 1)


@pytest.mark.parametrize("key", ["s", "N"])
async def test_with_no_edit_the_person_says_which_side_is_right(shop, key):
    answer(shop, CLASH)
    before = contents(shop.root)
    async with drive(shop) as ui:
        await ui.press(key)
        await ui.sees("If 2 is right")
        await ui.press("enter")
        assert contents(shop.root) == before
        await ui.press("2")
        assert "Friday" not in shop.read("ship.md")
        await ui.press("u")
        await ui.press("1")
    assert "Friday" in shop.read("ship.md")
    assert "Friday" not in shop.read("mail.md")


async def test_no_key_accepts_a_proposal_that_is_not_on_show(shop):
    answer(
        shop, STALE, {**STALE, "path": "mail.md", "edits": [{"path": "mail.md", "archive": True}]}
    )
    async with sweeping(shop) as ui:
        await ui.press("*", "enter")
        await ui.sees("2 of 2")
    assert len(Inbox(shop).edits()) == 1


@pytest.mark.parametrize("on_a_card", [False, True])
async def test_a_request_comes_back_as_a_proposal(shop, log, on_a_card):
    configure(verify={"command": command(log, STALE)})
    shop.history.decisions.doubt("ship.md", True)
    async with drive(shop) as ui:
        await ui.jump_to("ship")
        if on_a_card:
            await ui.press("s")
            await ui.sees("You doubted this")
        await ui.type(">name the script\n")
        await ui.sees("+ Ship with `bin/ship`")
        assert "make ship" in shop.read("ship.md")
        await ui.press("enter")
    [(_, question)] = sent(log)
    assert "name the script" in question
    assert "bin/ship" in shop.read("ship.md")


async def test_a_request_that_cannot_be_met_says_why(shop, log):
    refusal = {"path": "ship.md", "verdict": "unknown", "why": "It is short already."}
    configure(verify={"command": command(log, refusal)})
    async with drive(shop) as ui:
        await ui.type(">shorten\n")
        await ui.sees("It is short already.")
