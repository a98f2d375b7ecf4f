import os
import platform
import shutil
import sys
import threading
from pathlib import Path

import pytest

from memtend import Store
from memtend.store.watcher import _is_windows_disk, watch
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


@pytest.mark.skipif(sys.platform != "linux", reason="WSL is Linux")
@pytest.mark.parametrize("why", ["asked", "wsl"])
def test_saves_within_one_second_are_all_seen_where_polling_is_usual(
    why, folder, monkeypatch, request
):
    if why == "asked":
        monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    else:
        wsl = platform.uname()._replace(system="Linux", release="5.15-microsoft-standard-WSL2")
        monkeypatch.setattr(platform, "uname", lambda: wsl)
    shown, file = request.getfixturevalue("shown"), folder / "user_role.md"
    second = int(file.stat().st_mtime)
    for number, text in enumerate(["One", "Two", "Six"]):
        file.write_text(text)
        os.utime(file, (second, second + number / 10))
        wait_until(lambda text=text: shown()["user_role.md"] == text)
    file.unlink()
    wait_until(lambda: "user_role.md" not in shown())


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("/home/dev", False), ("/mnt/my c/dev", True), ("/mnt/my c/linux/dev", False)],
)
def test_only_the_disks_of_windows_are_polled_in_wsl(tmp_path, folder, expected):
    mounts = "sdc / ext4 rw\nC: /mnt/my\\040c 9p rw\nsdd /mnt/my\\040c/linux ext4 rw\n"
    write_files(tmp_path, {"mounts": mounts})
    assert _is_windows_disk(Path(folder), tmp_path / "mounts") == expected
