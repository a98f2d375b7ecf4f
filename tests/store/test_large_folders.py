"""A large folder that was unchanged is compared by fingerprint, which must miss nothing."""

import json
import os
import sys

import pytest

from memtend import Store
from memtend.base import cores
from memtend.store import refresh
from tests.support import wait_until, write_files

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="takes no fingerprints"),
    # Other tests may have left threads behind.
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


@pytest.fixture
def settled(folder, monkeypatch):
    monkeypatch.setattr(refresh, "LARGE", 1)
    monkeypatch.setattr(refresh, "HUGE", 1)
    monkeypatch.setattr(cores, "cores", lambda: 2)
    write_files(folder, {"a/note.md": "apples", "b/note.md": "plums!", "top.md": "lemon"})
    (folder / "odd.md/empty").mkdir(parents=True)
    with Store.open(folder) as store:
        settle(store)
        yield store


def settle(store):
    note = store.home / "last-look.json"
    note.unlink(missing_ok=True)
    wait_until(
        lambda: (
            not store.catch_up() and note.exists() and json.loads(note.read_text())["fingerprint"]
        )
    )


def edit_keeping_size_and_time(root):
    before = (root / "top.md").stat()
    (root / "top.md").write_text("melon")
    os.utime(root / "top.md", ns=(before.st_atime_ns, before.st_mtime_ns))


def swap_folders(root):
    for old, new in ("ac", "ba", "cb"):
        (root / old).rename(root / new)


@pytest.mark.parametrize(
    ("change", "paths"),
    [
        (edit_keeping_size_and_time, {"top.md"}),
        (swap_folders, {"a/note.md", "b/note.md"}),
        (lambda root: (root / "a/note.md").write_text("pears!"), {"a/note.md"}),
        (lambda root: (root / "a/note.md").unlink(), {"a/note.md"}),
        (lambda root: (root / "top.md").rename(root / "tip.md"), {"tip.md"}),
        (lambda root: write_files(root, {"NEW.MD": "new"}), {"NEW.MD"}),
        (lambda root: write_files(root, {"odd.md/empty/new.md": "new"}), {"odd.md/empty/new.md"}),
    ],
)
@pytest.mark.parametrize("may_fork", [False, True])
def test_every_kind_of_outside_change_is_seen(settled, change, paths, may_fork):
    settled.may_fork = may_fork
    change(settled.root)
    seen = refresh.read_caught_up(settled, settled.catch_up, lambda: settled.history.recent(9))
    assert {change.path for change in seen} == paths


def steps_of_a_read(store):
    steps = []
    store.may_fork = True
    refresh.read_caught_up(store, lambda: steps.append("catch up"), lambda: steps.append("read"))
    return steps


def test_a_huge_folder_is_read_during_the_look_and_again_only_if_it_changed(settled):
    assert steps_of_a_read(settled) == ["read"]
    edit_keeping_size_and_time(settled.root)
    assert steps_of_a_read(settled) == ["read", "catch up", "read"]
    assert [hit.path for hit in settled.search("melon")] == ["top.md"]
    assert settled.search("lemon") == []


def test_a_look_that_fails_vouches_for_nothing(settled, monkeypatch):
    monkeypatch.delattr(refresh, "fingerprint")
    assert steps_of_a_read(settled) == ["read", "catch up", "read"]


def test_one_core_or_an_emptied_cache_catches_up_first(settled, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cores, "cores", lambda: 1)
        assert steps_of_a_read(settled) == ["catch up", "read"]
    settled.catalog.reset()
    assert steps_of_a_read(settled) == ["catch up", "read"]


def test_a_new_folder_is_watched_from_then_on(settled):
    (settled.root / "later/deep").mkdir(parents=True)
    for _ in range(3):
        assert settled.catch_up() == []
    write_files(settled.root, {"later/deep/new.md": "new"})
    assert [change.path for change in settled.catch_up()] == ["later/deep/new.md"]


def test_an_unchanged_folder_is_not_matched_file_by_file(settled, monkeypatch):
    monkeypatch.delattr(refresh, "survey")
    assert settled.catch_up() == []


def test_a_history_that_was_lost_takes_the_folder_in_again(settled):
    settled.close()
    (settled.home / "history.db").unlink()
    with Store.open(settled.root) as store:
        assert store.read("top.md") == "lemon"


@pytest.mark.parametrize("text", ["", '{"mark": ', "[]", '{"folders": [1]}'])
def test_a_damaged_note_is_ignored(settled, text):
    (settled.home / "last-look.json").write_text(text)
    write_files(settled.root, {"top.md": "lime"})
    assert settled.read("top.md") == "lime"
