import pytest
from textual import events

from memtend.store.edits import save
from tests.support import contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

SMALL = (80, 24)


@pytest.fixture
def store(store):
    """A store that has seen its folder before, so that what follows counts as a change."""
    store.catch_up()
    return store


def live(ui):
    return ui.text_of("LivePane")


async def live_shows(ui, text):
    await ui.until(lambda: text in live(ui), f"Live never showed {text!r}")


def rewrite(path, old, new):
    save_like_the_agent(path, path.read_text().replace(old, new))


def add_notes(store, numbers):
    for number in numbers:
        write_files(store.root, {f"note{number}.md": entry_text(f"n{number}", f"Fact {number}")})
        store.catch_up()


async def test_an_empty_pane_explains_itself_until_a_write_lands(store, folder):
    async with drive(store, SMALL) as ui:
        await live_shows(ui, "Watching the folder")
        await ui.press("4", "j", "space", "r", "R", "d", "enter")
        rewrite(folder / "feedback_real_db.md", "Postgres", "SQLite")
        await live_shows(ui, "SQLite")
        assert "outside edited" in live(ui)
        assert "Postgres" in live(ui)
        assert "while you were away" not in live(ui)


async def test_it_opens_with_what_changed_while_you_were_away(store, folder):
    write_files(folder, {"deploys.md": entry_text("deploys", "Never on a Friday")})
    rewrite(folder / "user_role.md", "fully", "briefly")
    (folder / "reference_latency.md").unlink()
    async with drive(store) as ui:
        await live_shows(ui, "3 changes while you were away")
        for text in ("+ Never on a Friday", "briefly", "- Dashboard of API"):
            assert text in live(ui)
        assert "name:" not in live(ui)


async def test_what_was_seen_stays_seen(store):
    add_notes(store, range(3))
    async with drive(store) as ui:
        await ui.press("4", "space", "space")
        assert [change.path for change in store.history.unseen()] == ["note0.md"]
    async with drive(store) as ui:
        await live_shows(ui, "1 unseen")
        await ui.press("4", "M")
        assert "●" not in live(ui)
    assert store.history.unseen() == []


async def test_one_change_is_reverted_alone_and_that_can_be_undone(store, folder):
    original = contents(folder)
    add_notes(store, [1])
    rewrite(folder / "user_role.md", "fully", "briefly")
    changed = contents(folder)
    async with drive(store) as ui:
        await ui.press("4", "r")
        await live_shows(ui, "you reverted")
        assert contents(folder) == original | {"note1.md": changed["note1.md"]}
        await ui.press("u")
        assert contents(folder) == changed


async def test_index_lines_fold_into_their_operation_but_are_in_its_diff(store):
    store.prune("no-force-push")
    async with drive(store) as ui:
        await live_shows(ui, "you pruned")
        assert live(ui).count("you ") == 1
        assert "MEMORY" not in live(ui)
        await ui.press("4", "d")
        await ui.sees("- - [No force push]")
        await ui.sees("- Do not force push.")
        await ui.press("escape")
        await ui.sees("2 hunks")


async def test_one_key_takes_back_a_mass_deletion(store, folder):
    for number in range(23):
        store.add(type="project", name=f"plan-{number}", description=f"Plan {number}")
    original = contents(folder)
    for path in folder.glob("*plan*"):
        path.unlink()
    index = original["MEMORY.md"].decode().splitlines(keepends=True)
    save_like_the_agent(folder / "MEMORY.md", "".join(x for x in index if "Plan " not in x))
    rewrite(folder / "user_role.md", "fully", "briefly")
    original["user_role.md"] = (folder / "user_role.md").read_bytes()
    async with drive(store, SMALL) as ui:
        await live_shows(ui, "23 deleted · R restores all")
        await ui.press("4", "R")
        await live_shows(ui, "you reverted 23 files")
        assert "restores all" not in live(ui)
    assert contents(folder) == original


async def test_it_holds_still_while_you_browse_and_follows_when_you_stop(store):
    add_notes(store, range(20))
    async with drive(store, SMALL) as ui:
        await ui.press("4", "G")
        add_notes(store, [20])
        await live_shows(ui, "21 unseen")
        assert "Fact 0" in live(ui)
        assert "newer" in live(ui)
        assert "Fact 20" not in live(ui)
        await ui.press("1")
        add_notes(store, [21])
        await live_shows(ui, "Fact 21")


async def test_a_change_that_just_landed_does_not_take_the_cursor(store, folder):
    add_notes(store, [1])
    async with drive(store) as ui:
        await ui.press("4")
        add_notes(store, [2])
        await live_shows(ui, "Fact 2")
        await ui.press("r")
    assert [path.name for path in folder.glob("note*")] == ["note2.md"]


async def test_enter_opens_the_entry_or_the_history_of_one_that_is_gone(store, folder):
    add_notes(store, [1])
    (folder / "user_role.md").unlink()
    async with drive(store) as ui:
        await ui.press("4", "enter")
        await ui.sees("History of user_role.md")
        await ui.press("escape", "j", "enter")
        await ui.sees("name: n1")


async def test_the_mouse_marks_and_opens(store):
    add_notes(store, range(2))
    async with drive(store) as ui:
        await ui.click_on("+ Fact 0", times=2)
        await ui.sees("name: n0")
        pane = ui.app.screen.query_one("LivePane")
        await ui.pilot.click(offset=pane.content_region.offset + (2, 2))  # noqa: RUF005
        await live_shows(ui, "1 unseen")
    assert [change.path for change in store.history.unseen()] == ["note0.md"]


async def test_a_burst_costs_only_the_diffs_in_sight(store, folder, monkeypatch):
    write_files(folder, {f"n{number}.md": f"Fact {number}\n" for number in range(1200)})
    store.catch_up()
    read, text = set(), store.history.text
    monkeypatch.setattr(store.history, "text", lambda blob: read.add(blob) or text(blob))
    async with drive(store, SMALL) as ui:
        await ui.press("4", "G")
        await live_shows(ui, "1,200 unseen")
        assert "+ Fact" in live(ui)
    assert len(read) < 50


async def test_a_large_diff_can_be_read_to_its_end(store, folder):
    write_files(folder, {"log.md": "".join(f"{n} {'word ' * 10}\n" for n in range(18_000))})
    async with drive(store, SMALL) as ui:
        await live_shows(ui, "+ 0 word")
        await ui.press("4", "d")
        await ui.sees("+ 0 word")
        await ui.press("G")
        await ui.sees("+ 17999 word")


async def test_markup_and_escape_codes_are_shown_literally(store, folder):
    write_files(folder, {"[b]x.md": b"[/x] \x1b[31m \xff\n"})
    async with drive(store) as ui:
        await live_shows(ui, "+ [/x] ␛[31m \ufffd")
        await ui.press("4", "d")
        await ui.sees("added [b]x.md")
        await ui.sees("+ [/x] ␛[31m \ufffd")


@pytest.mark.parametrize(("also", "rows"), [("", 1), ("- Always deploy with make\n", 2)])
async def test_the_agents_index_line_joins_its_entry_unless_it_says_more(store, folder, also, rows):
    original = contents(folder)
    add_notes(store, [1])
    rewrite(folder / "MEMORY.md", "## Projects\n", f"## Projects\n- [One](note1.md)\n{also}")
    async with drive(store) as ui:
        await live_shows(ui, f"{rows} unseen")
        await ui.press("4", *"r" * rows)
        assert contents(folder) == original


@pytest.mark.parametrize(
    ("action", "words"),
    [("handoff", "you left a note in"), ("fit", "you fitted"), ("sweep_up", "you changed")],
)
async def test_no_past_tense_is_made_up(store, action, words):
    store.perform(action, lambda draft: save(draft, "message.md", "Next: ship\n", None))
    async with drive(store) as ui:
        await live_shows(ui, words)


async def test_e_and_history_are_about_the_selected_change(store, folder):
    rewrite(folder / "user_role.md", "fully", "briefly")
    async with drive(store) as ui:
        await ui.press("4", "H")
        await ui.sees("History of user_role.md")
        await ui.press("escape", "e", "X", "ctrl+s", "escape")
        assert ui.app.focused is ui.app.screen.live
    assert "XExplain frontend" in (folder / "user_role.md").read_text()


@pytest.mark.parametrize(
    ("keys", "action"), [("a", "archive"), ("p", "prune"), ("tr", "retype"), (".P", "tier")]
)
async def test_entry_keys_act_on_the_selected_change_not_on_the_marks(store, folder, keys, action):
    rewrite(folder / "user_role.md", "fully", "briefly")
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press("space", "4", *keys)
    changed = {path for path, text in before.items() if contents(folder).get(path) != text}
    assert changed == {"user_role.md"}
    assert store.history.recent(1)[0].action == action


@pytest.mark.parametrize(
    ("change", "keys", "reason"),
    [
        (lambda store: None, "4e", "No change is selected"),
        (lambda store: store.prune("role"), "4e", "is no longer there"),
        (lambda store: store.prune("role"), "4a", "is no longer there"),
        (lambda store: store.archive("role"), "4t", "is archived"),
        (lambda store: store.retype(["role", "real-db"], "project"), "4p", "about 2 files"),
        (lambda store: store.save("MEMORY.md", "# Empty\n"), "4p", "MEMORY.md is not an entry"),
        (lambda store: store.save("message.md", "Ship\n"), "3p", "handoff is not an entry"),
    ],
)
async def test_an_entry_key_says_why_it_cannot_act(store, folder, change, keys, reason):
    change(store)
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press(*keys)
        await ui.sees(reason)
    assert contents(folder) == before


async def test_an_idle_key_of_live_does_not_become_an_entry_key(store):
    store.describe("role", "Writes Go")
    async with drive(store) as ui:
        await ui.press("4", "R")
        assert len(ui.app.screen_stack) == 1


async def test_history_in_the_handoff_pane_is_the_handoffs(store):
    store.save("message.md", "Ship\n")
    async with drive(store) as ui:
        await ui.press("3", "H")
        await ui.sees("History of message.md")


async def test_a_prompt_typed_into_live_prunes_nothing(store, folder):
    rewrite(folder / "user_role.md", "fully", "briefly")
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("4please look")
        await ui.sees("taken back")
    assert contents(folder) == before


def take_turn(store, prompt, files):
    store.history.turns.begin("s1", prompt)
    write_files(store.root, files)
    store.history.credit(store.catch_up(), "s1")


async def test_one_pass_keeps_and_reverts_whole_turns(store, folder):
    take_turn(store, "note [b]both", {"a.md": "Apples\n", "b.md": "Beans\n"})
    take_turn(store, "and the last", {"c.md": "Corn\n"})
    async with drive(store, SMALL) as ui:
        await ui.press("4", "space")
        await ui.until(lambda: "+ Apples" in ui.text_of("ChangePane"))
        assert "“note [b]both”" in ui.text_of("ChangePane")
        assert "Nothing new" not in live(ui)
        await ui.press("r")
        assert "●" not in live(ui)
        assert "Nothing new" in live(ui)
        assert "space keep" not in ui.screen_text()
    assert [path.name for path in folder.glob("?.md")] == ["c.md"]


async def test_hunks_are_kept_reverted_and_edited_one_by_one(store, folder):
    text = "".join(f"Line {number}\n" for number in range(30))
    store.save("a.md", text)
    take_turn(
        store, "tidy", {"a.md": text.replace("Line 3\n", "Three\n").replace("Line 25", "Far")}
    )
    async with drive(store, SMALL) as ui:
        await ui.press("4", "d", "r")
        await ui.sees("hunk 2 of 2")
        await ui.press("e", "X", "ctrl+s", "escape")
    assert (folder / "a.md").read_text() == text.replace("Line 25", "XFar")


async def test_a_row_has_the_title_that_the_list_has_even_once_it_is_pruned(store, folder):
    rewrite(folder / "reference_latency.md", "Dashboard", "Chart")
    async with drive(store, (180, 36)) as ui:
        await live_shows(ui, "edited Latency board")
        await ui.press("4", "p")
        await live_shows(ui, "pruned Latency board")


async def turn_wheel(ui, selector, event):
    x, y = ui.app.screen.query_one(selector).content_region.offset
    ui.app.post_message(event(None, x, y, 0, 0, 0, False, False, False))
    await ui.settle()


async def test_the_wheel_and_clicks_choose_a_change_and_a_hunk(store, folder):
    text = "".join(f"Line {number}\n" for number in range(90))
    store.save("a.md", text)
    write_files(folder, {"a.md": text.replace("5\n", "5 anew\n")})
    store.catch_up()
    add_notes(store, [1])
    async with drive(store, SMALL) as ui:
        await ui.click_on("+ Fact 1")
        await ui.sees("added note1.md")
        await turn_wheel(ui, "LivePane", events.MouseScrollDown)
        await ui.sees("9 hunks")
        await ui.click_on("Line 15 anew")
        await ui.sees("hunk 2 of 9")
        await turn_wheel(ui, "ChangePane", events.MouseScrollDown)
        await ui.until(lambda: "edited a.md" not in ui.text_of("ChangePane"))
        await ui.press("r")
    assert (folder / "a.md").read_text() == text.replace("5\n", "5 anew\n").replace("15 anew", "15")
