import pytest

from memtend.base.paths import config_home
from tests.support import write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


async def choose(store, name):
    async with drive(store) as ui:
        ui.app.theme = name
        await ui.pilot.pause()


async def theme_at_start(store):
    async with drive(store) as ui:
        return ui.app.theme


async def test_the_choice_is_remembered(store):
    assert await theme_at_start(store) == "dark"
    await choose(store, "light")
    assert await theme_at_start(store) == "light"


async def test_a_theme_that_broke_is_reported_and_comes_back_once_mended(store):
    themes = write_files(config_home() / "themes", {"moss.toml": 'primary = "green"'})
    await choose(store, "moss")
    write_files(themes, {"moss.toml": 'primary = "[/x]"'})
    async with drive(store) as ui:
        await ui.sees("Skipped the theme")
        assert ui.app.theme == "dark"
    write_files(themes, {"moss.toml": 'primary = "teal"'})
    assert await theme_at_start(store) == "moss"


async def test_no_color_paints_nothing_yet_shows_the_cursor(store, monkeypatch):
    await choose(store, "light")
    store.archive("real-db")
    monkeypatch.setenv("NO_COLOR", "1")
    async with drive(store) as ui:
        await ui.press("4")
        await ui.pilot.pause()
        strips = ui.app.screen._compositor.render_strips()
    segments = [segment for strip in strips for segment in strip if segment.style]
    colors = {color for _, style, _ in segments for color in (style.color, style.bgcolor) if color}
    assert {color.name for color in colors} == {"default"}
    assert any(style.reverse and "you archived" in text for text, style, _ in segments)
    monkeypatch.delenv("NO_COLOR")
    assert await theme_at_start(store) == "light"


@pytest.mark.parametrize(
    ("key", "row", "look"),
    [
        ("1", "Use a real DB", "reverse"),
        ("S", "index order", "underline"),
        ("H", "first", "underline"),
    ],
)
async def test_no_color_leaves_a_cursor_in_lists_and_menus(store, monkeypatch, key, row, look):
    monkeypatch.setenv("NO_COLOR", "1")
    async with drive(store) as ui:
        await ui.press(key)
        await ui.sees(row)
        strips = ui.app.screen._compositor.render_strips()
    marked = (text for strip in strips for text, style, _ in strip if getattr(style, look, False))
    assert row in "".join(marked)
