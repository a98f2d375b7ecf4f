import random

from hypothesis import given
from hypothesis import strategies as st

from memtend.text.diff import diff_lines


def shown(before, after, context=0):
    lines = diff_lines("\n".join(before), "\n".join(after), context)
    return "|".join(sign + text for sign, text in lines)


def test_changes_with_and_without_context():
    assert shown("abcdefgh", "aBcdefh") == "-b|+B|…|-g"
    assert shown("abcdefgh", "aBcdefh", 1) == " a|-b|+B| c|…| f|-g| h"


def test_line_endings_are_no_change():
    assert diff_lines("a\nb", "\ufeffa\r\nb\r\n", context=3) == []


@given(st.text("abc"), st.text("abc"))
def test_a_full_diff_holds_both_texts(before, after):
    lines = diff_lines("\n".join(before), "\n".join(after + "!"), context=1000)
    assert "".join(text for sign, text in lines if sign != "+") == before
    assert "".join(text for sign, text in lines if sign != "-") == after + "!"


def test_long_texts_still_get_an_exact_diff():
    before = [f"line {n}" if n % 2 else "" for n in range(30_000)]
    after = ["first", *before[:9001], "changed", *before[9002:], "last"]
    assert shown(before, after) == "+first|…|-line 9001|+changed|…|+last"


def test_long_texts_with_nothing_to_anchor_on_are_one_change():
    before, after = (random.Random(seed).choices("ab", k=30_000) for seed in (1, 2))
    assert "…" not in shown(before, after)
