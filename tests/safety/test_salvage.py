"""A little damage costs little, and what it costs is told."""

import gc
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memtend import Store
from memtend.base import durable
from memtend.base.durable import loss_in, set_aside_in
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import data_home
from memtend.history.syncs import SyncState, read_state, write_state
from tests.safety.scenes import invoke, run, write_transcripts
from tests.support import contents, save_like_the_agent

PAGE = 4096
SYNCED = SyncState("/a/remote", "shop", "abc", "", {}, [])
ROLE = "user_role.md"


@pytest.fixture
def history(folder):
    """The closed history of a store that syncs, and in which one entry was pruned."""
    with Store.open(folder) as store:
        store.prune("real-db")
        write_state(store.history, SYNCED)
    return store.home / "history.db"


def flip_a_bit(file, sql, *parameters):
    with closing(sqlite3.connect(file)) as connection:
        [(stored,)] = connection.execute(sql, parameters)
    data = bytearray(file.read_bytes())
    data[data.index(stored) + len(stored) - 9] ^= 1
    file.write_bytes(data)


def spoil(history, path, change="max(id)"):
    blob = f"SELECT after FROM changes WHERE id = (SELECT {change} FROM changes WHERE path = ?)"
    flip_a_bit(history, f"SELECT data FROM blobs WHERE id = ({blob})", path)


def mark_damaged(file):
    file.with_name(file.name + ".damaged").touch()


def test_one_spoiled_text_costs_only_itself(folder, history, caplog):
    spoil(history, ROLE)
    with Store.open(folder) as store, pytest.raises(DamagedDatabaseError):
        store.read(ROLE)
    with Store.open(folder) as store:
        assert read_state(store.history) == SYNCED
        assert store.read(ROLE) == (folder / ROLE).read_text()
        assert store.undo().summary == "undo prune feedback_real_db.md"
        assert store.rewind_preview(0) == []
    for told in (caplog.text, invoke(f"--dir {folder} doctor").output):
        assert f"Lost: one or more versions of {ROLE}." in " ".join(told.split())


def test_the_versions_before_a_spoiled_one_stay(folder, history):
    first = (folder / ROLE).read_text()
    with Store.open(folder) as store:
        save_like_the_agent(folder / ROLE, "A second text, long enough to be spoiled\n")
        store.catch_up()
        store.prune(ROLE)
    spoil(history, ROLE, "max(id * (after NOT NULL))")
    mark_damaged(history)
    with Store.open(folder) as store:
        store.restore(ROLE)
    assert (folder / ROLE).read_text() == first


def test_a_lost_page_costs_only_what_was_on_it(folder):
    chance = random.Random(1)
    texts = {f"n{number}.md": chance.randbytes(300).hex() for number in range(120)}
    with Store.open(folder) as store:
        store.perform("add", lambda draft: [draft.write(*item) for item in texts.items()])
        store.prune(*texts)
        write_state(store.history, SYNCED)
        blob = store.history.blobs.find(texts["n55.md"].encode())
        stored = store.history.database.value("SELECT data FROM blobs WHERE id = ?", blob)
    file = store.home / "history.db"
    data = file.read_bytes()
    start = data.rindex(stored) // PAGE * PAGE
    file.write_bytes(data[:start] + chance.randbytes(PAGE) + data[start + PAGE :])
    mark_damaged(file)
    with Store.open(folder) as store:
        kept = {c.path: store.history.text(c.before) for c in store.history.deleted()}
        assert read_state(store.history) == SYNCED
    assert kept.items() < texts.items()
    assert len(kept) >= 105


def test_any_lost_page_leaves_a_history_that_works(folder, history):
    data, files = history.read_bytes(), contents(folder)
    for start in range(0, len(data), PAGE):
        history.write_bytes(data[:start] + b"\x07" * PAGE + data[start + PAGE :])
        mark_damaged(history)
        with Store.open(folder) as store:
            assert len(store.entries()) == 4
            for change in store.log():
                assert store.history.text(change.before) + store.history.text(change.after)
            assert "remove" not in dict(store.rewind_preview(0))
    assert contents(folder) == files


def test_a_salvage_that_is_cut_short_is_finished(folder, history, monkeypatch):
    set_aside = durable._set_aside

    def killed(*arguments):
        set_aside(*arguments)
        raise KeyboardInterrupt

    mark_damaged(history)
    monkeypatch.setattr(durable, "_set_aside", killed)
    with pytest.raises(KeyboardInterrupt):
        Store.open(folder)
    with Store.open(folder) as store:
        assert read_state(store.history) == SYNCED
    assert loss_in(set_aside_in(store.home, "history.db")[0]) == "Nothing was lost."


@pytest.mark.parametrize("name", ["history.db", "stores.db", "sessions.db"])
def test_an_emptied_file_is_told(machine_for, name, caplog):
    machine_for(["archive role", write_transcripts, "sessions import talks", None])
    gc.collect()
    [file] = data_home().rglob(name)
    file.write_bytes(b"")
    run("list")
    run("sessions import talks")
    assert f"{name} was damaged" in caplog.text
    assert f"A damaged {name} was set aside" in invoke("doctor").output


def test_one_spoiled_session_leaves_the_others_kept(machine_for, caplog):
    machine_for([write_transcripts, "sessions import talks", None])
    gc.collect()
    texts = {file.stem: file.read_text() for file in Path("talks").glob("*.jsonl")}
    flip_a_bit(data_home() / "sessions.db", "SELECT data FROM chunks WHERE session = 'first'")
    assert "is damaged" in invoke("sessions export first").stderr
    del texts["first"]
    assert texts
    assert {name: run(f"sessions export {name}").stdout for name in texts} == texts
    assert "Lost: 1 kept session," in caplog.text


def test_doctor_tells_of_a_remote_that_was_lost(folder, history):
    (history.parent / "sync.git").mkdir()
    history.write_bytes(b"")
    assert "its remote was lost" in invoke(f"--dir {folder} doctor").output
