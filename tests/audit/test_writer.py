import subprocess
import sys
import time
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memtend.audit.record import Decision, Note
from memtend.audit.trail import read_record, read_trail
from memtend.audit.writer import add_record
from memtend.base.errors import MemtendError
from tests.support import contents

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PARTS = {
    "summary": "Moved the retries.\n\nIt went well.",
    "actions": ("Read the worker",),
    "commands": ("pytest -q", "echo `date`", "pytest -q"),
    "errors": ("1 failed",),
    "decisions": (Decision("Retry in the worker", ("In the client", "None"), "One place"),),
    "data": ("3% need a retry",),
    "files": ("shop/worker.py",),
    "notes": (Note("reviewer", "Not migrated yet"),),
}


def test_a_record_reads_back_as_it_was_given(store):
    before = contents(store.root)
    record = add_record(store, agent="dev", activity="It's: checkout", time=1e9, **PARTS)
    assert {part: getattr(record, part) for part in PARTS} == PARTS
    assert (record.agent, record.activity, record.time) == ("dev", "It's: checkout", 1e9)
    assert read_trail(store) == ([record], [])
    assert contents(store.root) == before


def test_additions_join_their_own_sessions_record_once(store):
    first = add_record(store, activity="cart", session="a", data=("one",))
    add_record(store, activity="Cart", session="a", data=("two",))
    joined = add_record(store, session="a", data=("two",), summary="Done.")
    other = add_record(store, activity="cart", session="b", data=("three",))
    assert (joined.reference, joined.data) == (first.reference, ("one", "two"))
    assert other.reference.endswith("/main-cart-2.md")


def test_parallel_processes_lose_nothing(store):
    script = """import sys
from memtend import Store
from memtend.audit.writer import add_record
store, name = Store.open(sys.argv[1]), sys.argv[2]
for n in range(8):
    add_record(store, activity="shared", time=1e9, data=(f"{name} {n}",))
    add_record(store, activity="shared", time=1e9, session=name, data=(f"own {n}",))
"""
    runs = [subprocess.Popen([sys.executable, "-c", script, store.root, name]) for name in "abcd"]
    assert [run.wait() for run in runs] == [0] * 4
    sizes = {record.session: len(record.data) for record in read_trail(store).records}
    assert sizes == {"": 32, "a": 8, "b": 8, "c": 8, "d": 8}


@pytest.mark.parametrize("name", ["../../x", "/etc/x", "..", "a\\b", "a\nformat: 9", "名" * 300])
def test_names_stay_in_the_days_folder(store, name):
    for text in ("one", "two"):
        record = add_record(store, agent=name, activity=name, data=(text,))
    [file] = (store.home / "audit").rglob("*.md")
    assert file.parent.parent == store.home / "audit"
    assert record.data == ("one", "two")


FORGERIES = ["## Decisions", "**Errors**", "Commands:", "```", "- To x: y", "\n", "\r", "\u2028"]
NUMBERS = count()


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=40)
@given(st.lists(st.sampled_from([*FORGERIES, "## From the transcript", "---", " "])).map("".join))
def test_text_cannot_forge_a_section(store, text):
    moment = 1e9 + next(NUMBERS) * 86_400
    record = add_record(store, time=moment, summary=f"{text}\n- x", data=(text, "last"))
    assert not any((record.decisions, record.errors, record.commands, record.notes))
    assert not record.automatic
    assert record.data[-1] == "last"


def test_secrets_never_reach_the_file(store):
    record = add_record(store, activity=TOKEN, decisions=(Decision("x", (TOKEN,), TOKEN),))
    assert TOKEN.lower()[4:] not in str(contents(store.home / "audit")).lower()
    assert "[masked" in read_record(store, record.reference)


@pytest.mark.parametrize("parts", [{}, {"summary": "x" * 60_000}, {"data": (" ",)}])
def test_nothing_and_too_much_are_refused(store, parts):
    with pytest.raises(MemtendError):
        add_record(store, **parts)
    assert read_trail(store) == ([], [])


def test_a_newer_record_is_left_untouched(store):
    file = store.home / "audit" / add_record(store, summary="One.").reference
    file.write_text(newer := file.read_text().replace("format: 1", "format: 2"))
    add_record(store, summary="Two.")
    assert file.read_text() == newer
    assert "later release" in read_trail(store).problems[0][1]


def test_only_the_days_asked_for_are_opened(store):
    old = add_record(store, summary="Old.", time=1e9)
    (store.home / "audit" / old.reference).write_text("")
    new = add_record(store, summary="New.")
    assert read_trail(store, since=time.time() - 60) == ([new], [])
