"""These hold on any disk, but only one that ignores case and Unicode form puts them to the test.

Give pytest a `--basetemp` on such a disk. On macOS, the usual one is.
"""

import errno
import unicodedata

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.folder import atomic
from tests.support import contents, entry_text, write_files

COMPOSED = "café.md"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.fixture
def ignores_case(folder):
    if not (folder / "memory.MD").exists():
        pytest.skip("this disk minds case")


def paths(store):
    return {entry.path for entry in store.catalog.entries()}


@pytest.mark.parametrize("hinted", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "path"),
    [("notes/cat.md", "notes/Cat.md", "notes/Cat.md"), ("notes", "Notes", "Notes/cat.md")],
)
def test_an_outside_rename_by_case_leaves_one_entry(folder, old, new, path, hinted):
    write_files(folder, {"notes/cat.md": entry_text("cat", "Has a cat")})
    with Store.open(folder) as store:
        store.catch_up()
        others = paths(store) - {"notes/cat.md"}
        (folder / old).rename(folder / "aside").rename(folder / new)  # Wine ignores the direct way.
        (change,) = store.catch_up(["notes/cat.md", path] if hinted else None)
        assert (change.action, change.moved_from) == ("rename", "notes/cat.md")
        assert paths(store) == {*others, path}


def test_a_rename_by_case_can_be_done_undone_and_redone(store, folder):
    before = contents(folder)
    store.rename("reference_latency", "Reference_Latency")
    after = contents(folder)
    assert after.keys() ^ before.keys() == {"reference_latency.md", "Reference_Latency.md"}
    assert b"(Reference_Latency.md)" in (folder / "MEMORY.md").read_bytes()
    assert store.catch_up() == []
    store.undo()
    assert contents(folder) == before
    store.redo()
    assert contents(folder) == after


def test_a_rename_by_case_that_fails_halfway_is_taken_back(store, folder, monkeypatch):
    def put_all_but_the_index(root, write, staged, put=atomic.put_in_place):
        if write.path == "MEMORY.md":
            raise OSError(errno.ENOSPC, "No space left")
        put(root, write, staged)

    before = contents(folder)
    monkeypatch.setattr(atomic, "put_in_place", put_all_but_the_index)
    with pytest.raises(MemtendError, match="Nothing was changed"):
        store.rename("reference_latency", "Reference_Latency")
    assert contents(folder) == before


@pytest.mark.usefixtures("ignores_case")
def test_no_rename_overwrites_another_entry_in_another_case(store):
    with pytest.raises(MemtendError, match="already"):
        store.rename("reference_latency", "User_Role")


def test_a_hint_in_another_spelling_adds_no_entry(store):
    store.catch_up()
    assert store.catch_up(["Reference_Latency.md"]) == []


@pytest.mark.usefixtures("ignores_case")
def test_a_folder_is_one_store_however_it_is_typed(store, folder):
    with Store.open(folder.parent.with_name(folder.parent.name.upper()) / "Memory") as again:
        assert again.root == store.root
        assert len(again.registry.all()) == 1


@pytest.mark.parametrize(("file", "link"), [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED)])
def test_an_index_line_finds_its_entry_in_either_unicode_form(tmp_path, file, link):
    files = {file: entry_text("coffee", "Drinks it black"), "MEMORY.md": f"- [Coffee]({link})\n"}
    root = write_files(tmp_path / "memory", files)
    with Store.open(root) as store:
        store.catch_up()
        assert [(entry.path, entry.indexed) for entry in store.catalog.entries()] == [(file, True)]
        store.rename(link, "coffee")
        assert (root / "MEMORY.md").read_bytes() == b"- [Coffee](coffee.md)\n"
