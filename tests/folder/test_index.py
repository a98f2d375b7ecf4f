import pytest

from memtend.folder.index import MAX_UNITS, Mention, measure, mentions
from memtend.folder.links import Resolver

RESOLVER = Resolver((path, "") for path in ("a.md", "b.md", "MEMORY.md"))


def loaded(text):
    return text[: measure(text).loaded_end]


def named(text):
    return mentions(text, "MEMORY.md", RESOLVER)


@pytest.mark.parametrize(
    ("text", "lines", "units"),
    [
        ("", 0, 0),
        ("\ufeff\n \n", 0, 0),
        ("\n\na\n\nb\n\n", 3, 4),
        ("a\r\nb\r\n", 2, 4),
        ("字😀", 1, 3),
        ("\ufeff---\r\nk: v\r\n---\r\na", 1, 1),
        ("---\nnever closed", 2, 16),
        ("a\n<!-- one\n\ntwo -->\nb", 2, 3),
        ("a\n\n<!-- x -->\n\n\nb", 3, 4),
        ("- a\n  <!-- x -->", 2, 16),
        ("a <!-- x -->", 1, 12),
        ("```\n<!-- x -->\n```", 3, 18),
        ("<!-- never closed", 1, 17),
        ("caf\udce9", 1, 4),
    ],
)
def test_size_is_counted_as_the_client_counts_it(text, lines, units):
    assert measure(text) == (lines, units, len(text))


def test_two_hundred_lines_load_besides_frontmatter_and_comments():
    fits = "---\nk: v\n---\n\n" + "x\n" * 100 + "<!--\nnote\n-->\n" + "x\n" * 99 + "last"
    assert measure(fits).fraction == 1
    assert loaded(fits + "\nlost\n") == fits


@pytest.mark.parametrize(("letter", "width"), [("x", 1), ("字", 1), ("😀", 2)])
def test_the_size_limit_is_in_utf16_units_and_cuts_whole_lines(letter, width):
    fits = "a\n" + letter * ((MAX_UNITS - 2) // width)
    assert loaded(fits + "\n") == fits + "\n"
    assert loaded(fits + "\nlost") == fits
    assert loaded(fits + "x") == "a"


def test_an_overlong_first_line_is_cut_in_the_middle():
    assert loaded("x" * 30_000 + "\nlost") == "x" * MAX_UNITS
    assert loaded("x" + "😀" * 20_000) == "x" + "😀" * 12_499


def test_mentions_give_line_section_hook_and_whether_they_load():
    text = "\ufeff# Memory\r\n## Rules\r\n- [A](a.md) — one,\r\n  see b.md\r\n"
    assert named(text + "x\r\n" * 196 + "- [B](b.md): two") == [
        Mention("a.md", 3, True, "Rules", "one, see b.md", label="A"),
        Mention("b.md", 4, True, "Rules", "", own=False),
        Mention("b.md", 201, False, "Rules", "two", label="B"),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "* 🔥 **[A](a.md)** - hook",
        "1. Deploy rule: [A](a.md) – hook",
        "- `a.md` — hook",
        "a.md: hook",
        "- [[a]] hook",
        "| 1 | [A](a.md) | hook | ok |",
        "- [A][id] — hook\n\n[id]: a.md",
    ],
)
def test_the_hook_is_found_in_each_style(line):
    assert named(line)[0] == Mention("a.md", 1, True, "", "hook", label="A" * ("[A]" in line))


def test_examples_and_links_to_itself_name_nothing():
    text = "---\nsee: a.md\n---\n<!-- - [A](a.md) -->\n```\n- [B](b.md)\n```\n[top](MEMORY.md)\n"
    assert named(text) == []
