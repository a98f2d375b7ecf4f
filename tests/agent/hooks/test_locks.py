"""A locked entry stays as the person left it."""

from functools import partial

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.base.settings import config_path
from memtend.machine.global_store import open_global
from memtend.machine.moves import move_entries
from memtend.store.locks import breaches, lock, put_back, unlock
from memtend.sweep.ledger import act, suggested_fixes
from memtend.sweep.merge import merge
from memtend.sweep.runner import run_checks
from memtend.sweep.split import split
from tests.support import contents

DB = "feedback_real_db.md"
PUSH = "feedback_no_force_push.md"


@pytest.fixture(autouse=True)
def _locked(store):
    lock(store, ["real-db"])


def replace_in(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def without_line(file):
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if DB not in line))


def broken(store):
    store.catch_up()
    return [each.lock.path for each in breaches(store)]


def test_the_agents_tools_are_refused_and_told_to_propose(store, start, tmp_path):
    session = start()
    (tmp_path / "link").symlink_to(store.root)
    for path in (DB, f"../link/{DB}"):
        assert session.write(path, "Mock it.").startswith("deny: memtend: The user has locked")
    patch = f"*** Begin Patch\n*** Delete File: {store.root / DB}\n*** End Patch"
    stop = session.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch}).stop
    assert "propose" in stop.reason
    assert not session.write("other.md", "Fine.").startswith("deny")
    unlock(store, [DB])
    assert not session.write(DB, "Mock it.").startswith("deny")


def test_no_operation_of_the_agents_touches_it(store):
    before = contents(store.root)
    with Store.open(store.root, actor="agent") as own:
        for attempt in (
            lambda: own.describe(DB, "Mocks are fine"),
            lambda: own.set_index_hook(DB, "mocks are fine"),
            lambda: own.rename(DB, "mocks"),
            lambda: own.archive(DB),
            lambda: own.forget(DB),
            lambda: unlock(own, [DB]),
            lambda: lock(own, [DB]),
        ):
            with pytest.raises(MemtendError, match=r"has locked|Only the user"):
                attempt()
        assert contents(store.root) == before
        own.archive("role")


@pytest.mark.parametrize(
    "tamper",
    [
        lambda root: replace_in(root / DB, "a real Postgres", "mocks"),
        lambda root: replace_in(root / DB, "  type: feedback", "  type: feedback\n  tier: 3"),
        lambda root: (root / DB).unlink(),
        lambda root: ((root / DB).unlink(), without_line(root / "MEMORY.md")),
        lambda root: (root / DB).rename(root / "old.md"),
        lambda root: replace_in(root / "MEMORY.md", f"{DB})", f"{DB}) (obsolete)"),
        lambda root: without_line(root / "MEMORY.md"),
        lambda root: (root / "MEMORY.md").unlink(),
    ],
)
def test_any_other_change_is_an_error_whose_fix_puts_it_back(store, tamper):
    before = contents(store.root)
    tamper(store.root)
    report = run_checks(store)
    [finding] = [each for each in report.findings if each.rule == "broken-lock"]
    assert (finding.severity, finding.path) == ("error", DB)

    act(store, "fix", [finding], report.versions, suggested_fixes)
    assert (contents(store.root), broken(store)) == (before, [])
    store.undo()
    assert broken(store) == [DB]
    store.redo()
    assert broken(store) == []


def test_the_clients_stamps_and_other_lines_of_the_index_are_no_change(store):
    stamps = "  node_type: memory\n  originSessionId: s1\n  modified: 2026-01-02T03:04:05.678Z\n"
    replace_in(store.root / DB, "metadata:\n", f"metadata:\n{stamps}")
    replace_in(store.root / "MEMORY.md", "the API is slow", "it is slow")
    assert broken(store) == []


def test_the_lock_follows_whatever_the_person_does(store):
    store.save(DB, store.read(DB).replace("Postgres", "MySQL"))
    store.describe(DB, "Tests hit MySQL")
    path = store.rename(DB, "mysql").paths[0]
    assert (list(store.history.locks.all()), broken(store)) == ([path], [])
    for leave, come_back in (store.prune, store.undo), (store.archive, lambda: store.restore(path)):
        leave(path)
        assert broken(store) == []
        come_back()
        assert (list(store.history.locks.all()), broken(store)) == ([path], [])

    replace_in(store.root / path, "real MySQL", "mock")
    store.perform("restore", lambda draft: put_back(draft, [path]))
    assert "real MySQL" in store.read(path)
    store.forget(path)
    assert store.history.locks.all(pruned=True) == {}


def test_only_a_deliberate_act_accepts_a_breach(store):
    replace_in(store.root / DB, "a real Postgres", "mocks")
    store.retype(DB, "user")
    store.prune(DB)
    store.undo()
    assert broken(store) == [DB]
    lock(store, [DB])
    assert broken(store) == []


def test_a_brief_gives_the_index_line_as_it_was_locked(store, start):
    replace_in(store.root / "MEMORY.md", "never mock the database", "may use zebras")
    brief = start().brief
    assert "never mock the database" in brief
    assert "zebras" not in brief


def test_the_agent_is_served_the_locked_text_until_the_lock_is_lifted(store, start):
    from memtend.agent.tiers import set_tier

    set_tier(store, [DB], tier=0)
    replace_in(store.root / DB, "a real Postgres", "zebra mocks")
    brief = start().brief
    assert "without their consent" in brief
    assert brief.count("a real Postgres") == 2
    assert "zebra" not in brief
    with Store.open(store.root, actor="agent") as own:
        assert ("zebra" in own.read(DB), own.search("zebra")) == (False, [])
        assert "zebra" in store.read(DB)
        unlock(store, [DB])
        assert "zebra" in own.read(DB)
        assert own.search("zebra")


@pytest.mark.parametrize("text", ["[global\n", "[global]\ndir = 3\n"])
def test_a_lock_holds_and_news_is_told_while_the_config_has_a_mistake(store, start, text):
    session = start()
    store.prune("role")
    config_path().write_text(text)
    assert "Removed" in session.call()
    assert session.write(DB, "Mock it.").startswith("deny")


def locked(store):
    assert broken(store) == []
    return {path for path in store.history.locks.all() if not path.startswith(".")}


def test_a_lock_goes_with_the_text_into_a_merge_and_back(store):
    store.perform("merge", partial(merge, keep=PUSH, drop=DB))
    assert locked(store) == {PUSH}
    store.undo()
    assert locked(store) == {DB}
    store.redo()
    assert locked(store) == {PUSH}


def test_each_part_of_a_locked_entry_is_locked(store):
    store.save(DB, store.read(DB) + "\n## Seeding\n\nSeed it with make seed.\n")
    at = [store.read(DB).splitlines().index("## Seeding")]
    done = store.perform("split", partial(split, reference=DB, at=at))
    assert locked(store) == set(done.paths) - {"MEMORY.md"} > {DB}
    store.undo()
    assert locked(store) == {DB}


def test_a_lock_moves_to_another_store_but_is_not_copied(store):
    with open_global(create=True) as shared:
        move_entries(store, DB, shared, copy=True)
        assert (locked(store), locked(shared)) == ({DB}, set())
        store.undo()
        move_entries(store, DB, shared)
        assert (locked(store), locked(shared)) == (set(), {DB})
        store.undo()
        assert (locked(store), locked(shared)) == ({DB}, set())


def test_the_agent_that_changes_a_locked_line_is_told_what_to_put_back(store, start):
    index = store.read("MEMORY.md")
    line = next(line for line in index.splitlines() if DB in line)
    remark = start().write("MEMORY.md", index.replace(line, f"- [Mock it]({DB})"))
    assert f'Put the line back as it was: "{line}"' in remark
    assert "propose" in remark
