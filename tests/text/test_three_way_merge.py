import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.text.diff import merge, merge_lists

both = pytest.mark.parametrize("combine", [merge, merge_lists])


def lines(letters):
    return "".join(f"{letter}\n" for letter in letters)


def index(*items):
    return "".join(f"- [{item[0]}]({item[0]}.md) — about {item}\n" for item in items)


@both
@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("abc", "Abc", "abC", "AbC"),
        ("abc", "Abc", "aBc", "ABc"),
        ("abc", "ac", "abcd", "acd"),
        ("abc", "abC", "abcd", "abCd"),
        ("abcd", "aXcD", "aXcd", "aXcD"),
        ("abc", "Aaxbc", "axbc", "Aaxbc"),
    ],
)
def test_separate_changes_are_combined(combine, base, ours, theirs, merged):
    assert combine(lines(base), lines(ours), lines(theirs)) == (lines(merged), False)
    assert combine(lines(base), lines(theirs), lines(ours)) == (lines(merged), False)


@both
def test_a_conflict_shows_both_sides(combine):
    text = "a\n<<<<<<< yours\nX\n=======\nY\n>>>>>>> theirs\nc\n"
    assert combine(lines("abc"), lines("aXc"), lines("aYc")) == (text, True)


@both
def test_an_edit_conflicts_with_a_deletion(combine):
    assert combine(index("a", "b"), index("a"), index("a", "b2")).conflicted


@both
def test_line_endings_merge_apart_from_lines(combine):
    assert combine("a\nb", "A\nb", "\ufeffa\r\nb\r\nc\r\n") == ("\ufeffA\r\nb\r\nc\r\n", False)
    assert combine("a\nb", "A\nb", "a\nB") == ("A\nB", False)


def test_two_insertions_at_one_place_conflict_only_in_prose():
    texts = lines("a"), lines("ax"), lines("ay")
    assert merge(*texts).conflicted
    assert merge_lists(*texts) == (lines("ayx"), False)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("a", "a b d", "a d"),
        ("a c", "a2 b c2", "a2 c2"),
        ("c2", "a x c", "x c2"),
        ("a x c", "a y c", "a y x c"),
        ("x a b c", "a b c x", "a b c x"),
    ],
)
def test_neighbours_in_an_index_never_conflict(ours, theirs, merged):
    ours, theirs, merged = (index(*side.split()) for side in (ours, theirs, merged))
    assert merge_lists(index(*"abc"), ours, theirs) == (merged, False)


def test_a_rename_conflicts_with_a_rewording():
    base = index("a")
    assert merge_lists(base, base.replace("a.md", "z.md"), index("a2")).conflicted


@both
@given(st.text("abc"), st.text("abcX"), st.text("abcY"))
def test_no_new_line_is_lost(combine, base, ours, theirs):
    text = combine(lines(base), lines(ours), lines(theirs)).text
    assert (text.count("X"), text.count("Y")) == (ours.count("X"), theirs.count("Y"))


@given(st.lists(st.sampled_from(["keep", "drop", "reword", "add"]), max_size=12), st.randoms())
def test_index_changes_to_different_items_all_arrive(fates, random):
    base, sides, expected = [], ([], []), []
    for item, fate in zip("abcdefghijkl", fates, strict=False):
        old = [] if fate == "add" else [item]
        new = {"drop": [], "reword": [f"{item}2"]}.get(fate, [item])
        author, other = random.sample(sides, 2)
        base += old
        other += old
        author += new
        expected += new
    text, conflicted = merge_lists(index(*base), index(*sides[0]), index(*sides[1]))
    assert not conflicted
    assert sorted(text.splitlines()) == index(*expected).splitlines()
