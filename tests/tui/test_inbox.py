from contextlib import asynccontextmanager

import pytest

from memtend import Sessions
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import Catch
from memtend_tui.input import takes_text
from tests.sessions.transcripts import START, agent, person, write_transcript
from tests.support import SAMPLE_INDEX, contents, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

SAID = [
    "Batch jobs read from the replica [/b].",
    "Support tickets name the order in their subject.",
    "Invoices go out on the first of the month.",
]


@pytest.fixture
def inbox(store, folder, tmp_path):
    write_files(folder, {"MEMORY.md": SAMPLE_INDEX + "- [Role](user_role.md) — backend engineer\n"})
    turns = [*map(person, SAID), agent("All three are noted.")]
    with Sessions.open() as sessions:
        sessions.import_files([write_transcript(tmp_path / "said", "talk", tmp_path, turns)])
    inbox = Inbox(store)
    inbox.offer(
        Catch("decision", text, 0.9 - n / 10, START, "talk", f"talk-{n}", text)
        for n, text in enumerate(SAID)
    )
    return inbox


@asynccontextmanager
async def answering(store, key):
    async with drive(store, (80, 24)) as ui:
        await ui.sees("3 in inbox")
        await ui.press(key)
        await ui.sees(SAID[0])
        yield ui


def states(inbox):
    return [candidate.state for candidate in inbox.all()]


@pytest.mark.parametrize("key", ["N", "s"])
async def test_each_answer_takes_one_key_and_can_be_undone(store, folder, inbox, key):
    before = contents(folder)
    async with answering(store, key) as ui:
        await ui.press("enter", "x", "e")
        await ui.until(lambda: takes_text(ui.app.focused))
        await ui.press("end")
        await ui.type(" Never later.")
        await ui.press("tab", "ctrl+s")
        await ui.until(lambda: states(inbox) == ["accepted", "rejected", "accepted"])
        (edited,) = (each for each in store.entries() if "Never later." in store.read(each.path))
        assert edited.type == "reference"
        await ui.press("u", "u", "u")
        await ui.until(lambda: states(inbox) == ["open"] * 3)
    assert contents(folder) == before


@pytest.mark.parametrize("key", ["N", "s"])
async def test_the_top_bar_counts_what_is_left(store, inbox, key):
    async with answering(store, key) as ui:
        await ui.press("x", "q")
        await ui.sees("2 in inbox")


async def test_a_rejection_is_undone_after_the_sweep_was_left(store, inbox):
    async with answering(store, "s") as ui:
        await ui.press("x", "q", "s")
        await ui.sees("Resumed")
        await ui.press("u")
        await ui.sees(f"Decision: {SAID[0]}")
        assert states(inbox) == ["open"] * 3


async def test_the_moment_is_a_key_away_in_the_inbox_and_on_the_card_in_a_sweep(store, inbox):
    async with answering(store, "N") as ui:
        await ui.sees("90% sure")
        await ui.press("j", "W")
        await ui.sees(f"┃ {SAID[1]}")
        await ui.press("q", "q", "s")
        await ui.sees(f"┃ {SAID[0]}")


@pytest.mark.parametrize("key", ["N", "s"])
async def test_prose_and_pastes_answer_nothing(store, folder, inbox, key):
    before = contents(folder)
    async with answering(store, key) as ui:
        await ui.paste("xx\n")
        await ui.type("xml is what we want\n")
        await ui.sees("taken back")
        await ui.until(lambda: states(inbox) == ["open"] * 3)
    assert contents(folder) == before


async def test_an_empty_inbox_says_what_would_be_in_it(store):
    async with drive(store) as ui:
        await ui.press("N", "enter", "x", "e", "W", "u")
        await ui.sees("Nothing is waiting")
