import pytest

from memtend import Sessions
from memtend.entities.profiles import entities
from memtend.entities.unknown import create_entity, unknown_names
from tests.sessions.transcripts import person, write_transcript
from tests.support import entry_text, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _vendors(store, folder, tmp_path):
    for name in ("Tillgate", "Shipwell"):
        create_entity(store, name, "organisation")
    retries = entry_text(
        "retries", "Webhook retries", "reference", "We hear from Tillgate twice.\n"
    )
    write_files(folder, {"retries.md": retries})
    turns = [person(f"Our vendor Parcelhop wants {what}.") for what in ("labels", "rates", "ids")]
    turns.append(person("Now refund it through Tillgate."))
    with Sessions.open() as sessions:
        sessions.import_files([write_transcript(tmp_path / "said", "talk", store.project, turns)])


async def go_to_unknown(ui):
    await ui.press(".", "E")
    await ui.sees("names that match nothing")
    await ui.press("G")
    await ui.sees("It came up 3 times")


async def test_an_entity_leads_to_its_sessions_and_memories(store):
    async with drive(store) as ui:
        await ui.press(".", "E")
        await ui.sees("Tillgate")
        await ui.press("j")
        await ui.sees("## 1 memory")
        await ui.press("enter")
        await ui.sees("last came up")
        await ui.press("G", "enter")
        await ui.sees("Now refund it through Tillgate.")
        await ui.press("q", "k", "enter")
        await ui.sees("Handoff")
        await ui.sees("We hear from Tillgate twice.")


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ("Ltil\n", {"Shipwell": (), "Tillgate": ("Parcelhop",)}),
        ("+3", {"Parcelhop": (), "Shipwell": (), "Tillgate": ()}),
        ("x", {"Shipwell": (), "Tillgate": ()}),
    ],
)
async def test_an_unknown_name_is_linked_created_or_ignored_until_undone(store, keys, names):
    async with drive(store, (80, 24)) as ui:
        await go_to_unknown(ui)
        await ui.type(keys)
        await ui.until(lambda: "match nothing" not in ui.screen_text())
        assert {entity.name: entity.aliases for entity in entities(store)} == names
        await ui.press("u")
        await ui.sees("names that match nothing")
        assert len(entities(store)) == 2


async def test_prose_ignores_no_name(store):
    async with drive(store) as ui:
        await go_to_unknown(ui)
        await ui.type("xml please")
        await ui.sees("taken back")
    assert [unknown.name for unknown in unknown_names(store)] == ["Parcelhop"]
