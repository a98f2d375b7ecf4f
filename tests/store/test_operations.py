import os

import pytest

from memtend import AmbiguousEntryError, ConflictError, EntryNotFoundError, MemtendError, Store
from memtend.store.rename import names_of_old_type
from tests.platforms import WINDOWS
from tests.support import SAMPLE_INDEX, contents, entry_text, save_like_the_agent, write_files

REAL_DB_LINE = (
    "- [Use a real DB](feedback_real_db.md) — integration tests never mock the database\n"
)
LONG_AGO_NS = 1_600_000_000_123_456_700  # Windows counts in steps of 100.


def index_of(folder):
    return (folder / "MEMORY.md").read_text()


def test_looking_changes_nothing(folder):
    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*")}

    before = contents(folder), state(), folder.stat().st_mtime_ns
    with Store.open(folder) as store:
        assert len(store.entries()) == store.status().entries == 5
        assert store.find("realdb")[0].path == store.search("postgres")[0].path
    assert (contents(folder), state(), folder.stat().st_mtime_ns) == before


@pytest.mark.parametrize("reference", ["feedback_real_db.md", "feedback_real_db", "real-db"])
def test_an_entry_goes_by_path_stem_or_name(store, reference):
    assert store.entry(reference).path == "feedback_real_db.md"


def test_an_ambiguous_reference_lists_the_candidates(store, folder):
    write_files(folder, {"a/notes.md": "A", "b/notes.md": "B"})
    with pytest.raises(AmbiguousEntryError) as caught:
        store.prune("notes")
    assert caught.value.candidates == ["a/notes.md", "b/notes.md"]


def test_add_puts_a_line_in_the_section_of_its_type(store, folder):
    entry = store.add(type="feedback", name="small commits", description="One idea each", body="Hi")
    assert (entry.path, entry.indexed) == ("feedback_small_commits.md", True)
    line = "- [small commits](feedback_small_commits.md) — One idea each\n"
    assert index_of(folder) == SAMPLE_INDEX.replace("\n## Projects", line + "\n## Projects")


def test_add_never_overwrites(store, folder):
    before = (folder / "feedback_real_db.md").read_bytes()
    assert store.add(type="feedback", name="real db", description="d").path != "feedback_real_db.md"
    assert (folder / "feedback_real_db.md").read_bytes() == before


def test_add_starts_an_index_only_in_an_empty_folder(tmp_path):
    empty, plain = tmp_path / "empty", write_files(tmp_path / "plain", {"notes.md": "# Notes"})
    empty.mkdir()
    assert Store.open(empty).add(type="user", name="role", description="d").indexed
    assert not Store.open(plain).add(type="user", name="role", description="d").indexed
    assert not (plain / "MEMORY.md").exists()


@pytest.mark.parametrize("name", ["../outside", "/tmp/outside", "a/../../outside", ".hidden"])
def test_no_name_leads_out_of_the_folder(store, folder, name):
    assert "/" not in store.add(type="user", name=name, description="d").path
    with pytest.raises(MemtendError):
        store.rename("real-db", name)
    with pytest.raises(MemtendError):
        store.save(f"{name}.md", "text")
    assert [path.name for path in folder.parent.iterdir()] == ["memory"]


def test_archive_moves_the_file_and_its_line(store, folder):
    text = store.read("real-db")
    store.archive("real-db")
    assert (folder / ".archive/feedback_real_db.markdown").read_text() == text
    assert index_of(folder) == SAMPLE_INDEX.replace(REAL_DB_LINE, "")
    assert REAL_DB_LINE in (folder / ".archive/INDEX.markdown").read_text()
    assert [entry.name for entry in store.entries(archived=True)] == ["real-db"]


@pytest.mark.parametrize("remove", [Store.archive, Store.prune])
def test_a_restored_line_returns_to_its_section(store, folder, remove):
    before = contents(folder)
    remove(store, "real-db")
    save_like_the_agent(folder / "MEMORY.md", index_of(folder) + "\nA later remark.\n")
    store.restore("real-db")
    assert contents(folder) == before | {"MEMORY.md": f"{SAMPLE_INDEX}\nA later remark.\n".encode()}
    assert not (folder / ".archive").exists()


def test_the_archive_restores_lines_without_any_history(store, folder):
    store.archive("real-db", "checkout-v2")
    with Store.open(folder.rename(folder.with_name("copy"))) as copy:
        copy.restore("real-db", "checkout-v2")
        assert sorted(copy.read("MEMORY.md").splitlines()) == sorted(SAMPLE_INDEX.splitlines())
        assert copy.catalog.index_line("feedback_real_db.md").section == "Feedback"


def test_two_entries_of_one_name_both_survive_the_archive(store, folder):
    first = store.read("real-db")
    store.archive("real-db")
    store.add(type="feedback", name="real db", description="the second")
    second = store.archive("feedback_real_db.md").paths[0]
    assert "the second" in store.read(".archive/INDEX.markdown")
    store.restore(second)
    store.restore(".archive/feedback_real_db.markdown")
    assert store.read("feedback_real_db-2.md") == first
    assert store.catalog.index_line("feedback_real_db.md").hook == "the second"
    assert store.catalog.index_line("feedback_real_db-2.md").hook.startswith("integration tests")


def test_a_role_folder_keeps_its_own_index(store, folder):
    index = "# Role\n- [Rule](rule.md) — be brief\n- [Other](other.md) — more\n"
    write_files(folder, {"qa/MEMORY.md": index, "qa/rule.md": "Rule", "qa/other.md": "Other"})
    store.archive("qa/rule.md")
    assert "rule.md" not in store.read("qa/MEMORY.md")
    store.restore("qa/rule.md")
    assert (store.read("qa/MEMORY.md"), index_of(folder)) == (index, SAMPLE_INDEX)


def test_rename_takes_index_line_and_links_along(store, folder):
    store.rename("latency-board", "reference_dashboard")
    assert index_of(folder) == SAMPLE_INDEX.replace("reference_latency", "reference_dashboard")
    assert "[the board](reference_dashboard.md)" in store.read("checkout-v2")
    assert [change.action for change in store.log("latency-board")] == ["rename", "found"]


def test_a_name_that_repeats_the_file_name_is_renamed_with_its_wikilinks(store):
    store.rename("real-db", "feedback_use_postgres.md")
    assert store.entry("feedback_use_postgres.md").name == "use-postgres"
    assert "[[use-postgres]]" in store.read("checkout-v2")


@pytest.mark.parametrize("name", ["user_role", "MEMORY.md", "message"])
def test_rename_refuses_a_name_that_is_taken_or_special(store, folder, name):
    before = contents(folder)
    with pytest.raises(MemtendError):
        store.rename("real-db", name)
    assert contents(folder) == before


def test_retype_changes_the_type_and_nothing_else(store, folder):
    before = contents(folder)
    store.retype("real-db", "project")
    text = before["feedback_real_db.md"].replace(b"type: feedback", b"type: project")
    assert contents(folder) == before | {"feedback_real_db.md": text}
    stale = names_of_old_type(store, "feedback_real_db.md", "project")
    assert stale == ["file name", "index section"]


def test_retype_can_take_file_name_and_section_along(store):
    assert store.retype("real-db", "project", follow=True).paths[0] == "project_real_db.md"
    assert store.catalog.index_line("project_real_db.md").section == "Projects"


def test_tidying_does_not_make_an_entry_look_fresh(store, folder):
    file = folder / "feedback_real_db.md"
    os.utime(file, ns=(LONG_AGO_NS, LONG_AGO_NS))
    file.chmod(0o600)
    store.retype("real-db", "user")
    store.archive("real-db")
    store.restore("real-db")
    assert WINDOWS or file.stat().st_mode & 0o777 == 0o600
    store.prune("real-db")
    store.restore("real-db")
    assert file.stat().st_mtime_ns == LONG_AGO_NS


@pytest.mark.parametrize("index", [True, False])
def test_describe_updates_the_index_line_on_request(store, folder, index):
    store.describe("real-db", "See PR #12: no mocks", index=index)
    assert store.entry("real-db").description == "See PR #12: no mocks"
    assert ("— See PR #12: no mocks\n" in index_of(folder)) is index


def test_an_unindexed_entry_gets_a_line_only_when_asked(store):
    store.retype("role", "reference")
    store.archive("role")
    store.restore("role")
    assert not store.entry("role").indexed
    store.add_to_index("role")
    assert store.entry("role").indexed


def test_save_merges_with_what_the_agent_wrote_meanwhile(store, folder):
    base = store.read("real-db")
    save_like_the_agent(folder / "feedback_real_db.md", base + "\nThe agent's line.\n")
    store.save("feedback_real_db.md", base.replace("Postgres", "MySQL"), base=base)
    assert store.read("real-db") == base.replace("Postgres", "MySQL") + "\nThe agent's line.\n"


def test_save_refuses_a_true_conflict_and_shows_both_sides(store, folder):
    base = store.read("real-db")
    save_like_the_agent(folder / "feedback_real_db.md", base.replace("Postgres", "SQLite"))
    with pytest.raises(ConflictError) as caught:
        store.save("feedback_real_db.md", base.replace("Postgres", "MySQL"), base=base)
    assert "MySQL" in caught.value.merged
    assert "SQLite" in caught.value.merged
    assert "SQLite" in store.read("real-db")


def test_a_bulk_action_with_one_bad_name_does_nothing(store, folder):
    before = contents(folder)
    with pytest.raises(EntryNotFoundError):
        store.prune("real-db", "no such entry")
    assert contents(folder) == before


@pytest.mark.parametrize("remove", [Store.archive, Store.prune, Store.forget])
def test_the_index_cannot_be_removed(store, remove):
    with pytest.raises(MemtendError, match="is an index"):
        remove(store, "MEMORY.md")


def test_bytes_that_are_not_utf8_survive_a_retype(store, folder):
    data = entry_text("latin", "d").encode() + b"caf\xe9\r\n"
    write_files(folder, {"latin.md": data})
    store.retype("latin", "user")
    assert (folder / "latin.md").read_bytes() == data.replace(b"project", b"user")
