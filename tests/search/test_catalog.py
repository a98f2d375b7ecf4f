import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memtend.base.errors import DamagedDatabaseError
from memtend.folder.entry import FileState
from memtend.folder.index import Mention
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from tests.search.support import feed, paths
from tests.support import SAMPLE_INDEX, entry_text


def test_entries_come_in_the_order_of_the_index(catalog):
    assert [(entry.path, entry.placement) for entry in catalog.entries()] == [
        ("feedback_real_db.md", "loaded"),
        ("feedback_no_force_push.md", "loaded"),
        ("project_checkout.md", "loaded"),
        ("reference_latency.md", "loaded"),
        ("user_role.md", "unindexed"),
    ]
    assert (catalog.count(), catalog.mark) == (5, "first")
    assert paths(catalog.documents()) == ["MEMORY.md"]


@pytest.mark.parametrize("count", [2, 4, 5, 9])
def test_the_first_entries_are_the_start_of_the_list(catalog, count):
    assert catalog.first_entries(count) == catalog.entries()[:count]


def test_bodies_are_kept_without_their_headers(catalog):
    assert catalog.body("user_role.md").strip() == "Explain frontend ideas fully."
    assert dict(catalog.bodies()) == {path: catalog.body(path) for path in paths(catalog.entries())}
    assert catalog.body("MEMORY.md") == SAMPLE_INDEX
    assert catalog.body("unknown.md") == ""


def test_the_list_shows_what_another_process_changed(catalog, tmp_path):
    catalog.entries()
    with closing(Catalog(tmp_path / "cache.db")) as other:
        feed(other, {"user_role.md": entry_text("role", "Changed"), "MEMORY.md": None})
    assert catalog.entries()[-1].description == "Changed"
    assert {entry.placement for entry in catalog.entries()} == {"unindexed"}


def test_entries_past_the_limit_are_cut(catalog):
    feed(catalog, {"MEMORY.md": SAMPLE_INDEX + "- filler\n" * 200 + "- [Me](user_role.md) — who\n"})
    state = catalog.index_state()
    assert (state.path, state.lines, state.cut) == ("MEMORY.md", 212, ["user_role.md"])
    assert state.fraction > 1
    assert catalog.index_line("user_role.md") == Mention(
        "user_role.md", 212, False, "Reference", "who", label="Me"
    )


def test_a_passing_mention_loads_an_entry_but_is_not_its_line(catalog):
    passing = "Before anything else, do read user_role.md and keep it in mind.\n"
    feed(catalog, {"MEMORY.md": passing + "- filler\n" * 200 + "- [Me](user_role.md) — who\n"})
    assert catalog.index_line("user_role.md") == Mention(
        "user_role.md", 202, True, "", "who", label="Me"
    )


def test_other_indexes_give_a_secondary_place(catalog):
    line = "- [Me](../user_role.md)\n- [DB](../feedback_real_db.md)\n"
    feed(catalog, {"people/index.md": line})
    assert catalog.entry("user_role.md").placement == "secondary"
    assert catalog.entry("feedback_real_db.md").placement == "loaded"
    assert catalog.indexes_naming("feedback_real_db.md") == ["MEMORY.md", "people/index.md"]


def test_the_plain_index_takes_over_when_the_main_one_goes(catalog):
    feed(catalog, {"index.md": "- [Me](user_role.md)\n"})
    assert catalog.entry("user_role.md").placement == "secondary"
    feed(catalog, {"MEMORY.md": None})
    assert catalog.entry("user_role.md").placement == "loaded"
    assert catalog.index_state().path == "index.md"


def test_the_archive_is_apart_and_its_index_places_nothing(catalog):
    archive = {".archive/old.markdown": "Old.", ".archive/INDEX.markdown": "- [Me](user_role.md)\n"}
    feed(catalog, archive)
    assert paths(catalog.entries(archived=True)) == [".archive/old.markdown"]
    assert catalog.count() == len(catalog.entries()) == 5
    assert not catalog.entry("user_role.md").indexed


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("later.md", "[x](later.md)"),
        ("later.md", "[[Free Title]]"),
        ("project_markdown.md", "[[Markdown]]"),
        ("deep/Later_One.md", "[[later-one]]"),
        ("my later notes.md", "see my later notes.md"),
        ("my later notes.md", "[x](my%20later%20notes.md)"),
        ("部署规则.md", "详见部署规则.md"),
        ("later.md", "详见later.md"),
    ],
)
def test_a_link_works_once_its_target_exists(empty, path, link):
    feed(empty, {"source.md": link, "MEMORY.md": f"- {link}\n"})
    assert empty.links("source.md") == []
    feed(empty, {path: entry_text("Free Title", "")})
    assert empty.links("source.md") == empty.links("MEMORY.md") == [path]
    assert empty.backlinks(path) == ["source.md"]
    assert empty.entry(path).placement == "loaded"
    feed(empty, {path: None})
    assert empty.links("source.md") == empty.links("MEMORY.md") == []


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("a/notes.md", ["a/notes.md"]),
        ("a/notes", ["a/notes.md"]),
        ("notes", ["a/notes.md", "b/notes.md"]),
        ("Notes", ["named.md"]),
        ("NAMED", ["named.md"]),
        ("old.md", [".archive/old.markdown", ".archive/old~2.markdown"]),
        ("old~2", [".archive/old~2.markdown"]),
        ("note", []),
        ("\udcff", []),
    ],
)
def test_lookup_prefers_the_plainest_reading(empty, reference, expected):
    archived = [f".archive/{stem}.markdown" for stem in ("named", "old", "old~2")]
    feed(empty, dict.fromkeys(["a/notes.md", "b/notes.md", *archived], "Text."))
    feed(empty, {"named.md": entry_text("Notes", "")})
    assert paths(empty.lookup(reference)) == expected


def test_names_and_bytes_that_are_not_utf8_hide_nothing(catalog):
    odd = "caf\udce9.md"
    feed(catalog, {odd: b"cr\xe8me \0 walrus [[role]]", "MEMORY.md": b"- [\xff](caf%E9.md) \xfe\n"})
    assert catalog.entry(odd).problem
    assert catalog.entry(odd).indexed
    assert paths(search(catalog, "walrus \udce9")) == catalog.backlinks("user_role.md") == [odd]


def test_an_unread_file_is_listed_with_its_problem(empty):
    empty.update([FileState("huge.md", None, problem="Too large.")], "m")
    assert [entry.problem for entry in empty.entries()] == ["Too large."]


def test_a_failed_update_changes_nothing(catalog):
    def states():
        yield FileState("user_role.md", None)
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        catalog.update(states(), "second")
    assert (catalog.count(), catalog.mark) == (5, "first")


def test_reset_leaves_nothing(catalog):
    catalog.reset()
    assert (catalog.mark, catalog.entries(), search(catalog, "database")) == ("", [], [])
    assert catalog.index_state() == (None, 0, 0, [])


@pytest.mark.parametrize("change", ["PRAGMA user_version = 99", "UPDATE state SET format = 0", ""])
def test_a_cache_that_cannot_be_used_opens_empty(catalog, tmp_path, change):
    catalog.close()
    if change:
        with closing(sqlite3.connect(tmp_path / "cache.db", isolation_level=None)) as connection:
            connection.execute(change)
    else:
        (tmp_path / "cache.db").write_bytes(b"rubbish" * 1000)
    with closing(Catalog(tmp_path / "cache.db")) as reopened:
        assert (reopened.mark, reopened.entries()) == ("", [])


def test_damage_that_shows_later_empties_the_cache(catalog, tmp_path):
    catalog.close()
    with closing(sqlite3.connect(tmp_path / "cache.db")) as connection:
        [(page, size)] = connection.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'texts'"
        )
    with (tmp_path / "cache.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(DamagedDatabaseError):
        catalog.body("user_role.md")
    assert catalog.mark == ""


def test_scrub_leaves_no_trace(catalog, tmp_path):
    line = "- [Quokka](secret.md) — quokka\n"
    feed(catalog, {"secret.md": "quokka [[quokka]]", "MEMORY.md": SAMPLE_INDEX + line})
    feed(catalog, {"secret.md": None, "MEMORY.md": SAMPLE_INDEX})
    catalog.scrub()
    assert not any(b"uokka" in file.read_bytes() for file in tmp_path.glob("cache.db*"))
    assert search(catalog, "postgres")


def test_another_thread_can_read(catalog):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(catalog.entries).result() == catalog.entries()


def test_reading_loads_no_parser(catalog, tmp_path):
    script = """
import pathlib, sys
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from memtend.search.recall import recall
catalog = Catalog(pathlib.Path(sys.argv[1]))
assert catalog.entries() and search(catalog, "database") and recall(catalog, "force push a branch")
print(*sys.modules)
"""
    command = [sys.executable, "-c", script, tmp_path / "cache.db"]
    loaded = set(subprocess.check_output(command, text=True).split())
    heavy = {"yaml", "frontmatter", "rapidfuzz", "memtend.folder.links", "memtend.folder.index"}
    assert not loaded & heavy
