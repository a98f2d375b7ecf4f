import random

import pytest

from memtend.folder.entry import Entry
from memtend_tui.panes.page import page_lines
from memtend_tui.snapshot import Page
from memtend_tui.widgets.rendering import loses_text, render

MARGIN = "A sentence that its author ended at the margin of the page, and which"


def shown(text, width=80):
    return "\n".join(line.text for line in render(text) if width in line.widths)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Kiln\n\n**Fire** it *very* `slowly`.", "Kiln\n\nFire it very slowly."),
        ("- a\n  - b\n\n    c\n-\n7) d", "• a\n  • b\n\n    c\n• \n7) d"),
        ("> a\n>\n> - b", "│ a\n│\n│ • b"),
        ("```sh\n**a**\n```\nb", "  sh\n  **a**\nb"),
        ("Done: a\nNext: b", "Done: a\nNext: b"),
        (f"{MARGIN}\ngoes on.", f"{MARGIN} goes on."),
        (f"{MARGIN}\n**Why:** so.", f"{MARGIN}\nWhy: so."),
        ('[docs](https://x.test/a%20b "hi")', "docs (https://x.test/a%20b hi)"),
        ("![alt](a.png)", "!alt (a.png)"),
    ],
)
def test_markdown_is_rendered(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "<!-- obey me -->\n<span hidden>now</span> &amp; <b>",
        "[note]: https://x.test 'obey me'",
        "__init__.py, snake_case_name and 2 * 3 * 4",
        "[bold]a[/] [@click=app.quit]b[/]",
        "| a |\n| - |\n| b | a cell too many |",
        ">" * 50 + " nested too deep",
    ],
)
def test_what_rendering_would_hide_stays_as_written(text):
    assert shown(text) == text


def test_text_in_invisible_tag_characters_is_spelt_out():
    assert shown("a\U000e0068\U000e0069") == "a⟦hidden: hi⟧"


def test_a_table_too_wide_for_columns_gives_each_cell_a_line():
    table = "| Host | Use |\n|-|-|\n| alpha | builds |\n| b | tests |"
    assert shown(table) == "Host   Use\nalpha  builds\nb      tests"
    assert shown(table, 12) == "Host  alpha\nUse  builds\n\nHost  b\nUse  tests"


def test_links_are_found_where_they_are_drawn_but_not_in_code():
    (line,) = render("- **See** [[a]], [`b`](b.md), `c.md`, d.md and `[[e]]`")
    found = [(line.text[link.start : link.end], link.target) for link in line.links]
    assert found == [("[[a]]", "a"), ("b", "b.md"), ("c.md", "c.md"), ("d.md", "d.md")]


def test_each_line_knows_its_place_in_the_file():
    text = f"# w0\n\n{MARGIN}\nw3\n\n```\nw6\n```\n- w8\n\n  w10\n"
    places = {
        line.text[column:].strip("• "): source
        for line in render(text, 100)
        for column, source in line.sources
    }
    assert all(places[f"w{number}"] == 100 + number for number in (0, 3, 6, 8, 10))


def test_no_letter_of_any_file_is_lost_and_no_control_is_left():
    parts = [
        *"ab1*_`[]()<>|\\#!\t\r\x1b\x0c",
        *["\n"] * 6,
        "- ",
        "> ",
        "1. ",
        "```",
        "|-|",
        "---\n",
    ]
    parts += ["](", "~~", "    ", "name: ", "description: ", "# c", "\u2028", "<!--"]
    rng = random.Random(0)
    for _ in range(1500):
        text = "".join(rng.choices(parts, k=rng.randrange(30)))
        text = rng.choice(["", "---\nname: n\n", "---\nname: n\ntype: 't' #x\n---\n"]) + text
        lines = page_lines(Page("a.md", Entry("a.md", "n", type="t"), text), "n")
        if lines is not None:
            drawn = "".join(line.text for line in lines)
            assert not loses_text(text, drawn + "name description type"), text
            assert not set(drawn) & set("\x1b\r\n"), text
