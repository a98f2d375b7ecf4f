import pytest
from textual.color import Color

from memtend.base.paths import config_home
from memtend_themes.loader import load_themes
from tests.support import write_files


def load(files=None):
    write_files(config_home() / "themes", files or {})
    themes, problems = load_themes()
    return {theme.name: theme for theme in themes}, problems


def contrast(*colors):
    """The ratio that WCAG defines."""

    def luminance(color):
        channels = Color.parse(color).normalized
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    low, high = sorted(map(luminance, colors))
    return (high + 0.05) / (low + 0.05)


def test_the_bundled_themes_load():
    themes, problems = load()
    assert problems == []
    assert themes["dark"].dark
    assert not themes["light"].dark
    assert [name for name, theme in themes.items() if theme.ansi] == ["terminal"]


@pytest.mark.parametrize(
    ("name", "least"), [("dark", 4.5), ("light", 4.5), ("ember", 4.5), ("high-contrast", 7)]
)
def test_text_stands_out_from_whatever_is_behind_it(name, least):
    theme = load()[0][name]
    inks = {color for key, color in theme.variables.items() if key.startswith("text")}
    papers = (theme.background, theme.surface, theme.variables["block-cursor-background"])
    assert len(inks) == 8
    assert [(i, p) for i in inks for p in papers if contrast(i, p) < least] == []
    for role in ("success", "error"):
        assert contrast(getattr(theme, role), theme.variables[f"{role}-muted"]) >= least


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_users_theme_takes_the_rest_from_its_base(saved_as):
    themes, problems = load({"my moss.TOML": saved_as('base = "light"\nprimary = "Teal"\n')})
    assert problems == []
    assert themes["my-moss"].primary == "#008080"
    assert themes["my-moss"].background == themes["light"].background.upper()
    assert not themes["my-moss"].dark


def test_a_users_theme_replaces_a_bundled_one_of_its_name():
    assert load({"dark.toml": 'accent = "#123456"'})[0]["dark"].accent == "#123456"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('primary = "blurple"', "primary is 'blurple'"),
        ('primary = "rgb(1,2,x)"', "primary is"),
        ("primary = 7", "text in quotes"),
        ('primry = "red"', "Did you mean 'primary'?"),
        ('base = "nope"', "base must be one of"),
        ("primary = #fff", "line 1"),
        (b"\xff\xfe", "utf-8"),
    ],
)
def test_a_broken_theme_is_reported_and_skipped(text, cause):
    themes, [problem] = load({"bad.toml": text, "good.toml": ""})
    assert "bad.toml" in problem
    assert cause in problem
    assert "bad" not in themes
    assert "good" in themes
