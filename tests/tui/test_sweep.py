import threading
from contextlib import asynccontextmanager, nullcontext

import pytest
import time_machine

from memtend import Store
from memtend.base.clock import DAY
from memtend.sweep.runner import run_checks
from memtend.sweep.schedule import last_sweep
from memtend.sweep.sweep import Sweep
from memtend_tui import checker
from tests.support import SAMPLE_INDEX, contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOPICS = {"tax": "Rounding of sales tax", "mail": "Who sends invoices", "logs": "Retention of logs"}


@pytest.fixture(autouse=True)
def _tidy(folder):
    write_files(folder, {"MEMORY.md": SAMPLE_INDEX + "- [Role](user_role.md) — backend engineer\n"})


def plant(folder, *names, listed=False):
    for name in names:
        text = entry_text(name, TOPICS[name], "reference", f"See the wiki page on {name}.\n")
        write_files(folder, {f"{name}.md": text})
        if listed:
            list_in_index(folder, f"{name}.md")


def list_in_index(folder, *paths):
    with (folder / "MEMORY.md").open("a", encoding="utf-8", newline="") as index:
        index.writelines(f"- [{path}]({path}) — about {path[:-3]}\n" for path in paths)


def plant_conflict(folder):
    for tool in ("Poetry", "uv"):
        rule = f"Always install dependencies with {tool}"
        body = f"{rule}.\n\n**Why:** {tool} is set up.\n**How to apply:** when adding one.\n"
        write_files(folder, {f"{tool.lower()}.md": entry_text(tool, rule, "feedback", body)})
    list_in_index(folder, "poetry.md", "uv.md")


def index_of(folder):
    return (folder / "MEMORY.md").read_text(encoding="utf-8")


def rules(store):
    return [finding.rule for finding in run_checks(store).findings]


@asynccontextmanager
async def sweeping(store, size=(100, 30)):
    async with drive(store, size, first_action="sweep") as ui:
        await ui.until(lambda: "Checking" not in ui.screen_text())
        yield ui


async def test_a_clean_store_is_told_so_and_what_was_not_checked(store):
    async with drive(store) as ui:
        await ui.press("s")
        await ui.sees("All tidy")
        await ui.sees("were not checked")
        assert "synthesize" not in ui.screen_text()
        assert "has your agent" not in ui.screen_text()
        await ui.press("enter")
        await ui.sees("Handoff")
    assert last_sweep(store)


async def test_enter_applies_the_previewed_fix_and_the_sweep_can_be_undone_whole(store, folder):
    plant(folder, "tax")
    before = contents(folder)
    async with sweeping(store) as ui:
        await ui.sees("+ - [tax](tax.md)")
        assert contents(folder) == before
        await ui.press("enter")
        await ui.sees("1 fixed")
        assert "tax.md" in index_of(folder)
        await ui.press("U", "y")
        await ui.sees("1 of 1")
    assert contents(folder) == before


@pytest.mark.parametrize(("key", "outcome"), [("K", "1 kept"), ("z", "1 snoozed")])
async def test_a_verdict_quiets_a_finding_until_it_is_undone(store, folder, key, outcome):
    plant(folder, "tax")
    async with sweeping(store) as ui:
        await ui.press(key)
        await ui.sees(outcome)
        assert not rules(store)
        await ui.press("u")
        assert rules(store) == ["not-indexed"]


async def test_one_of_a_group_can_be_singled_out(store, folder):
    plant(folder, *TOPICS)
    async with sweeping(store) as ui:
        await ui.sees("All 3")
        await ui.press("j", "p", "t", "u")
        assert not (folder / "logs.md").exists()
        assert store.entry("mail").type == "user"
        await ui.sees("The 1 left of 3")
        await ui.press("a")
    assert [entry.name for entry in store.entries(archived=True)] == ["tax"]


async def test_a_member_stays_singled_out_if_the_card_is_being_read_anew(
    store, folder, monkeypatch
):
    reading, may_finish, open_card = threading.Event(), threading.Event(), Sweep.open_card

    def held(*arguments):
        reading.set()
        may_finish.wait()
        return open_card(*arguments)

    plant(folder, *TOPICS)
    async with sweeping(store) as ui:
        await ui.sees("All 3")
        monkeypatch.setattr(Sweep, "open_card", held)
        list_in_index(folder, "user_role.md")
        await ui.until(reading.is_set)
        await ui.press("j", jobs=False)
        may_finish.set()
        await ui.settle()
        await ui.press("p")
    assert [name for name in TOPICS if not (folder / f"{name}.md").exists()] == ["logs"]


async def test_members_left_out_of_a_group_are_untouched_and_the_sweep_moves_on(store, folder):
    plant(folder, *TOPICS)
    async with sweeping(store) as ui:
        for name in TOPICS:
            await ui.sees(f"+ - [{name}]")
        await ui.press("j", "-", "j", "-", "-")
        await ui.sees("All 3 but 1")
        await ui.until(lambda: "+ - [logs]" not in ui.screen_text())
        await ui.press("enter")
        await ui.sees("2 fixed · 1 skipped")
        await ui.sees("more per session")
    assert [name for name in TOPICS if name not in index_of(folder)] == ["logs"]


async def test_a_card_and_its_editor_open_at_the_wrong_line(store, folder):
    body = "".join(f"Step {number} is routine.\n" for number in range(80))
    body += f"Step eighty needs {TOKEN} as well.\nThen stop.\n"
    write_files(folder, {"ci.md": entry_text("ci", "Access to CI", "reference", body)})
    list_in_index(folder, "ci.md")
    async with sweeping(store, (80, 24)) as ui:
        await ui.until(lambda: "Step eighty" in ui.text_of("CardFile Reader"))
        await ui.press("e", "X", "ctrl+s")
    assert "\nXStep eighty" in store.read("ci.md")


async def test_one_key_can_decide_all_cards_of_a_kind(store, folder):
    plant(folder, "tax", "mail")
    async with sweeping(store) as ui:
        await ui.press("*")
        await ui.sees("acts on all 2")
        await ui.press("enter")
        await ui.sees("2 fixed")
    assert not rules(store)


@pytest.mark.parametrize(
    ("keys", "left"), [("1", "poetry"), ("2", "uv"), ("p", "uv"), ("ja", "poetry")]
)
async def test_either_side_of_a_pair_can_stay(store, folder, keys, left):
    plant_conflict(folder)
    async with sweeping(store) as ui:
        titles = next(line for line in ui.screen_text().splitlines() if "╮╭" in line)
        if titles.index("uv.md") < titles.index("poetry.md"):
            left = {"uv": "poetry", "poetry": "uv"}[left]
        await ui.type(keys)
    assert [name for name in ("poetry", "uv") if (folder / f"{name}.md").exists()] == [left]


async def test_a_pair_is_merged_in_the_editor(store, folder):
    plant_conflict(folder)
    async with sweeping(store) as ui:
        await ui.press("m")
        await ui.sees("Merging")
        await ui.press("ctrl+s")
        await ui.sees("1 merged")
    [merged] = [entry for entry in store.entries() if entry.path in ("poetry.md", "uv.md")]
    assert "Poetry is set up" in store.read(merged.path)
    assert "uv is set up" in store.read(merged.path)


async def test_an_edit_settles_the_card_and_keeps_what_the_agent_wrote_meanwhile(store, folder):
    plant(folder, "tax")
    async with sweeping(store) as ui:
        await ui.press("e", "x")
        save_like_the_agent(folder / "tax.md", store.read("tax").replace("name: tax", "name: vat"))
        await ui.press("ctrl+s")
        await ui.sees("1 edited")
    assert "name: vat\n" in store.read("tax.md")
    assert "\nxSee the wiki" in store.read("tax.md")


async def test_quitting_from_the_editor_keeps_the_text(store, folder):
    plant(folder, "tax")
    async with sweeping(store) as ui:
        await ui.press("e", "x")
        await ui.app.action_quit()
    assert store.log("tax.md")[0].action == "draft"


async def test_a_file_that_changed_under_the_sweep_is_skipped(store, folder):
    plant(folder, "tax", "mail")
    async with sweeping(store) as ui:
        save_like_the_agent(folder / "mail.md", store.read("mail") + "More.\n")
        await ui.press("p")
        await ui.sees("Skipped mail.md: changed during the sweep")
    assert (folder / "mail.md").exists()


async def test_a_sweep_resumes_after_a_restart(store, folder):
    plant(folder, "tax", "mail")
    async with sweeping(store) as ui:
        await ui.press("a", "q")
    async with sweeping(store) as ui:
        await ui.sees("2 of 2")
        await ui.press("left")
        await ui.sees("✓ archived")
        await ui.press("u")
    assert (folder / "mail.md").exists()


@pytest.mark.parametrize(("key", "pruned"), [("j", True), ("escape", False)])
async def test_a_decision_waits_for_a_lock_with_the_screen_alive(store, folder, key, pruned):
    plant(folder, "tax", "mail")
    async with sweeping(store) as ui:
        with Store.open(folder) as other, other.lock.transaction():
            await ui.press("p")
            await ui.sees("waiting for another memtend")
            await ui.press("*")
            await ui.sees("acts on all 2")
            await ui.press(key)
            await ui.sees("waiting for another memtend" if pruned else "was cancelled")
        await ui.sees("2 of 2" if pruned else "1 of 2")
    assert (folder / "mail.md").exists() is not pruned
    assert (folder / "tax.md").exists()


async def test_a_secret_shows_nowhere_on_its_card(store, folder):
    write_files(folder, {"ci.md": entry_text("ci", "Access to CI", "reference", f"Use {TOKEN}\n")})
    list_in_index(folder, "ci.md")
    async with sweeping(store) as ui:
        await ui.sees("- Use ••••")
        assert TOKEN[4:16] not in ui.screen_text()
        await ui.press("D")
        await ui.sees("- Use ••••")
        assert TOKEN[4:16] not in ui.screen_text()


@pytest.mark.parametrize("prompt", ["please add a test\n", "a patch for that\n", "Kill it now\n"])
async def test_prose_and_pastes_decide_nothing(store, folder, prompt):
    plant(folder, "tax", "mail")
    before = contents(folder)
    async with sweeping(store) as ui:
        await ui.paste("papa\n")
        await ui.type(prompt)
        await ui.sees("like typing")
    assert contents(folder) == before
    assert rules(store) == ["not-indexed"] * 2


@pytest.mark.parametrize(("in_sweep", "held_up"), [(False, False), (False, True), (True, True)])
async def test_fitting_is_previewed_and_then_applied_by_one_key(store, folder, in_sweep, held_up):
    paths = [f"note{number}.md" for number in range(210)]
    write_files(folder, {path: entry_text(path[:-3], path, "reference", path) for path in paths})
    list_in_index(folder, *paths)
    before = contents(folder)
    async with sweeping(store) if in_sweep else drive(store) as ui:
        await ui.type("%" if in_sweep else ".%")
        await ui.sees("Move to a second-level index")
        assert contents(folder) == before
        with store.lock.transaction() if held_up else nullcontext():
            await ui.press("enter")
            if held_up:
                await ui.sees("Fitting the index")
        await ui.until(lambda: "Fitting the index" not in ui.screen_text())
        await ui.settle()
        assert store.status().index.fraction < 0.8
        assert "does not load the whole index" not in ui.screen_text()
        await ui.press("u")
    assert contents(folder) == before


@pytest.mark.parametrize("large_store", [checker.LARGE_STORE, 0], ids=["thread", "process"])
async def test_the_panes_flag_findings_and_follow_changes(store, folder, monkeypatch, large_store):
    monkeypatch.setattr(checker, "LARGE_STORE", large_store)
    plant(folder, "tax")
    async with drive(store) as ui:
        await ui.sees("1 to review")
        [flagged] = [row for row in ui.text_of("EntryList").splitlines() if "▲" in row]
        assert "Tax" in flagged
        await ui.jump_to("tax")
        await ui.sees("No index names it")
        await ui.press(".", "+")
        await ui.until(lambda: "to review" not in ui.screen_text())
        assert "▲" not in ui.screen_text()


async def test_doubt_is_a_switch(store):
    async with drive(store) as ui:
        await ui.press(".", "!")
        assert " ? " in ui.text_of("EntryList")
        await ui.sees("1 to review")
        await ui.press(".", "!")
        assert " ? " not in ui.text_of("EntryList")
    assert not store.history.decisions.doubted()


async def test_a_sweep_is_due_after_a_week_and_until_one_is_done(store):
    store.catch_up()
    with time_machine.travel(store.history.latest_time + 8 * DAY):
        async with drive(store) as ui:
            await ui.sees("sweep due")
            await ui.press("s")
            await ui.sees("All tidy")
            await ui.press("q")
            await ui.sees("Handoff")
            assert "sweep due" not in ui.screen_text()


async def test_stats_chart_growth_and_rank_use(store):
    store.history.usage.note_read("session", "user_role.md")
    async with drive(store, (80, 24)) as ui:
        await ui.press(".", "#")
        await ui.sees("feedback   ")
        await ui.sees("━━━━━━   1   now")


async def test_a_card_is_edited_from_its_body(store, folder):
    plant(folder, "tax")
    async with drive(store) as ui:
        await ui.press("s")
        await ui.sees("full screen")
        await ui.press("e", "X", "ctrl+s")
    assert "---\n\nXSee the wiki" in (folder / "tax.md").read_text()


@pytest.mark.parametrize("key", ["K", "z"])
async def test_the_summary_does_not_count_what_was_kept_as_fixed(store, folder, key):
    plant(folder, "tax")
    async with drive(store) as ui:
        await ui.press("s")
        await ui.sees("full screen")
        await ui.press(key)
        await ui.sees("Kept or snoozed, not fixed: 1 finding.")
        assert "1   →     1" in ui.screen_text()
        assert "Left for another" not in ui.screen_text()
