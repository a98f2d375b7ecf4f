"""An entry's index line goes back, and comes back, with the entry."""

import itertools
import shutil
import time

import pytest

from memtend import Store
from memtend.sweep.findings import restore_fix
from tests.support import (
    REAL_FOLDERS,
    contents,
    copy_real_folder,
    entry_text,
    needs_real_data,
    save_like_the_agent,
    write_files,
)
from tests.tui.driver import drive

INDEX = """\
# Bakery

Read [the oven notes](oven.md) before a shift, and see flour.md for orders.

## Kitchen
- [Oven](oven.md) — preheat to 220
  - the left one runs hot

- [Flour](flour.md) — from the river mill; store as for [yeast](yeast.md)

## Counter
Kept short on purpose.

- [Till](till.md) — counted at six · [Bags](bags.md) — paper only

| Entry | About |
| --- | --- |
| [Yeast](yeast.md) | keep it cold |"""
CLAIMS = {
    "oven.md": ("220", "180"),
    "flour.md": ("river mill", "wholesaler"),
    "till.md": ("at six", "at noon"),
    "bags.md": ("paper only", "plastic too"),
    "yeast.md": ("it cold", "it warm"),
}


def bakery(root, index=INDEX):
    entries = {path: entry_text(path[:-3], "d", body=f"{c[0]}\n") for path, c in CLAIMS.items()}
    return write_files(root, entries | {"stray.md": "Has no line.\n", "MEMORY.md": index})


@pytest.fixture
def folder(tmp_path):
    return bakery(tmp_path / "memory")


@pytest.fixture
def store(store):
    store.catch_up()
    return store


def rewrite(store, path, old, new, look=True):
    file = store.root / path
    text = file.read_bytes().decode()
    assert old in text
    save_like_the_agent(file, text.replace(old, new))
    return store.catch_up()[0].id if look else None


def rewrite_both(store, path, old, new, line_first=False, look=True):
    for each in (path, "MEMORY.md")[:: -1 if line_first else 1]:
        rewrite(store, each, old, new, look)
    return store.log(path)[0].id


def index_of(store):
    return (store.root / "MEMORY.md").read_text()


def wipe(store):
    for file in store.root.rglob("*.md"):
        file.unlink()


@pytest.mark.parametrize("look", [True, False])
@pytest.mark.parametrize("line_first", [True, False])
@pytest.mark.parametrize("path", CLAIMS)
def test_a_reverted_edit_takes_its_line_back_in_one_step(store, folder, path, line_first, look):
    before = contents(folder)
    edit = rewrite_both(store, path, *CLAIMS[path], line_first, look)
    edited = contents(folder)
    assert set(store.revert(edit).paths) == {path, "MEMORY.md"}
    assert contents(folder) == before
    store.undo()
    assert contents(folder) == edited


def test_only_an_index_write_that_is_wholly_taken_back_counts_as_seen(store):
    store.revert(rewrite_both(store, "oven.md", "220", "180"))
    assert not store.history.unseen()
    rewrite(store, "MEMORY.md", "river", "old", look=False)
    store.revert(rewrite_both(store, "oven.md", "220", "180", look=False))
    assert [change.path for change in store.history.unseen()] == ["MEMORY.md"]


@pytest.mark.anyio
@pytest.mark.parametrize("line_first", [True, False])
async def test_r_in_live_takes_the_line_back_too(store, folder, line_first):
    before = contents(folder)
    rewrite_both(store, "oven.md", "220", "180", line_first)
    edited = contents(folder)
    async with drive(store) as ui:
        await ui.press("4", *([] if line_first else ["j"]), "r")
        await ui.until(lambda: contents(folder) == before, "the edit never went back")
        await ui.press("u")
        await ui.until(lambda: contents(folder) == edited, "the revert was never undone")


def test_a_line_goes_back_in_an_index_saved_on_windows(tmp_path):
    folder = bakery(tmp_path / "other", "\ufeff" + INDEX.replace("\n", "\r\n"))
    with Store.open(folder) as store:
        store.catch_up()
        before = contents(folder)
        store.revert(rewrite_both(store, "oven.md", "220", "180"))
    assert contents(folder) == before


@pytest.mark.parametrize("orders", itertools.product([True, False], repeat=2))
def test_each_of_two_edits_has_its_own_line(store, orders):
    first = rewrite_both(store, "oven.md", "220", "180", orders[0])
    store.revert(rewrite_both(store, "oven.md", "180", "150", orders[1]))
    assert index_of(store) == INDEX.replace("220", "180")
    store.revert(first)
    assert index_of(store) == INDEX


def test_other_lines_of_the_same_write_and_later_ones_stay(store):
    edit = rewrite(store, "oven.md", "220", "180")
    rewrite(store, "MEMORY.md", "220", "180", look=False)
    rewrite(store, "MEMORY.md", "paper", "cloth")
    rewrite(store, "MEMORY.md", "river", "old")
    store.revert(edit)
    assert index_of(store) == INDEX.replace("paper", "cloth").replace("river", "old")


def test_a_line_that_was_edited_again_stays(store):
    edit = rewrite_both(store, "oven.md", "220", "180")
    rewrite(store, "MEMORY.md", "preheat to 180", "ask the baker")
    assert store.revert(edit).paths == ("oven.md",)


def test_the_persons_line_is_no_part_of_the_agents_edit(store):
    edit = rewrite(store, "oven.md", "220", "180")
    store.set_index_hook("oven", "is 180 right?")
    assert store.revert(edit).paths == ("oven.md",)


def test_an_unrelated_line_of_another_day_stays(store):
    edit = rewrite(store, "oven.md", "220", "180")
    store.history.database.run("UPDATE changes SET time = ?", time.time() - 86_400)
    rewrite(store, "MEMORY.md", "preheat", "warm up")
    assert store.revert(edit).paths == ("oven.md",)


def test_an_edit_does_not_take_the_line_of_the_add_before_it(store, folder):
    write_files(folder, {"salt.md": "Sea salt.\n"})
    [add] = store.catch_up()
    rewrite(store, "MEMORY.md", "## Kitchen\n", "## Kitchen\n- [Salt](salt.md) — coarse\n")
    assert store.revert(rewrite(store, "salt.md", "Sea", "Coarse")).paths == ("salt.md",)
    store.revert(add.id)
    assert index_of(store) == INDEX


def test_a_line_that_moved_with_the_edit_moves_back(store):
    edit = rewrite(store, "flour.md", "river mill", "wholesaler")
    [line] = (line for line in INDEX.splitlines(True) if line.startswith("- [Flour]"))
    rewrite(store, "MEMORY.md", line + "\n", "", look=False)
    rewrite(store, "MEMORY.md", "- [Till]", "- [Flour](flour.md) — wholesaler\n- [Till]")
    store.revert(edit)
    assert index_of(store) == INDEX


def test_an_older_version_comes_back_with_its_line(store):
    found = store.log("oven")[0].id
    second = rewrite_both(store, "oven.md", "220", "180")
    third = rewrite_both(store, "oven.md", "180", "150", line_first=True)
    for version, heat in ((second, "180"), (found, "220"), (third, "150")):
        store.restore("oven", version=version)
        assert index_of(store) == INDEX.replace("220", heat)
    store.rename("oven", "stove")
    store.restore("stove.md", version=found)
    assert "(stove.md) — preheat to 220" in index_of(store)


def test_an_older_version_of_a_deleted_entry_comes_back_with_its_line(store):
    found = store.log("oven")[0].id
    rewrite_both(store, "oven.md", "220", "180")
    store.prune("oven")
    store.restore("oven", version=found)
    assert index_of(store) == INDEX


@pytest.mark.parametrize("way", ["named", "sweep", "revert"])
def test_restoring_all_after_a_wipe_gives_the_old_index(store, folder, way):
    before, paths = contents(folder), [*CLAIMS, "stray.md"]
    shutil.rmtree(folder)
    deletions = [change.id for change in store.catch_up() if change.path in paths]
    if way == "named":
        store.restore(*paths)
    elif way == "sweep":
        store.perform("restore", restore_fix(paths, "Restore them all").plan)
    else:
        store.revert(*deletions)
    assert contents(folder) == before
    store.undo()
    assert not contents(folder)


@pytest.mark.parametrize("order", list(itertools.permutations([*CLAIMS, "stray.md"]))[::67])
def test_restoring_one_at_a_time_lists_what_is_back_and_ends_in_the_old_index(store, order):
    wipe(store)
    for count, path in enumerate(order, 1):
        store.restore(path)
        assert "Kept short on purpose." in index_of(store)
        for each, (claim, _) in CLAIMS.items():
            assert (claim in index_of(store)) == (each in order[:count])
    assert index_of(store) == INDEX


def start_anew(store, index, look=False):
    for file in store.root.iterdir():
        file.unlink()
    if look:
        store.catch_up()
    write_files(store.root, {"MEMORY.md": index, "rye.md": "Rye on Fridays.\n"})
    store.catch_up()


@pytest.mark.parametrize("left", ["", "\n", "# Memory\n"])
@pytest.mark.parametrize("batches", [[[*CLAIMS]], [[path] for path in reversed(CLAIMS)]])
def test_an_emptied_index_gets_its_prose_back(store, left, batches):
    start_anew(store, left)
    for paths in batches:
        store.restore(*paths)
        assert "Kept short on purpose." in index_of(store)
    assert index_of(store) == INDEX


@pytest.mark.parametrize("look", [False, True])
def test_an_index_started_anew_keeps_what_is_new_and_gets_its_prose_back(store, look):
    fresh = "# Memory\n\nBegun again.\n\n- [Rye](rye.md) — on Fridays\n"
    start_anew(store, fresh, look)
    store.restore("oven")
    assert "Kept short" in index_of(store)
    assert "river mill" not in index_of(store)
    store.undo()
    assert index_of(store) == fresh
    for path in CLAIMS:
        store.restore(path)
    expected = [*INDEX.splitlines(), *fresh.splitlines()[1:]]
    assert sorted(filter(None, index_of(store).splitlines())) == sorted(filter(None, expected))


def test_prose_that_was_removed_after_it_came_back_stays_out(store):
    start_anew(store, "")
    store.restore("flour")
    store.save("MEMORY.md", "- [Flour](flour.md) — from the mill\n")
    store.restore("till")
    assert "counted at six" in index_of(store)
    assert "Kept short" not in index_of(store)


def test_prose_that_went_when_the_index_was_reworded_stays_out(store):
    (store.root / "till.md").unlink()
    terse = "".join(f"- [{path}]({path})\n" for path in CLAIMS if path != "till.md")
    save_like_the_agent(store.root / "MEMORY.md", terse)
    store.restore("till")
    assert "counted at six" in index_of(store)
    assert "Kept short" not in index_of(store)


def test_an_entry_that_had_lost_its_line_before_the_wipe_gets_none(store):
    rewrite(store, "MEMORY.md", "\n| [Yeast](yeast.md) | keep it cold |", "\n")
    before = contents(store.root)
    wipe(store)
    store.restore(*CLAIMS, "stray.md")
    assert contents(store.root) == before


def test_second_level_indexes_come_back_too(store, folder):
    write_files(
        folder, {"night/MEMORY.md": "Nights.\n\n- [Dough](dough.md)\n", "night/dough.md": "x"}
    )
    store.catch_up()
    before = contents(folder)
    wipe(store)
    store.restore(*CLAIMS, "stray.md")
    store.restore("dough")
    assert contents(folder) == before


def test_an_entry_that_two_indexes_list_comes_back_in_both(store, folder):
    write_files(folder, {"MEMORY-kitchen.md": "- [Oven](oven.md) — again\n"})
    store.catch_up()
    before = contents(folder)
    wipe(store)
    store.restore("stray")
    store.restore(*CLAIMS)
    assert contents(folder) == before


@needs_real_data
@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_a_wiped_real_folder_gets_its_indexes_back(tmp_path, name):
    with Store.open(copy_real_folder(name, tmp_path / name)) as store:
        paths = [entry.path for entry in store.entries()]
        indexes = [each.path for each in store.catalog.documents() if each.kind == "index"]
        before = {path: (store.root / path).read_bytes() for path in indexes}
        wipe(store)
        for some in filter(None, (paths[::3], paths[1::3], paths[2::3])):
            store.restore(*some)
        assert {path: (store.root / path).read_bytes() for path in indexes} == before
