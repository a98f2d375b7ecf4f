import os
import time
from pathlib import Path

import pytest

from memtend import Sessions, Store
from memtend.base.clock import DAY
from tests.sessions.transcripts import agent, person, tool, write_transcript
from tests.support import entry_text, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def store(folder, tmp_path):
    (tmp_path / "shop").mkdir()
    with Store.open(folder, project=tmp_path / "shop") as store:
        yield store


@pytest.fixture
def transcripts(store, tmp_path):
    place, shop = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "shop"), store.project
    refunds = [
        person(f"Fix the refund emails [/b] with {TOKEN}"),
        person("injected by a hook", isMeta=True),
        tool("Edit", file=f"{shop}/mail.py"),
        tool("Bash", command="make check", error="two tests broke"),
        agent("They are sent once now."),
    ]
    filler = [turn for n in range(2500) for turn in (person(f"Step {n}"), agent(f"Done {n}"))]
    log = "\n".join(f"row {n}" for n in range(60))
    replica = person(f"The log:\n{log}\nUse the replica")
    backfill = [person("Resume the backfill"), *filler, replica, *filler[:80]]
    write_transcript(place, "refunds", shop, refunds, start=time.time() - DAY)
    write_transcript(place, "backfill", shop, backfill, start=time.time() - 20 * DAY)
    write_transcript(place, "blog", tmp_path / "blog", [person("Restyle the blog")])


@pytest.fixture
def kept(transcripts):
    with Sessions.open() as sessions:
        sessions.import_files()


async def lists(ui, *titles):
    def listed():
        return [item.title.split()[0] for item in ui.app.screen.items.rows]

    await ui.until(lambda: hasattr(ui.app.screen, "items") and listed() == list(titles))


async def answer(ui, question, keys):
    await ui.sees(question)
    await ui.type(keys)


async def test_an_empty_archive_offers_to_import_and_asks_first(store, transcripts):
    async with drive(store, (80, 24)) as ui:
        await ui.press("C")
        await answer(ui, "No sessions are kept yet", "I")
        await answer(ui, "Import your transcripts?", "n")
        assert not Sessions.exists()
        await ui.press("I")
        await answer(ui, "Import your transcripts?", "y")
        await ui.sees("3 sessions new or grown")
        await lists(ui, "Fix", "Resume")


async def test_a_conversation_folds_tools_hides_machine_text_and_masks(store, kept):
    async with drive(store) as ui:
        await ui.press("C")
        await ui.sees("mail.py")
        await ui.press("enter")
        await ui.sees("▸ Edit, Bash · 1 failed")
        assert "refund emails [/b]" in ui.screen_text()
        for hidden in (TOKEN, "make check", "injected"):
            assert hidden not in ui.screen_text()
        await ui.press("t", "m")
        for shown in ("- Edit  mail.py", "make check", "✗ two tests broke", "injected by a hook"):
            await ui.sees(shown)


async def test_a_search_typed_at_once_opens_a_long_session_at_the_moment(store, kept):
    async with drive(store, (80, 24)) as ui:
        await ui.type("C/replica\n")
        await ui.sees("t tools")
        await ui.sees("┃ Use the replica")
        await ui.press("g")
        await ui.sees("│ Resume the backfill")
        await ui.press("n", "n")
        assert "Step 1" in ui.screen_text().splitlines()[3]
        await ui.press("escape")
        await lists(ui, "Resume")
        await ui.press("escape")
        await lists(ui, "Fix", "Resume")


@pytest.mark.parametrize(
    ("key", "question", "typed", "left"),
    [
        ("s", "Since:", "1w", "Fix"),
        ("b", "Before:", "1w", "Resume"),
        ("f", "wrote this file", "mail.py", "Fix"),
        ("p", "blog  (1)", "jj", "Restyle"),
    ],
)
async def test_filters_narrow_the_list(store, kept, key, question, typed, left):
    async with drive(store) as ui:
        await ui.press("C", "F")
        await answer(ui, "Filter sessions", key)
        await answer(ui, question, f"{typed}\n")
        await lists(ui, left)


async def test_a_date_that_is_none_is_named(store, kept):
    async with drive(store) as ui:
        await ui.press("C", "*", "F")
        await answer(ui, "Filter sessions", "s")
        await answer(ui, "Since:", "soon\n")
        await ui.sees("'soon' is not a time")
        await lists(ui, "Fix", "Resume", "Restyle")


async def test_forgetting_asks_and_names_the_copy_that_remains(store, kept):
    async with drive(store) as ui:
        await ui.press("C")
        await answer(ui, "2 sessions", "X")
        await answer(ui, "for good?", "\n")
        await answer(ui, "2 sessions", "X")
        await answer(ui, "for good?", "y")
        await ui.sees("Copies remain")
        await lists(ui, "Resume")


async def test_one_key_goes_from_an_entry_to_its_source(store, folder, kept):
    text = entry_text("replica", "Jobs read from the replica", "project", "Since March.\n")
    write_files(
        folder, {"replica.md": text.replace("---\n", "---\nsource: backfill#backfill-5001\n", 1)}
    )
    async with drive(store) as ui:
        await ui.press(".", "W")
        await ui.sees("No kept session")
        await ui.jump_to("replica")
        await ui.press(".", "W")
        await ui.sees("┃ The log:")
