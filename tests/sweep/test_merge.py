from functools import partial
from itertools import permutations

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.sweep.merge import merge, merged_text, supersede
from tests.support import contents, entry_text, write_files

OLD_LINE = "- [Old](old.md) — use npm\n"
NEW_LINE = "- [New](new.md) — use pnpm\n"


@pytest.fixture
def folder(tmp_path):
    return write_files(
        tmp_path / "memory",
        {
            "MEMORY.md": f"# Memory\n\n{OLD_LINE}{NEW_LINE}",
            "old.md": entry_text("old-rule", "Use npm", body="Commit the lock.\n\nCI caches it.\n"),
            "new.md": entry_text("new-rule", "Use pnpm", body="Commit the lock.\n"),
            "newest.md": entry_text("newest-rule", "Use bun"),
            "setup.md": entry_text("setup", "Setting up", body="[[old-rule]], [it](old.md)\n"),
        },
    )


def replace_old(store):
    store.perform("supersede", partial(supersede, keep="new.md", drop="old.md"))


def test_superseding_marks_archives_and_relinks_in_one_step(store, folder):
    before = contents(folder)
    replace_old(store)
    [archived] = store.entries(archived=True)
    assert (archived.name, archived.superseded_by) == ("old-rule", "new.md")
    assert store.read("setup").endswith("[[new-rule]], [it](new.md)\n")
    assert store.read("MEMORY.md") == f"# Memory\n\n{NEW_LINE}"
    store.undo()
    assert contents(folder) == before


def test_the_kept_entry_gets_a_line_in_its_own_words(store, folder):
    write_files(folder, {"MEMORY.md": f"Before you install, read [this](old.md).\n\n{OLD_LINE}"})
    replace_old(store)
    index = store.read("MEMORY.md")
    assert index.startswith("Before you install, read [this](new.md).\n")
    assert "Use pnpm" in index
    assert "old.md" not in index


@pytest.mark.parametrize("steps", permutations([("new.md", "old.md"), ("newest.md", "new.md")]))
@pytest.mark.parametrize("together", [True, False])
def test_a_chain_is_settled_in_any_order(store, steps, together):
    for batch in [steps] if together else [[step] for step in steps]:
        store.perform("fix", lambda draft, batch=batch: [supersede(draft, *s) for s in batch])
    assert {entry.path for entry in store.entries()} == {"newest.md", "setup.md"}
    assert store.read("setup").endswith("[[newest-rule]], [it](newest.md)\n")
    assert store.entry("newest.md").indexed


def test_the_merged_text_adds_what_is_missing_in_the_kept_line_endings(folder):
    kept = (folder / "new.md").read_text().replace("\n", "\r\n")
    with Store.open(write_files(folder, {"new.md": kept})) as store:
        assert (
            merged_text(store, "new.md", "old.md") == f"{kept}\r\nUse npm\r\n\r\nCI caches it.\r\n"
        )


def test_merging_writes_the_text_and_supersedes_in_one_step(store, folder):
    before = contents(folder)
    text = merged_text(store, "new.md", "old.md").replace("Use pnpm", "Only pnpm")
    store.perform("merge", lambda draft: merge(draft, "new.md", "old.md", text))
    assert store.read("new.md") == text
    assert store.read("MEMORY.md") == "# Memory\n\n- [New](new.md) — Only pnpm\n"
    assert not (folder / "old.md").exists()
    store.undo()
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (partial(supersede, keep="old.md", drop="old.md"), "its own place"),
        (partial(supersede, keep="gone.md", drop="old.md"), "No entry"),
        (partial(merge, keep="new.md", drop="old.md", text="\n"), "empty"),
    ],
)
def test_a_refusal_changes_nothing(store, folder, plan, cause):
    before = contents(folder)
    with pytest.raises(MemtendError, match=cause):
        store.perform("fix", plan)
    assert contents(folder) == before


def test_merging_keeps_code_whole_and_new_text_under_its_heading(store, folder):
    ours = "## Build\n\n```\nmake\n\nmake test\n```\n\n## Ship\n\nOn Fridays.\n"
    theirs = "## Build\n\n```\nmake\n\nmake docs\n```\n"
    write_files(folder, {"a.md": ours, "b.md": theirs})
    store.perform("merge", partial(merge, keep="a.md", drop="b.md"))
    assert store.read("a.md") == f"{ours}\n{theirs}"


def test_a_merge_keeps_the_cues_and_triggers_of_both(store, folder):
    old = "---\nwhen: [add a package, install]\ncommands: [npm *]\n---\nUse npm.\n"
    write_files(folder, {"old.md": old, "new.md": "---\nwhen: [install]\n---\nUse pnpm.\n"})
    store.perform("merge", partial(merge, keep="new.md", drop="old.md"))
    entry = store.entry("new.md")
    assert (entry.when, entry.commands) == (("install", "add a package"), ("npm *",))
