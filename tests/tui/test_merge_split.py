import pytest

from tests.support import contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

RUNBOOK = "Ask before a restart.\n\n## Backups\nThey run at night.\n\nPagers rotate weekly.\n"


@pytest.fixture(autouse=True)
def _runbook(folder):
    write_files(folder, {"runbook.md": entry_text("runbook", "On call", "reference", RUNBOOK)})


def new_bodies(folder, before):
    new = (path for path in folder.glob("*.md") if path.name not in before)
    return sorted(path.read_text().partition("---\n\n")[2] for path in new)


@pytest.mark.parametrize("on_a_card", [False, True])
async def test_a_split_starts_from_the_headings_and_takes_marked_lines(store, folder, on_a_card):
    store.catch_up()
    store.history.decisions.doubt("runbook.md", True)
    before, names = contents(folder), {path.name for path in folder.iterdir()}
    async with drive(store) as ui:
        await ui.jump_to("runbook")
        if on_a_card:
            await ui.press("s")
            await ui.until(lambda: "runbook.md" in ui.screen_text() and "1 of" in ui.screen_text())
        await ui.press("|")
        await ui.sees("1 new: backups.md")
        await ui.press("G", "space")
        await ui.sees("2 new")
        assert contents(folder) == before
        await ui.press("enter")
        await ui.sees("into 3 entries")
        parts = ["## Backups\nThey run at night.\n", "Pagers rotate weekly.\n"]
        assert new_bodies(folder, names) == parts
        await ui.press("u")
    assert contents(folder) == before


async def test_lines_marked_in_an_older_text_split_nothing(store, folder):
    async with drive(store) as ui:
        await ui.jump_to("runbook")
        await ui.press("|")
        await ui.sees("1 new")
        save_like_the_agent(folder / "runbook.md", store.read("runbook").replace("Ask", "A.\nAsk"))
        await ui.press("enter")
        await ui.sees("has changed meanwhile")
    assert not (folder / "backups.md").exists()


async def test_marked_entries_merge_into_the_chosen_one(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.jump_to("runbook")
        await ui.press("&")
        await ui.sees("First mark")
        await ui.press("*", "&")
        await ui.sees("Merge ")
        for _ in store.entries():
            if "into runbook.md" not in ui.screen_text():
                await ui.press("tab")
        assert contents(folder) == before
        bodies = [store.read(entry.path).splitlines()[-1] for entry in store.entries()]
        await ui.press("enter")
        await ui.sees("Handoff")
        assert [entry.path for entry in store.entries()] == ["runbook.md"]
        assert all(body in store.read("runbook.md") for body in bodies)
        await ui.press("u")
    assert contents(folder) == before
