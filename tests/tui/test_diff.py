from hypothesis import given
from hypothesis import strategies as st

from memtend_tui.screens.proposal import abridged
from memtend_tui.widgets.diff import compare, excerpt

LEAD = "When the nightly import has finished and the totals agree with the ledger, "
texts = st.text("ab c\n\t漢é\x1b[", max_size=120)


def emphasised(rows):
    return [
        row.plain[span.start : span.end]
        for row in rows
        for span in row.spans
        if "bold" in span.style
    ]


def test_only_the_words_that_changed_stand_out():
    lines = compare("Run the tests on sqlite first.\n", "Run the tests on real postgres first.\n")
    rows = excerpt(lines, 60, 2)
    assert emphasised(rows) == ["sqlite", "real postgres"]


def test_the_spaces_around_changed_words_do_not():
    lines = compare("start the container before the run\n", "start the big stack before the run\n")
    assert emphasised(excerpt(lines, 60, 2)) == ["container", "big stack"]


def test_a_script_without_spaces_changes_letter_by_letter():
    rows = excerpt(compare("测试使用内存数据库\n", "测试使用真实数据库\n"), 40, 4)
    assert emphasised(rows) == ["内存", "真实"]


def test_a_change_deep_in_a_long_line_is_brought_into_sight():
    for lead in (LEAD, LEAD * 20_000):
        rows = excerpt(compare(f"{lead}email the team.\n", f"{lead}page the team.\n"), 32, 2)
        assert emphasised(rows) == ["email", "page"]
        assert [row.plain[:3] for row in rows] == ["- …", "+ …"]


@given(st.lists(st.text("ab", min_size=1, max_size=14), min_size=4, max_size=20), st.integers(2, 4))
def test_the_first_changed_word_is_always_in_the_excerpt(words, height):
    lead = "Remember this: " + " ".join(words)
    rows = excerpt(compare(f"{lead} x and so on\n", f"{lead} y and so on\n"), 32, height)
    assert emphasised(rows) == ["x", "y"]


def test_an_edited_line_follows_its_earlier_self_past_new_lines():
    lines = compare("deploy with make\n", "Something quite new\ndeploy with just\n")
    assert [(line.sign, line.text) for line in lines] == [
        ("+", "Something quite new"),
        ("-", "deploy with make"),
        ("+", "deploy with just"),
    ]


def test_what_does_not_fit_is_counted():
    before = "".join(f"rule {number}\n" for number in range(80))
    rows = excerpt(compare(before, "rule 0\n[the rest as before]\n"), 32, 4)
    assert rows[-1].plain == "… +1 -79 lines"


@given(texts, texts, st.integers(16, 40), st.integers(1, 6))
def test_an_excerpt_keeps_to_its_room_and_is_printable(before, after, width, height):
    rows = excerpt(compare(before, after), width, height)
    assert len(rows) <= height
    assert all(row.cell_length <= width and row.plain.isprintable() for row in rows)


def test_an_abridged_line_keeps_the_change_and_the_words_near_it():
    before, after = ("far " * 50 + f"near {day} close" + " off" * 50 for day in ("Monday", "noon"))
    old, new = map(abridged, compare(before, after))
    assert "near Monday close" in old.text
    assert [new.text[start:end] for start, end in new.changed] == ["noon"]
    assert (new.text[0], new.text[-1], len(new.text)) == ("…", "…", 86)
