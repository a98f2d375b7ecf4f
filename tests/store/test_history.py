import os
import random
import shutil
import time

import pytest

from memtend import ConflictError, EntryNotFoundError, MemtendError, Store
from memtend.base.paths import data_home
from memtend.history.history import mass_deletion
from memtend.search import rows
from memtend.store import forget
from tests.support import SAMPLE_INDEX, contents, entry_text, save_like_the_agent, write_files


def edit_outside(file, old, new):
    save_like_the_agent(file, file.read_text().replace(old, new))


def delete_outside(folder, *paths):
    lines = (folder / "MEMORY.md").read_text().splitlines(keepends=True)
    for path in paths:
        (folder / path).unlink()
        lines = [line for line in lines if f"({path})" not in line]
    save_like_the_agent(folder / "MEMORY.md", "".join(lines))


@pytest.fixture
def store(store):
    store.catch_up()
    return store


def test_changes_made_while_nothing_was_looking_are_caught_up(store, folder):
    write_files(folder, {"new.md": "New"})
    edit_outside(folder / "user_role.md", "React", "Vue")
    (folder / "reference_latency.md").unlink()
    (folder / "project_checkout.md").rename(folder / "project_pay.md")
    with Store.open(folder) as reopened:
        reopened.catch_up()
        assert {(c.actor, c.action, c.path) for c in reopened.history.unseen()} == {
            ("outside", "add", "new.md"),
            ("outside", "edit", "user_role.md"),
            ("outside", "delete", "reference_latency.md"),
            ("outside", "rename", "project_pay.md"),
        }


def test_a_change_that_keeps_size_and_mtime_is_still_seen(store, folder):
    file = folder / "user_role.md"
    status = file.stat()
    file.write_text(file.read_text().replace("React", "Elixi"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert [change.path for change in store.catch_up()] == ["user_role.md"]


def test_undo_and_redo_work_across_restarts(folder):
    states = [contents(folder)]
    for act in (lambda s: s.archive("real-db"), lambda s: s.retype("role", "project")):
        act(Store.open(folder))
        states.append(contents(folder))
    for step, state in [(Store.undo, 1), (Store.undo, 0), (Store.redo, 1), (Store.redo, 2)] * 2:
        step(Store.open(folder))
        assert contents(folder) == states[state]


def test_a_new_action_ends_redo(store):
    store.prune("real-db")
    store.undo()
    store.archive("role")
    with pytest.raises(MemtendError, match="nothing to redo"):
        store.redo()


def test_undo_takes_back_only_your_own_actions(store, folder):
    Store.open(folder, actor="agent").prune("real-db")
    with pytest.raises(MemtendError, match="nothing to undo"):
        store.undo()


def test_undo_keeps_a_later_change_to_other_lines(store, folder):
    store.retype("real-db", "project")
    edit_outside(folder / "feedback_real_db.md", "Postgres", "MySQL")
    store.undo()
    assert store.entry("real-db").type == "feedback"
    assert "MySQL" in store.read("real-db")


def test_undo_never_overwrites_a_later_change_and_then_moves_on(store, folder):
    store.prune("role")
    path = store.add(type="user", name="editor", description="Uses vim").path
    edit_outside(folder / path, "vim", "emacs")
    before = contents(folder)
    with pytest.raises(ConflictError, match="changed since"):
        store.undo()
    assert contents(folder) == before
    assert store.undo().summary == "undo prune user_role.md"


def test_undo_of_a_prune_refuses_to_replace_a_new_file(store, folder):
    store.prune("role")
    write_files(folder, {"user_role.md": "Written since"})
    with pytest.raises(ConflictError):
        store.undo()
    assert store.read("user_role.md") == "Written since"


def test_undo_finds_a_place_for_the_line_in_a_rewritten_index(store, folder):
    store.prune("real-db")
    save_like_the_agent(folder / "MEMORY.md", "# All new\n\n- [Pay](project_checkout.md) — v2\n")
    store.undo()
    assert store.entry("real-db").indexed
    assert store.read("MEMORY.md").count("project_checkout.md") == 1


def test_one_version_can_be_read_and_restored(store, folder):
    original = store.read("role")
    edit_outside(folder / "user_role.md", "React", "Vue")
    first = store.log("role")[-1].id
    assert store.read("role", version=first) == original
    store.restore("role", version=first)
    assert store.read("role") == original
    with pytest.raises(EntryNotFoundError, match="no version"):
        store.restore("real-db", version=first)


def test_each_outside_change_reverts_alone_with_its_index_line(store, folder):
    before = contents(folder)
    delete_outside(folder, "feedback_real_db.md")
    write_files(folder, {"guess.md": entry_text("guess", "8 of 9 done")})
    edit_outside(
        folder / "MEMORY.md", "\n## Reference", "- [Guess](guess.md) — done\n\n## Reference"
    )
    (folder / "reference_latency.md").rename(folder / "slow.md")
    edit_outside(folder / "MEMORY.md", "reference_latency.md", "slow.md")
    for change in store.catch_up():
        if change.path != "MEMORY.md":
            store.revert(change.id)
    assert contents(folder) == before


def test_a_mass_deletion_is_noticed_and_restored_keeping_later_edits(tmp_path):
    paths = [f"entry_{number}.md" for number in range(40)]
    index = "".join(f"- [{path}]({path}) — about it\n" for path in paths)
    files = {path: entry_text(path[:-3], "d", body=path) for path in paths}
    folder = write_files(tmp_path / "memory", files | {"MEMORY.md": index})
    store = Store.open(folder)
    store.catch_up()
    delete_outside(folder, *paths[3:26])
    store.catch_up()
    edit_outside(folder / "MEMORY.md", "(entry_30.md) — about it", "(entry_30.md) — later")
    store.catch_up()

    deletions = mass_deletion(store.history.unseen())
    assert {change.path for change in deletions} == set(paths[3:26])
    store.revert(*(change.id for change in deletions))
    later_index = index.replace("(entry_30.md) — about it", "(entry_30.md) — later")
    assert {p: data.decode() for p, data in contents(folder).items()} == files | {
        "MEMORY.md": later_index
    }
    assert not mass_deletion(store.history.unseen())


def test_an_entry_whose_line_went_first_is_restored_with_it(store, folder):
    save_like_the_agent(folder / "MEMORY.md", SAMPLE_INDEX.replace("feedback_real_db.md", "x.md"))
    store.catch_up()
    (folder / "feedback_real_db.md").unlink()
    store.restore("real-db")
    assert store.entry("real-db").indexed


def test_the_whole_folder_comes_back_as_of_a_time_even_when_it_is_gone(store, folder):
    store.archive("role")
    then, moment = contents(folder), time.time()
    store.rename("real-db", "moved")
    store.add(type="user", name="later", description="d")
    shutil.rmtree(folder)
    with Store.open(folder) as reopened:
        assert ("bring back", "feedback_real_db.md") in reopened.rewind_preview(moment)
        reopened.rewind(moment)
    assert contents(folder) == then


def test_a_draft_is_kept_in_history_only(store, folder):
    before = contents(folder)
    store.keep_draft("user_role.md", "Unsaved words")
    assert store.read("role", version=store.log("role")[0].id) == "Unsaved words"
    assert (contents(folder), store.history.recent(10)) == (before, [])


@pytest.mark.parametrize("first", [None, Store.archive, Store.prune])
def test_forget_leaves_no_trace_in_folder_history_or_cache(store, folder, first):
    store.add(type="user", name="quagga", description="zebrafinch", body="xylophonic\n")
    edit_outside(folder / "user_quagga.md", "xylophonic", "xylophonic marmoset")
    store.rename("quagga", "user_okapi")
    store.describe("real-db", "A change in between")
    if first:
        first(store, "user_okapi")
    store.forget("user_okapi")

    versions = [store.history.text(blob) for (blob,) in store.history.database.rows(
        "SELECT id FROM blobs")]  # fmt: skip
    raw = [*contents(folder).values(), *contents(data_home()).values()]
    for word in ("quagga", "okapi", "zebrafinch", "xylophon", "marmoset"):
        assert not any(word in text for text in versions)
        assert not any(word.encode() in data for data in raw)
    assert store.undo().summary == "undo describe feedback_real_db.md"
    assert store.read("real-db", version=store.log("real-db")[-1].id)


def test_forget_names_a_copy_that_remains(store, folder):
    shutil.copy(folder / "user_role.md", folder / "copy.md")
    [remaining] = store.forget("user_role.md")
    assert "copy.md" in remaining


def test_many_small_edits_cost_little_more_than_the_edits(store, folder):
    noise = random.Random(1)
    lines = [f"- fact {number}: {noise.randbytes(20).hex()}\n" for number in range(500)]
    for edit in range(250):
        lines[edit] = f"- changed {edit}\n"
        save_like_the_agent(folder / "facts.md", "".join(lines))
        store.catch_up(["facts.md"])
    assert store.history.database.value("SELECT sum(length(data)) FROM blobs") < 45_000
    log = store.log("facts.md")
    assert store.read("facts.md", version=log[50].id).count("changed") == 200


def test_forget_parses_neither_other_entries_nor_the_index_of_earlier_days(store, monkeypatch):
    for number in range(12):
        store.add(type="user", name=f"older-{number}", description="Stays")
    store.add(type="user", name="newest", description="Goes")
    parsed, rewritten = [], []
    parse, remove = rows.parse_entry, forget.remove_entries
    monkeypatch.setattr(rows, "parse_entry", lambda s: parsed.append(s.path) or parse(s))
    monkeypatch.setattr(forget, "remove_entries", lambda *a: rewritten.append(a) or remove(*a))
    mark = store.history.mark
    store.forget("newest")
    assert len(set(parsed)) <= 2
    assert len(rewritten) == 1
    assert store.catalog.mark == store.history.mark != mark


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("user_Tax Id.md", "[it](user_tax%20id.md)"),
        ("user_tax_id.md", "[[Tax Id]]"),
        ("Übung.md", "[it](%C3%BCbung.md)"),
    ],
)
def test_forget_finds_a_past_index_line_however_it_is_spelled(store, folder, path, link):
    index = (folder / "MEMORY.md").read_text()
    for text in (f"{index}- {link} — kookaburra\n", index):
        save_like_the_agent(folder / "MEMORY.md", text)
        store.catch_up()
    save_like_the_agent(folder / path, "Private\n")
    store.forget(path)
    assert not any("kookaburra" in store.history.text(c.after) for c in store.log())
