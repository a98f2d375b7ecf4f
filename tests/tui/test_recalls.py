import pytest

from memtend import Store
from memtend.base.clock import DAY
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

REASONS = {"feedback_real_db.md": "postgres tests", "reference_latency.md": "slow [/x]"}


@pytest.fixture
def usage(store):
    store.catch_up()
    return store.history.usage


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_a_recall_by_another_process_shows_with_its_words(store, folder, size):
    async with drive(store, size) as ui:
        with Store.open(folder, actor="agent") as hook:
            hook.history.usage.note_recalls("session", REASONS)
        await ui.sees("recalled 2 entries")
        for text in ("Use a real DB", "← postgres", "Latency", "slow [/x]"):
            assert text in ui.text_of("LivePane")
        await ui.sees("recalled 1\N{MULTIPLICATION SIGN}")


async def test_one_entry_of_a_recall_is_marked_as_not_relevant_and_unmarked(store, usage):
    usage.note_recalls("session", REASONS)
    async with drive(store) as ui:
        await ui.press("4", "j", "x")
        assert usage.rejections() == {"reference_latency.md": ["slow [/x]"]}
        assert "not relevant" in ui.text_of("LivePane")
        await ui.press("x")
        assert usage.rejections() == {}
        assert "not relevant" not in ui.text_of("LivePane")


async def test_the_cursor_walks_recalls_and_changes_in_the_order_of_time(store, usage):
    usage.note_recalls("session", {"user_role.md": "role"}, ago=DAY)
    store.retype("checkout-v2", "reference")
    usage.note_recalls("session", REASONS)
    async with drive(store) as ui:
        for keys, path in [
            ("g", "feedback_real_db.md"),
            ("gjj", "project_checkout.md"),
            ("gjjk", "reference_latency.md"),
            ("Gj", "user_role.md"),
        ]:
            await ui.press("4", *keys, "enter")
            await ui.until(lambda path=path: path in ui.text_of("EntryPane").splitlines()[0])


async def test_a_new_recall_does_not_take_the_key_meant_for_the_last(store, usage):
    usage.note_recalls("session", REASONS, ago=1)
    async with drive(store) as ui:
        await ui.click_on("← slow")
        usage.note_recalls("session", {"user_role.md": "role"})
        await ui.app.screen.reload().wait()
        await ui.press("x")
        assert list(usage.rejections()) == ["reference_latency.md"]


@pytest.mark.parametrize(("width", "shows_reads"), [(160, True), (60, False)])
async def test_the_entry_pane_counts_use_as_room_allows(store, usage, width, shows_reads):
    usage.note_recalls("session", REASONS)
    usage.note_read("session", "feedback_real_db.md")
    async with drive(store, (width, 50)) as ui:
        bottom = ui.text_of("EntryPane").splitlines()[-1]
        assert "recalled 1" in bottom
        assert ("read 1" in bottom) == shows_reads
        for fact in ("tier 2", "created 20", "last used 20", "read 1"):
            assert fact in ui.text_of("EntryPane Reader")
