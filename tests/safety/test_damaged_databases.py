"""Each database, damaged in each way and at each page."""

import gc
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from tests.formats.fixture import query
from tests.safety.scenes import LONG, invoke, run, write_transcripts
from tests.support import contents

PAGE = 4096
READS = ["list", "search postgres", "find real", "recall postgres", "sessions search walrus"]
WRITES = {
    "cache.db": ["forget real-db --yes", "rename real-db new", "check --fix", "brief"],
    "sessions-index.db": ["sessions forget first --yes", "sessions import talks"],
}
STEPS = ["archive role", write_transcripts, "sessions import talks", "status", None]


def database_named(name):
    [file] = data_home().rglob(name)
    return file


def damaged_copies(data):
    """Each copy, with the part of it that is damaged."""
    yield (b"rubbish" * 1000,) * 2
    yield (data[: len(data) // 2],) * 2
    chance = random.Random(0)
    starts = range(0, len(data), PAGE)
    for start in starts if LONG else chance.sample(starts, 4):
        noise = chance.randbytes(PAGE)
        yield data[:start] + noise + data[start + PAGE :], noise


def after_each_damage(machine, name):
    gc.collect()
    for data, damage in damaged_copies(database_named(name).read_bytes()):
        machine.put_back()
        database_named(name).write_bytes(data)
        yield damage


def answers():
    hits = (json.loads(run(f"{command} --json").stdout) for command in READS)
    return [[hit.get("path") or hit["session"] for hit in each] for each in hits]


@pytest.mark.parametrize("name", WRITES)
def test_a_cache_is_rebuilt_without_a_word(machine_for, name):
    machine = machine_for(STEPS)
    expected = answers()
    for _ in after_each_damage(machine, name):
        assert answers() == expected
    writes = WRITES[name]
    for command in writes if LONG else writes[:1]:
        for _ in after_each_damage(machine, name):
            run(command)


@pytest.mark.parametrize("name", ["history.db", "stores.db", "sessions.db"])
def test_what_cannot_be_rebuilt_is_set_aside_and_reported(machine_for, name):
    machine = machine_for(STEPS)
    files, times = contents(machine.folder), 0
    for damage in after_each_damage(machine, name):
        for command in ["log", "show real-db", "sessions search walrus", "sessions export first"]:
            if "is damaged" in invoke(command).stderr:
                break
        # The command that comes upon the damage fails, and the next one sets the file aside.
        assert any(invoke("sessions import talks").exit_code == 0 for _ in range(2))
        assert any(invoke("list").exit_code == 0 for _ in range(2))
        if aside := list(data_home().rglob(f"damaged-*/{name}")):
            times += 1
            assert damage in aside[0].read_bytes()
            assert f"A damaged {name} was set aside" in invoke("doctor").output
            assert run("sessions export first").stdout == Path("talks/first.jsonl").read_text()
            if name == "stores.db":
                assert "archive" in run("log").stdout
        assert contents(machine.folder) == files
    assert times >= 2


@pytest.mark.parametrize(
    ("name", "table", "command"),
    [("history.db", "blobs", "show real-db"), ("sessions.db", "chunks", "sessions export first")],
)
def test_a_damaged_text_is_never_shown_as_if_it_were_sound(machine_for, name, table, command):
    machine_for(STEPS)
    for (data,) in query(database_named(name), f"SELECT data FROM {table}"):
        flipped = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
        query(database_named(name), f"UPDATE {table} SET data = ? WHERE data = ?", flipped, data)
    assert f"{name} is damaged" in invoke(command).stderr
    run("sessions import talks")
    run(command)
    assert list(data_home().rglob(f"damaged-*/{name}"))


def test_a_program_that_outlives_its_history_stops_writing(store, folder):
    store.catch_up()
    before = contents(folder)
    store.history.database.damaged(ValueError("found by another process"))
    Store.open(folder).close()

    def prune():
        with pytest.raises(MemtendError, match="Start memtend again"):
            store.prune("real-db")

    prune()
    with ThreadPoolExecutor() as other_thread:
        other_thread.submit(prune).result()
    assert contents(folder) == before
