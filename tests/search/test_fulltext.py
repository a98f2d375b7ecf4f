import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.folder.entry import FileState
from memtend.search.fulltext import SNIPPET_LENGTH, search
from memtend.search.hits import Filter
from tests.search.support import feed, paths
from tests.support import SAMPLE_INDEX, entry_text

FILLER = "Nothing of note happened here. " * 60


def test_a_whole_sentence_finds_its_entry_and_shows_why(catalog):
    [best, *_] = search(catalog, "why did we stop mocking in the migrations?")
    assert best.path == "feedback_real_db.md"
    assert best.snippet.startswith("**Why:** mocks hid a bad migration.")


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("deployed", "deploying"),
        ("Crème brûlée", "creme"),
        ("resume", "RÉSUMÉ"),
        ("cafe\u0301", "café"),
        ("İstanbul", "İSTANBUL"),
        ("Новый релиз", "новый"),
        ("max_retry_count", "retry"),
        ("parseHTTPHeader", "http"),
        ("parseHTTPHeader", "parsehttpheader"),
        ("the walrus pool", "WalrusPool"),
        ("src/walrus.py", "walrus"),
        ("部署之前必须运行测试", "怎么运行测试"),
        ("部署之前必须运行测试", "试"),
        ("使用Walrus数据库", "walrus"),
        ("データベースの移行", "移行"),
        ("데이터베이스를 사용한다", "데이터베이스"),
        ("ｗａｌｒｕｓ", "walrus"),
        ("who were they", "were they"),
    ],
)
def test_a_word_is_found_however_it_is_written(catalog, written, asked):
    feed(catalog, {"x.md": entry_text("x", "y", body=f"{FILLER}{written} {FILLER}")})
    [best, *_] = search(catalog, asked)
    assert best.path == "x.md"
    assert written in best.snippet
    assert len(best.snippet) <= SNIPPET_LENGTH


def test_header_and_hook_count_for_more_than_the_body(catalog):
    files = {name: entry_text("n", "plain", body="plain") for name in ("a.md", "b.md", "c.md")}
    files["a.md"] = entry_text("n", "plain", body="plain walrus")
    files["c.md"] = entry_text("n", "plain walrus", body="plain")
    feed(catalog, files | {"MEMORY.md": "- [B](b.md) — walrus\n"})
    assert paths(search(catalog, "walrus")) == ["c.md", "b.md", "a.md"]


def test_documents_are_searched_but_come_after_entries(catalog):
    index = SAMPLE_INDEX + "\n## Notes\nThe walrus sleeps on Fridays.\n"
    feed(
        catalog,
        {"MEMORY.md": index, "message.md": "A walrus.", "z.md": f"Hi. Walrus. {FILLER[:90]}"},
    )
    assert paths(search(catalog, "walrus", limit=1)) == ["z.md"]
    assert set(paths(search(catalog, "walrus"))) == {"z.md", "MEMORY.md", "message.md"}
    assert paths(search(catalog, "payment feedback", limit=9)).count("MEMORY.md") == 0


def test_filters_reach_past_any_number_of_better_hits(empty):
    feed(empty, {f"{number}.md": entry_text("walrus", "walrus") for number in range(80)})
    body = FILLER + "walrus"
    feed(empty, {"u.md": entry_text("u", "ON HOLD: u", "user", body), ".archive/a.markdown": body})
    empty.update([FileState("new.md", body.encode(), modified=100)], "m")
    for where, expected in [
        (Filter(type="User"), "u.md"),
        (Filter(status="on-hold"), "u.md"),
        (Filter(archived=True), ".archive/a.markdown"),
        (Filter(newer_than=50), "new.md"),
    ]:
        assert paths(search(empty, "walrus", where=where)) == [expected]
    assert len(set(paths(search(empty, "walrus", 100, Filter(older_than=50))))) == 81


@pytest.mark.parametrize(
    "text", ['"postgres', "postgres NOT postgres", "title:postgres*", "^(postgres"]
)
def test_nothing_is_query_syntax(catalog, text):
    assert "feedback_real_db.md" in paths(search(catalog, text))


@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_can_be_asked(catalog, text):
    assert "feedback_real_db.md" in paths(search(catalog, f"postgres {text}"))


def test_a_question_after_a_huge_paste_still_counts(catalog):
    log = " ".join(f"line{number}" for number in range(200_000))
    assert paths(search(catalog, f"{log} is it postgres?")) == ["feedback_real_db.md"]
