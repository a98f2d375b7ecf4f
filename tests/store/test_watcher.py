import os
import shutil
import sys
import threading

import pytest

from memtend import Store
from memtend.store.watcher import watch
from tests.support import save_like_the_agent, wait_until, write_files


@pytest.fixture
def shown(store):
    """What a screen that redraws whenever the watcher yields would show, as {path: body}."""
    screen, stop = {}, threading.Event()

    def redraw():
        for _ in watch(store, stop):
            screen["now"] = dict(store.catalog.bodies())

    thread = threading.Thread(target=redraw)
    thread.start()
    wait_until(lambda: screen)
    yield lambda: screen["now"]
    stop.set()
    thread.join()


def test_a_temp_and_rename_save_is_one_edit(store, folder, shown):
    save_like_the_agent(folder / "user_role.md", "Saved")
    wait_until(lambda: shown()["user_role.md"] == "Saved")
    assert [(c.action, c.path) for c in store.history.recent(9)] == [("edit", "user_role.md")]


def test_a_burst_arrives_whole(folder, shown):
    write_files(folder, {f"new/deep/{number}.md": "Text" for number in range(200)})
    wait_until(lambda: len(shown()) == 205)
    (folder / "new").rename(folder.with_name("elsewhere"))
    wait_until(lambda: len(shown()) == 5)


@pytest.mark.parametrize("noticed", [True, False])
def test_it_outlives_the_folder(folder, shown, noticed):
    shutil.rmtree(folder)
    if noticed:
        wait_until(lambda: not shown())
    write_files(folder, {"first.md": "1"})
    wait_until(lambda: shown() == {"first.md": "1"})
    write_files(folder, {"second.md": "2"})
    wait_until(lambda: "second.md" in shown())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_it_outlives_a_name_that_is_not_utf8(folder, shown):
    write_files(folder, {"first.md": "1"})
    wait_until(lambda: "first.md" in shown())
    for number in range(3):
        write_files(folder, {os.fsdecode(b"caf\xe9.txt"): "Latin-1", f"{number}.md": "Text"})
        wait_until(lambda path=f"{number}.md": path in shown())


def test_another_memtends_write_keeps_its_actor(store, folder, shown):
    Store.open(folder, actor="agent").prune("role")
    wait_until(lambda: "user_role.md" not in shown())
    assert {change.actor for change in store.history.recent(9)} == {"agent"}
