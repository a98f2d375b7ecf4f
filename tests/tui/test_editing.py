import os
import shlex
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from memtend.base.errors import MemtendError
from tests.support import contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

PATH = "feedback_real_db.md"
# In the raw file, from the first sentence to the header's opening line.
TO_THE_TOP = ["pageup"]


def drafts(store, path=PATH):
    return [store.history.text(each.after) for each in store.log(path) if each.action == "draft"]


def agent_replaces(folder, old, new):
    save_like_the_agent(folder / PATH, (folder / PATH).read_text().replace(old, new))


async def start_typing(ui, text="Mine. "):
    await ui.jump_to("real db")
    await ui.press("e")
    await ui.type(text)


async def test_an_edit_is_saved_and_undone(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.sees("unsaved")
        await ui.press("ctrl+s", "escape")
        edited = before[PATH].replace(b"Integration tests use", b"Mine. Integration tests use")
        assert contents(folder) == before | {PATH: edited}
        await ui.press("u")
        assert contents(folder) == before
    assert drafts(store) == []


async def test_a_clean_buffer_is_never_saved(store, folder):
    before = (folder / PATH).stat().st_mtime_ns
    async with drive(store) as ui:
        await start_typing(ui, "x")
        await ui.press("backspace", "ctrl+s", "escape")
    assert (folder / PATH).stat().st_mtime_ns == before
    assert drafts(store) == []


async def test_untouched_bytes_stay_as_they_were(store, folder):
    odd = b"one\r\ntwo\x0c\xe2\x80\xa8 caf\xe9\nthree\r[/x] \x1b]0;title\x07"
    write_files(folder, {"oddity.md": b"\xef\xbb\xbf" + odd})
    async with drive(store) as ui:
        await ui.jump_to("oddity")
        await ui.type("eX")
        await ui.sees("three␍[/x] ␛]0;title␇")
        await ui.press("ctrl+s")
    assert (folder / "oddity.md").read_bytes() == b"\xef\xbb\xbfX" + odd


async def test_a_clean_editor_follows_the_agent(store, folder):
    async with drive(store) as ui:
        await start_typing(ui, "")
        agent_replaces(folder, "Postgres", "SQLite")
        await ui.until(lambda: "SQLite" in ui.text_of("EntryPane EntryForm > MarkdownArea"))


async def test_separate_changes_merge(store, folder):
    async with drive(store) as ui:
        await start_typing(ui)
        agent_replaces(folder, "container", "server")
        await ui.sees("changed meanwhile")
        await ui.press("ctrl+s")
        assert "server" in ui.text_of("EntryPane EntryForm > MarkdownArea")
    assert "Mine." in (folder / PATH).read_text()
    assert "server" in (folder / PATH).read_text()


async def test_a_conflict_is_saved_only_once_its_markers_are_gone(store, folder):
    async with drive(store) as ui:
        await start_typing(ui)
        agent_replaces(folder, "Postgres", "SQLite")
        theirs = contents(folder)
        await ui.press("ctrl+s")
        await ui.sees("<<<<<<< yours")
        assert "Mine. Integration" in drafts(store)[0]
        for _marker in range(3):
            await ui.press("ctrl+s")
            assert contents(folder) == theirs
            # A refused save puts the cursor on the next marker, and this deletes its line.
            await ui.press("ctrl+shift+k")
        await ui.press("ctrl+s")
    both = "Mine. Integration tests use a real Postgres.\nIntegration tests use a real SQLite.\n"
    assert f"\n\n{both}\n" in (folder / PATH).read_text()


async def test_escape_keeps_a_draft_and_says_where(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.press("escape")
        await ui.sees("kept as a draft")
    assert contents(folder) == before
    assert ["Mine." in draft for draft in drafts(store)] == [True]


async def test_quitting_keeps_a_draft(store):
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.press("ctrl+q")
    assert ["Mine." in draft for draft in drafts(store)] == [True]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
async def test_closing_the_terminal_keeps_a_draft(store, monkeypatch):
    drafts_at_death = []

    def die(_):
        with ThreadPoolExecutor() as off_the_loop:
            drafts_at_death.extend(off_the_loop.submit(drafts, store).result())

    monkeypatch.setattr(signal, "raise_signal", die)
    async with drive(store) as ui:
        await start_typing(ui)
        os.kill(os.getpid(), signal.SIGHUP)
        assert "Mine." in (await ui.until(lambda: drafts_at_death))[0]


async def test_selecting_another_entry_keeps_a_draft(store):
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.click_on("Latency")
        await ui.sees("dashboard shows")
        assert "Mine." in drafts(store)[0]


async def test_the_editor_outlives_its_file(store, folder):
    async with drive(store) as ui:
        await start_typing(ui)
        (folder / PATH).unlink()
        await ui.sees("The file is gone")
        await ui.type("Keep typing. ")
        await ui.press("ctrl+s", "escape")
        assert PATH in ui.text_of("EntryPane")
    assert "Mine. Keep typing. Integration" in (folder / PATH).read_text()


async def test_a_refused_save_leaves_the_text_in_the_editor(store, monkeypatch):
    def refuse(*_, **__):
        raise MemtendError("The folder is read-only.")

    monkeypatch.setattr(store, "perform", refuse)
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.press("ctrl+s")
        await ui.sees("The folder is read-only.")
        await ui.sees("Mine.")
    assert "Mine." in drafts(store)[0]


async def test_fields_index_line_and_body_are_one_step_for_undo(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.press("tab", "2", "down", "!", "enter", "ctrl+u", *"user", "enter", "?")
        await ui.press("ctrl+s", "escape")
        entry = store.entry(PATH)
        assert (entry.name, entry.type) == ("real-db2", "user")
        assert entry.description == "Integration tests hit a real database!"
        assert "Mine. Integration" in (folder / PATH).read_text()
        assert "never mock the database?" in (folder / "MEMORY.md").read_text()
        await ui.press("u")
        assert contents(folder) == before


async def test_an_unsaved_index_line_is_kept_too(store):
    async with drive(store) as ui:
        await start_typing(ui, "")
        await ui.press("up", "?", "escape")
    assert "never mock the database?" in drafts(store)[0]


async def test_an_index_line_reworded_meanwhile_is_replaced_only_when_asked_again(store, folder):
    index = folder / "MEMORY.md"
    async with drive(store) as ui:
        await start_typing(ui, "")
        await ui.press("up", "?")
        save_like_the_agent(index, index.read_text().replace("never mock", "avoid faking"))
        await ui.press("ctrl+s")
        await ui.sees("Save again")
        assert "avoid faking" in index.read_text()
        await ui.press("ctrl+s")
    assert "never mock the database?" in index.read_text()


async def test_edits_last_from_the_fields_to_the_raw_file_and_back(store, folder):
    before = (folder / PATH).read_text()
    async with drive(store) as ui:
        await start_typing(ui, "A")
        await ui.press("ctrl+t", "B", "up", "up", "home", *"#c", "enter", "ctrl+t")
        assert "metadata" not in ui.screen_text()
        await ui.press("tab", "2", "ctrl+s")
    edited = before.replace("real-db", "real-db2").replace("---\n\n", "#c\n---\n\nAB")
    assert (folder / PATH).read_text() == edited


async def test_a_new_entry_may_have_an_index_line_of_its_own(store):
    async with drive(store) as ui:
        await ui.type("nkiln\nHow to fire\n")
        await ui.press(*["tab"] * 4, *"slowly", "ctrl+s")
    assert store.catalog.hook_of("feedback_kiln.md") == "slowly"


async def test_a_new_entry_gets_a_file_and_an_index_line(store, folder):
    async with drive(store) as ui:
        await ui.type("nsmall commits\nOne idea: one commit\n\nKeep commits small.")
        await ui.press("ctrl+s", "escape")
        entry = store.entry("feedback_small_commits.md")
        assert entry.path in ui.text_of("EntryPane")
    assert (entry.description, entry.indexed) == ("One idea: one commit", True)
    for part in ("Keep commits small.\n\n**Why:**", "**How to apply:**"):
        assert part in (folder / entry.path).read_text()


async def test_an_abandoned_new_entry_creates_nothing(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("nhalf an idea")
        await ui.press("ctrl+s")
        await ui.sees("Fill in the description.")
        await ui.press("escape")
    assert contents(folder) == before
    assert "half an idea" in drafts(store, "untitled.md")[0]


async def test_the_handoff_is_created_in_place(store, folder):
    async with drive(store) as ui:
        await ui.sees("No note for the next")
        await ui.type("3eNext: backfill")
        await ui.press("ctrl+s", "escape")
        await ui.sees("Handoff · just now")
        assert "Next: backfill" in ui.text_of("HandoffPane Reader")
    assert (folder / "message.md").read_text() == "Next: backfill"


async def test_the_handoff_is_found_in_any_letter_case(store, folder):
    write_files(folder, {"Message.MD": "moved checkout\n"})
    two_hours_ago = time.time() - 7300
    os.utime(folder / "Message.MD", (two_hours_ago, two_hours_ago))
    async with drive(store) as ui:
        await ui.sees("Handoff · 2 h ago")
        await ui.type("3eDid: ")
        await ui.press("ctrl+s")
    assert contents(folder)["Message.MD"] == b"Did: moved checkout\n"
    assert "message.md" not in contents(folder)


@pytest.mark.parametrize(
    "header",
    [
        "---\nname: zebra\n---\n\n",
        "\ufeff---\r\nname: zebra\r\n---\r\n",
        "\n---\nname: zebra\n...\n\n\n",
        '---\nname: zebra\ndescription: "never closed\n---\n',
    ],
)
@pytest.mark.parametrize("body", ["Stripes.", ""])
async def test_typing_starts_in_the_body(store, folder, header, body):
    write_files(folder, {"zebra.md": header + body})
    async with drive(store) as ui:
        await ui.jump_to("zebra")
        await ui.press("e", "X", "ctrl+s")
    assert contents(folder)["zebra.md"] == f"{header}X{body}".encode()


async def test_typing_starts_in_the_body_of_the_handoff(store, folder):
    write_files(folder, {"message.md": "---\nname: note\n---\nShip it.\n"})
    async with drive(store) as ui:
        await ui.press("3", "e", "X", "ctrl+s")
    assert (folder / "message.md").read_text() == "---\nname: note\n---\nXShip it.\n"


async def test_the_cursor_stays_in_the_body_when_the_header_grows(store, folder):
    async with drive(store) as ui:
        await start_typing(ui, "")
        await ui.press("ctrl+t")
        agent_replaces(folder, "metadata:\n", "metadata:\n  a: one\n  b: two\n  c: three\n")
        await ui.until(lambda: "three" in ui.text_of("EntryPane EntryForm > MarkdownArea"))
        await ui.press("X", "ctrl+s")
    assert "XIntegration tests use" in (folder / PATH).read_text()


@pytest.mark.parametrize(
    "keys", [[*TO_THE_TOP, "x"], [*TO_THE_TOP, "down", "x"], ["up", "up", "ctrl+shift+k"]]
)
async def test_a_save_that_breaks_the_header_says_so_first(store, folder, keys):
    before = contents(folder)
    async with drive(store) as ui:
        await start_typing(ui, "")
        await ui.press("ctrl+t", *keys, "ctrl+s")
        await ui.sees("this breaks the header")
        await ui.press("y", "ctrl+s")
        assert contents(folder) == before
        await ui.press("ctrl+s")
        assert contents(folder) != before


async def test_a_header_broken_in_ones_own_editor_can_be_mended_here(store, folder, monkeypatch):
    script = "import sys; t = open(sys.argv[1]).read(); open(sys.argv[1], 'w').write(f'x{t}More.')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    before = contents(folder)
    async with drive(store) as ui:
        monkeypatch.setattr(ui.app, "suspend", nullcontext)
        await ui.jump_to("real db")
        await ui.press("o")
        await ui.sees("this breaks the header")
        assert contents(folder) == before
        await ui.press("delete", "ctrl+s")
    assert contents(folder)[PATH] == before[PATH] + b"More."


async def test_a_huge_entry_is_left_to_ones_own_editor(store, folder):
    write_files(folder, {"dump.md": entry_text("dump", "A log", body="one more line\n" * 40_000)})
    async with drive(store) as ui:
        await ui.jump_to("dump")
        await ui.press("e")
        await ui.sees("too long to edit here")
        assert not ui.app.screen.query("EntryForm")
        assert "one more line" in ui.text_of("EntryPane Reader")


async def test_cues_are_edited_in_the_form_and_shown_in_the_pane(store):
    async with drive(store) as ui:
        await start_typing(ui)
        await ui.press("shift+tab", "shift+tab", *"db/**", "shift+tab", "shift+tab", *"mock it, ci")
        await ui.press("ctrl+s", "escape")
        await ui.sees("when   mock it · ci")
        await ui.sees("files  db/**")
        assert store.entry(PATH).when == ("mock it", "ci")
