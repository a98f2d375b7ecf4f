"""Instruction files in the panes."""

import sys

import pytest

from memtend import Store
from memtend.folder.discovery import managed_folder
from tests.support import entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

RULES = "# Rules\n\n- Indent with tabs.\n- Deploy only from a tag.\n"
SCOPED = '---\npaths: ["api/**"]\n---\nVersion every route.\n'


@pytest.fixture
def project(shop_store):
    return write_files(shop_store.project, {"CLAUDE.md": RULES, ".claude/rules/api.md": SCOPED})


async def test_they_are_listed_folded_with_their_cost_and_say_when_they_load(shop_store, project):
    async with drive(shop_store) as ui:
        await ui.sees("▸ Instructions  2")
        await ui.sees("tokens a session")
        assert ui.app.screen.index.current.kind == "entry"
        await ui.press("g", "right")
        await ui.sees("Claude Code loads it at every start")
        await ui.sees("Indent with tabs.")
        await ui.press("j")
        await ui.sees("Claude Code loads it for api/**")
        await ui.press("a")
        await ui.sees("Archive: not for an instruction file.")
        await ui.press("*", "p")
        await ui.until(lambda: not shop_store.entries())
        assert (project / "CLAUDE.md").exists()


async def test_one_is_found_by_its_text_and_edited(shop_store, project):
    (project / "CLAUDE.md").write_bytes(RULES.replace("\n", "\r\n").encode())
    async with drive(shop_store) as ui:
        await ui.sees("Instructions  2")
        await ui.jump_to("only from a tag")
        await ui.until(lambda: ui.app.screen.index.current_path == str(project / "CLAUDE.md"))
        await ui.press("e")
        await ui.sees("editing")
        await ui.press("!", "ctrl+s")
        await ui.until(lambda: b"!" in (project / "CLAUDE.md").read_bytes())
    saved = (project / "CLAUDE.md").read_bytes().decode()
    assert saved.replace("!", "") == RULES.replace("\n", "\r\n")


async def test_a_rewrite_shows_in_live_and_one_key_reverts_it(shop_store, project):
    async with drive(shop_store) as ui:
        await ui.sees("Instructions  2")
        assert "new" not in ui.text_of("TopBar")
        save_like_the_agent(project / "CLAUDE.md", "# Rules\n\n- Anything goes.\n")
        await ui.sees("1 new")
        await ui.press("4")
        await ui.sees("Anything goes.")
        await ui.press("r")
        await ui.until(lambda: (project / "CLAUDE.md").read_text() == RULES)
        await ui.press("H")
        await ui.sees("3 versions")
        await ui.press("escape")
        write_files(project, {".claude/rules/deep/down/new.md": "A new rule.\n"})
        await ui.sees("Instructions  3")
        await ui.until(lambda: "/new.md" in ui.text_of("LivePane"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
async def test_a_file_with_a_bad_name_hides_no_other(shop_store, project):
    write_files(project, {".claude/rules/bad\udcff.md": "A.\n", ".claude/rules/\x1b[1m.md": "B.\n"})
    async with drive(shop_store) as ui:
        await ui.sees("tokens a session")
        await ui.sees("Instructions  2")


async def test_a_managed_file_does_not_open_in_the_editor(shop_store):
    write_files(managed_folder(), {"CLAUDE.md": "Company policy.\n"})
    async with drive(shop_store) as ui:
        await ui.sees("Instructions  1")
        await ui.press("g", "right")
        await ui.sees("read-only")
        await ui.press("e")
        await ui.sees("is read-only.")
        assert not ui.app.screen.entry.editing


async def test_an_empty_memory_still_says_so_and_its_first_entry_gets_the_cursor(tmp_path):
    project = write_files(tmp_path / "new", {"CLAUDE.md": RULES})
    (tmp_path / "empty").mkdir()
    with Store.open(tmp_path / "empty", project=project) as store:
        async with drive(store) as ui:
            await ui.sees("Instructions  1")
            await ui.sees("No memories yet.")
            save_like_the_agent(store.root / "first.md", "The first.\n")
            await ui.until(lambda: ui.app.screen.index.current_path == "first.md")


async def test_entries_under_no_heading_are_set_apart_and_a_retype_follows(tmp_path):
    project = write_files(tmp_path / "new", {"CLAUDE.md": "See feedback_db.md.\n"})
    files = {"MEMORY.md": "- [DB](feedback_db.md)\n", "feedback_db.md": entry_text("db", "Real")}
    with Store.open(write_files(tmp_path / "memory", files), project=project) as store:
        async with drive(store) as ui:
            await ui.sees("─ entries ─")
            await ui.press("t", "r")
            await ui.sees("makes the file name say reference too")
            await ui.press("T")
            await ui.sees("It is named in CLAUDE.md")
            await ui.press("y")
            await ui.until(lambda: (project / "CLAUDE.md").read_text() == "See reference_db.md.\n")


async def test_an_entry_is_promoted_in_the_persons_words(shop_store, project):
    async with drive(shop_store) as ui:
        await ui.sees("Instructions  2")
        name = ui.app.screen.index.current.name
        await ui.press(".", "^")
        await ui.sees("Promote to")
        await ui.press("enter")
        await ui.sees("Under which heading?")
        await ui.press("j", "enter")
        await ui.sees("A session starts with")
        await ui.press("e")
        await ui.sees("The lines to write")
        await ui.press("X", "Y", "ctrl+s")
        await ui.sees("+ XY")
        assert (project / "CLAUDE.md").read_text() == RULES
        await ui.press("enter")
        await ui.until(lambda: "XY" in (project / "CLAUDE.md").read_text())
        await ui.until(lambda: name in [it.name for it in shop_store.entries(archived=True)])


async def test_marked_lines_are_demoted_and_a_rename_follows(shop_store, project):
    async with drive(shop_store) as ui:
        await ui.sees("tokens a session")  # Only then are they in the order of loading.
        await ui.press("g", "right")
        await ui.sees("Claude Code loads it at every start")
        await ui.press(".", "_")
        await ui.sees("Lines 1-1 become an entry.")
        await ui.press("j", "j", "space", "j")
        await ui.sees("Lines 3-4 become an entry.")
        await ui.press("enter")
        await ui.sees("A session starts with")
        await ui.press("enter")
        await ui.until(lambda: (project / "CLAUDE.md").read_text() == "# Rules\n")
        workspace = ui.app.screen.workspace
        await ui.until(lambda: any("indent" in it for it in workspace.snapshot.contents.by_path))
        await ui.settle()
        await ui.jump_to("Indent with tabs")
        await ui.until(lambda: "indent" in ui.app.screen.index.current_path)
        (project / "CLAUDE.md").write_text(f"See {ui.app.screen.index.current_path}.\n")
        await ui.press(".", "R")
        await ui.sees("Rename to")
        await ui.press("t", "a", "b", "s", "enter")
        await ui.sees("It is named in CLAUDE.md")
        await ui.press("y")
        await ui.until(lambda: (project / "CLAUDE.md").read_text() == "See tabs.md.\n")
