import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from memtend_tui.widgets.highlighting import Highlighter
from memtend_tui.widgets.wrapping import wrap


def roles(text):
    lines = text.split("\n")
    highlighter = Highlighter(lines)
    return [
        (line[span.start : span.end], span.role)
        for row, line in enumerate(lines)
        for span in highlighter.spans(row)
    ]


def rows(line, width):
    return [" " * row.indent + line[row.start : row.end] for row in wrap(0, line, width)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nname: a\n---\nname: b", [("---", "mark"), ("name:", "key"), ("---", "mark")]),
        ("---\nname: never closed", [("---", "mark")]),
        ("## Title\n#hashtag", [("## Title", "heading")]),
        ("**Why:** it **broke**", [("**Why:**", "reason"), ("**broke**", "bold")]),
        ("How to apply: so", [("How to apply:", "reason")]),
        ("- run `a **b**`", [("-", "mark"), ("`a **b**`", "code")]),
        ("2 * 3 * 4 and *this*", [("*this*", "italic")]),
        ("```\n# a\n```\nb", [("```", "code"), ("# a", "code"), ("```", "code")]),
        ("````\n```\n````\nb", [("````", "code"), ("```", "code"), ("````", "code")]),
        ("<<<<<<< yours", [("<<<<<<< yours", "conflict")]),
    ],
)
def test_markdown_is_told_apart(text, expected):
    assert roles(text) == expected


def test_a_list_item_wraps_under_its_text():
    assert rows("- one two three four", 10) == ["- one two", "  three", "  four"]


def test_a_word_that_fits_a_row_is_not_cut():
    assert rows("see [[backfill]], then", 14) == ["see", "[[backfill]],", "then"]


def test_a_long_word_fills_its_rows():
    assert rows("at https://example.org/abc", 12) == ["at https://e", "xample.org/a", "bc"]


@given(st.text("ab -語é😀", max_size=200), st.integers(4, 40))
def test_rows_fit_and_lose_only_spaces(line, width):
    wrapped = rows(line, width)
    assert max(map(cell_len, wrapped)) <= width
    assert "".join(wrapped).replace(" ", "") == line.replace(" ", "")
