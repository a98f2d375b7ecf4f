"""Any run of operations, undone, restores every byte and mtime; redone, it is back."""

import random

import pytest

from memtend import MemtendError, Store
from tests.support import REAL_FOLDERS, contents, copy_real_folder, write_files, write_sample

WORDS = ["plain", "a: b", "PR #1", "[x](y.md)", "日本語", "../up", "two\nlines", '"quoted"']


def operate(store, chance):
    entries = store.entries()
    path, other = (chance.choice(entries).path for _ in range(2))
    word = chance.choice(WORDS)
    gone = [entry.path for entry in store.entries(archived=True)]
    gone += [change.path for change in store.history.deleted()]
    return chance.choice(
        [
            lambda: store.add(type="feedback", name=word, description=word, body=word),
            lambda: store.archive(path),
            lambda: store.archive(path, other),
            lambda: store.prune(path),
            lambda: store.restore(chance.choice(gone or [path])),
            lambda: store.rename(path, chance.choice(["sub/", ""]) + word),
            lambda: store.retype(path, chance.choice(["user", "project"]), follow=True),
            lambda: store.describe(path, word),
            lambda: store.add_to_index(path),
            lambda: store.save(path, store.read(path) + word),
            lambda: store.revert(chance.choice(store.log()[:3]).id),
        ]
    )()


def check_undo_and_redo(folder, seed):
    def state():
        return {
            path: (data, (folder / path).stat().st_mtime) for path, data in contents(folder).items()
        }

    chance = random.Random(seed)
    start = state()
    states = [contents(folder)]
    with Store.open(folder) as store:
        while len(states) < 9 and store.entries():
            try:
                changed = operate(store, chance)
            except MemtendError:
                changed = None
            if contents(folder) != states[-1]:
                assert changed
                states.append(contents(folder))
        for expected in reversed(states[:-1]):
            store.undo()
            assert contents(folder) == expected
        assert state() == start
        for expected in states[1:]:
            store.redo()
            assert contents(folder) == expected


@pytest.mark.parametrize("seed", range(12))
def test_on_a_sample(tmp_path, seed):
    folder = write_sample(tmp_path / "memory")
    if seed % 2:
        windows = {
            p: b"\xef\xbb\xbf" + d.replace(b"\n", b"\r\n") for p, d in contents(folder).items()
        }
        write_files(folder, windows)
    check_undo_and_redo(folder, seed)


@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_on_real_folders(tmp_path, name):
    check_undo_and_redo(copy_real_folder(name, tmp_path / "memory"), seed=name)


@pytest.mark.parametrize("name", REAL_FOLDERS)
@pytest.mark.parametrize("remove", [Store.archive, Store.prune])
def test_removing_and_restoring_real_entries_restores_every_byte(tmp_path, name, remove):
    folder = copy_real_folder(name, tmp_path / "memory")
    before = contents(folder)
    with Store.open(folder) as store:
        for entry in store.entries()[::7]:
            remove(store, entry.path)
            store.restore(entry.path)
            assert contents(folder) == before
