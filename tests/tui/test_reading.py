import pytest

from memtend_tui.messages import EditRequested, EntryRequested
from tests.support import save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

LONG = "".join(f"Line {number} of a long file, wide enough to wrap.\n" for number in range(3000))


async def shows(ui, text):
    await ui.until(lambda: text in ui.text_of("EntryPane") + ui.text_of("EntryPane Reader"))


async def test_markup_and_escape_codes_are_shown_literally(store, folder):
    write_files(folder, {"[b]odd.md": "[/x] [@click=app.quit]a[/] \x1b[31m\n"})
    async with drive(store) as ui:
        await ui.jump_to("odd")
        await shows(ui, "[b]odd.md")
        await shows(ui, "[/x] [@click=app.quit]a[/] ␛[31m")


async def test_a_problem_is_shown_above_the_text(store, folder):
    write_files(folder, {"broken.md": b"caf\xe9 au lait\n"})
    async with drive(store) as ui:
        await ui.jump_to("broken")
        await ui.sees(f"! {store.entry('broken.md').problem[:20]}")
        await shows(ui, "caf� au lait")


async def test_links_are_followed_and_come_back_from(store):
    async with drive(store) as ui:
        await ui.jump_to("checkout")
        await ui.type("2]]\n")
        await shows(ui, "dashboard shows")
        await ui.press("backspace")
        await shows(ui, "project_checkout.md")
        await ui.type("]\n")
        await shows(ui, "real Postgres")


async def test_backlinks_are_counted_and_followed(store):
    async with drive(store) as ui:
        await ui.jump_to("real db")
        await shows(ui, "linked from 1 · now")
        await ui.type("2[\n")
        await shows(ui, "behind a flag")


async def test_a_click_follows_a_link(store):
    async with drive(store) as ui:
        await ui.jump_to("checkout")
        await ui.click_on("real-db]]")
        await shows(ui, "real Postgres")
        await ui.click_on("project_checkout.md")
        await shows(ui, "behind a flag")


async def test_a_link_is_followed_from_the_editor(store, folder):
    write_files(folder, {"pointer.md": "[[latency-board]]\n"})
    async with drive(store) as ui:
        await ui.jump_to("pointer")
        await ui.press("e", "right", "right", "ctrl+g")
        await shows(ui, "dashboard shows")
        await ui.press("backspace")
        await shows(ui, "pointer.md")


async def test_a_long_file_keeps_its_place_when_the_agent_writes(store, folder):
    write_files(folder, {"long.md": LONG})
    async with drive(store, size=(80, 36)) as ui:
        await ui.jump_to("long")
        await ui.type("2G")
        await shows(ui, "Line 2999")
        save_like_the_agent(folder / "long.md", LONG.replace("Line 2998", "Changed"))
        await shows(ui, "Changed")
        await ui.type("e")
        await ui.until(lambda: "Line 299" in ui.text_of("EntryPane EntryForm > MarkdownArea"))
        await ui.press("escape", "2", "g")
        await shows(ui, "Line 0 ")


async def test_dragging_the_scrollbar_to_its_end_shows_the_last_line(store, folder):
    write_files(folder, {"long.md": "A short line of text\n" * 500 + "The end\n"})
    async with drive(store) as ui:
        await ui.jump_to("long")
        await shows(ui, "A short line")
        reader = ui.app.screen.entry.reader
        reader.scroll_to(y=reader.max_scroll_y, animate=False)
        await shows(ui, "The end")


async def test_a_linked_entry_is_shown_as_a_link_and_not_edited(store, folder, tmp_path):
    (tmp_path / "kiln.md").write_text("Fire it slowly.")
    (folder / "kiln.md").symlink_to(tmp_path / "kiln.md")
    async with drive(store) as ui:
        await ui.jump_to("kiln")
        await ui.sees("Fire it slowly.")
        await ui.sees("A link to")
        await ui.type("e")
        await ui.sees("is a symbolic link")
        assert not ui.app.screen.entry.editing


async def test_a_file_that_cannot_be_read_is_not_opened_for_editing(store, folder, tmp_path):
    (tmp_path / "private.txt").write_text("not memory")
    (folder / "escape.md").symlink_to(tmp_path / "private.txt")
    async with drive(store) as ui:
        await ui.jump_to("escape")
        await ui.type("e")
        await ui.sees("cannot be shown")
        assert not ui.app.screen.entry.editing
        assert "not memory" not in ui.screen_text()


async def test_an_entry_is_shown_and_edited_at_a_line(store, folder):
    write_files(folder, {"long.md": LONG})
    async with drive(store) as ui:
        ui.app.screen.post_message(EntryRequested("long.md", 1500, ("1500",)))
        await shows(ui, "Line 1500 ")
        await ui.press("e", "X", "ctrl+s", "escape")
        ui.app.screen.post_message(EditRequested("long.md", 20))
        await ui.until(lambda: ui.app.screen.entry.editing)
        await ui.press("Y", "ctrl+s")
    edited = LONG.replace("Line 1500 ", "XLine 1500 ").replace("Line 20 ", "YLine 20 ")
    assert (folder / "long.md").read_text() == edited


async def test_an_entry_is_rendered_and_one_key_shows_it_raw(store):
    async with drive(store) as ui:
        await shows(ui, "index  integration tests never mock")
        assert "**" not in ui.screen_text()
        assert "---" not in ui.screen_text()
        await ui.press("v")
        await shows(ui, "**Why:**")
        await ui.press("e")
        await ui.sees("name: real-db")


async def test_a_file_that_cannot_be_rendered_is_shown_raw_with_the_reason(store, folder):
    write_files(folder, {"torn.md": "---\nname: torn\n\n**Bold** words\n"})
    async with drive(store, size=(160, 30)) as ui:
        await ui.jump_to("torn")
        await ui.sees("no closing --- line. Shown raw.")
        await ui.sees("**Bold** words")


async def test_the_end_of_a_megabyte_can_be_reached(store, folder):
    write_files(folder, {"huge.md": "- **One** more item\n" * 55_000 + "The end\n"})
    async with drive(store) as ui:
        ui.app.screen.post_message(EntryRequested("huge.md"))
        await shows(ui, "- **One** more item")
        await ui.sees("over 100,000 characters")
        await ui.type("2G")
        await shows(ui, "The end")


async def test_the_end_stays_in_view_when_the_pane_loses_rows(store, folder):
    write_files(folder, {"long.md": "- One more item\n" * 200 + "\nThe end\n"})
    async with drive(store) as ui:
        await ui.jump_to("long")
        await ui.press("2", "G")
        await shows(ui, "no use recorded")
        await ui.pilot.resize_terminal(120, 30)
        await ui.until(lambda: ui.app.screen.query_one("EntryPane").outer_size.height < 30)
        await shows(ui, "no use recorded")


async def test_a_drag_copies_what_it_selects(store, folder):
    write_files(folder, {"kiln.md": "Fire it **very** slowly.\n\n- then wait a day\n"})
    async with drive(store) as ui:
        await ui.jump_to("kiln")
        await shows(ui, "then wait")
        rows = list(enumerate(ui.screen_text().splitlines()))
        start, end = (
            next((row.rindex(word), y) for y, row in reversed(rows) if word in row)
            for word in ("very", "t a day")
        )
        await ui.pilot.mouse_down(offset=start)
        await ui.pilot.hover(offset=end)
        await ui.pilot.mouse_up(offset=end)
        await ui.until(lambda: ui.app.clipboard)
        assert ui.app.clipboard == "very slowly.\n\n• then wait"
