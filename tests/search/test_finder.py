import time

import pytest

from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.search.finder import Names, in_texts, parse, reason_for
from tests.search.support import feed
from tests.support import SAMPLE_INDEX, entry_text

ENTRIES = [
    Entry("a.md", "a", type="feedback", placement="loaded", modified=time.time()),
    Entry("b.md", "b", type="Field Note", placement="cut", status="ON HOLD"),
    Entry("c.md", "c", problem="not UTF-8", modified=time.time() - 10 * DAY),
]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("Type:Feedback", "a"),
        ("type:field-note", "b"),
        ("type:none", "c"),
        ("status:on-hold", "b"),
        ("newer:1w", "a"),
        ("older:1w newer:1y", "c"),
        ("is:new", "b"),
        ("is:cut", "b"),
        ("is:unindexed is:broken", "c"),
    ],
)
def test_filters(typed, kept):
    wanted = parse(f"some {typed} words", ["Field Note"])
    assert wanted.words == "some words"
    assert [entry.name for entry in wanted.narrow(ENTRIES, {"b.md"})] == [kept]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("kind:user", "no filter kind:"),
        ("type:feed", "user feedback"),
        ("is:", "archived new"),
        ("older:soon", "an age or a date"),
    ],
)
def test_an_unknown_filter_is_said(typed, said):
    with pytest.raises(MemtendError, match=said):
        parse(typed, [])


@pytest.mark.parametrize("typed", ["https://a.example", "std::vec", "app.py:12", "Why:", "12:30"])
def test_other_colons_are_text(typed):
    assert parse(typed) == (typed, (), ())


@pytest.mark.parametrize(
    ("name", "label", "title"),
    [
        ("real-db", "Use a **real** `DB`", "Use a real DB"),
        ("real-db", "feedback_x.md", "Real db"),
        ("feedback_no_mocks", "feedback_x", "No mocks"),
        ("outage-2026-01-31", "", "Outage 2026-01-31"),
        ("iOS_builds", "", "iOS builds"),
        ("Hand-written title", "", "Hand-written title"),
        ("--", "", "--"),
    ],
)
def test_titles(name, label, title):
    assert Entry("feedback_x.md", name, label=label).title == title


def test_labels_and_sections_follow_the_index(catalog):
    def told():
        entry = catalog.entry("feedback_real_db.md")
        return entry.section, entry.title

    assert told() == ("Feedback", "Use a real DB")
    feed(catalog, {"feedback_real_db.md": entry_text("real-db", "Reworded")})
    assert told() == ("Feedback", "Use a real DB")
    feed(catalog, {"MEMORY.md": SAMPLE_INDEX.replace("Feedback", "Rules").replace("Use a", "A")})
    assert told() == ("Rules", "A real DB")
    feed(catalog, {"MEMORY.md": None})
    assert told() == ("", "Real db")


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("firing", ""), ("frng", ""), ("firing slow", "…the oven slowly"), ("kiln", "kiln")],
)
def test_a_reason_is_given_where_the_title_shows_none(typed, reason):
    entry = Entry("a.md", "kiln", "Always heat up the oven slowly", label="Firing times")
    assert reason_for(entry, typed) == reason


def test_names_follow_a_changing_list():
    names, first = Names(), Entry("a.md", "kiln", label="Firing times")
    names.learn([first, Entry("b.md", "glaze")])
    assert (names.find("firing"), names.find("firing glaze")) == ([first], [])
    names.learn([newer := first._replace(modified=1)])
    assert (names.find("kiln"), names.find("glaze")) == ([newer], [])
    names.learn([renamed := first._replace(label="Cooling")])
    assert names.find("cooling") == [renamed]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("typed", "line"),
    [("migrati", 9), ("POLICIES", 8), ("run polic", 8), ("cafe", 10), ("数据库", 11), ("kiln", 0)],
)
def test_the_matching_line_is_numbered_as_in_the_file(empty, typed, line, newline):
    body = "Running has policies.\nNo migrations on Friday.\nMeet at the café.\n先备份数据库再说\n"
    text = entry_text("kiln", "About firing", body=body).replace("\n", newline)
    feed(empty, {"a.md": text, "b.md": entry_text("other", "Else", body="A police migrant.\n")})
    among = {entry.path: entry for entry in empty.entries()}
    found = [m for m in in_texts(empty, typed, among, lambda _: text) if m.entry.path == "a.md"]
    assert [match.line for match in found] == [line - 1 if line else None]
    assert found[0].quote.strip("…") in (text.splitlines()[line - 1] if line else "About firing")


@pytest.mark.parametrize("typed", ['"', "a* OR (", "NEAR(", "postgres zebra", "x" * 5000, "\0"])
def test_what_is_typed_is_never_syntax(catalog, typed):
    among = {entry.path: entry for entry in catalog.entries()}
    assert not [*in_texts(catalog, typed + " qqq", among, catalog.body)]
