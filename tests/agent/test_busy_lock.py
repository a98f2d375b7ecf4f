"""What the agent writes while another process holds the store's lock."""

import json
from contextlib import contextmanager

import pytest

from memtend import Store
from memtend.agent.hooks import routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.base.paths import data_home
from memtend.history.spool import Spool
from memtend.store import forget
from tests.agent.events import read_event
from tests.support import contents, save_like_the_agent

ROLE = "user_role.md"


@pytest.fixture
def hook(store, folder, monkeypatch):
    monkeypatch.setattr("memtend.agent.hooks.scope.LOCK_TIMEOUT", 0)
    store.catch_up()

    def send(tool, tool_input, session="s1", **fields):
        payload = {"hook_event_name": "PostToolUse", "session_id": session, "cwd": str(folder)}
        payload |= {"tool_name": tool, "tool_input": tool_input, **fields}
        routing.handle(read_event(json.dumps(payload).encode(), None), Scope(str(folder)))
        assert not recent_failures()

    return send


@pytest.fixture
def write(hook, folder):
    def call(text, path=ROLE, session="s1", tool="Write"):
        file = folder / path
        save_like_the_agent(file, text)
        tool_input = {"file_path": str(file), "new_string": text, "command": f"tee {path}"}
        hook(tool, tool_input, session, tool_response={"content": text} if tool == "Write" else {})

    return call


@contextmanager
def busy(store):
    with store.lock.transaction(), store.history.database.transaction():
        yield


def versions(store, path=ROLE):
    """Oldest first, without the one that was found."""
    log = [change for change in store.log(path) if change.action != "found"]
    return [(store.history.text(c.after), c.session or c.actor) for c in reversed(log)]


@pytest.mark.parametrize("tool", ["Write", "Edit", "Bash"])
@pytest.mark.parametrize("path", [ROLE, "new.md"])
@pytest.mark.parametrize("texts", ["ABC", "ABA"])
def test_every_version_arrives_in_order_with_its_author(store, write, tool, path, texts):
    saves = [(f"Text {text}", f"s{number}") for number, text in enumerate(texts)]
    with busy(store):
        for text, session in saves:
            write(text, path, session, tool)
    assert versions(store, path) == saves
    assert not store.history.spool.names()


def test_what_the_person_wrote_on_top_is_not_the_agents(store, folder, write):
    with busy(store):
        write("First")
        save_like_the_agent(folder / ROLE, "Corrected")
    assert versions(store) == [("First", "s1"), ("Corrected", "outside")]


def test_a_file_that_came_and_went_can_be_restored(store, folder, write):
    with busy(store):
        write("Short-lived", "brief.md")
        (folder / "brief.md").unlink()
    store.restore("brief.md")
    assert (folder / "brief.md").read_text() == "Short-lived"


def test_saves_during_a_long_look_keep_their_order(store, folder, write):
    for path in ("a.md", ROLE):
        save_like_the_agent(folder / path, f"Changed {path}")
    texts = ["One", "Two"]

    def meanwhile(*_):
        while texts:
            write(texts.pop(0))

    store.catch_up(progress=meanwhile)
    assert versions(store) == [("One", "s1"), ("Two", "s1")]


def test_a_text_that_was_replaced_before_its_hook_ran_is_kept(store, folder, hook):
    save_like_the_agent(folder / ROLE, "Later")
    store.catch_up()
    hook("Write", {"file_path": str(folder / ROLE)}, tool_response={"content": "Earlier"})
    assert sorted(versions(store)) == [("Earlier", "s1"), ("Later", "outside")]
    assert store.read(ROLE) == "Later"


def test_line_ends_that_the_client_kept_make_no_second_version(store, folder, hook):
    (folder / ROLE).write_bytes(b"Kept\r\n")
    hook("Write", {"file_path": str(folder / ROLE)}, tool_response={"content": "Kept\n"})
    assert versions(store) == [("Kept\r\n", "s1")]


def test_a_kill_after_logging_repeats_nothing(store, write, monkeypatch):
    with busy(store):
        for text in ("One", "Two", "Three"):
            write(text)
    with monkeypatch.context() as killed:
        killed.setattr(Spool, "remove", lambda *_: None)
        logged = versions(store)
    assert versions(store) == logged
    assert not store.history.spool.names()


def test_forget_erases_what_is_spooled_while_it_runs(store, folder, write, monkeypatch):
    store.add(type="user", name="pangolin", description="Scaly", body="Secretive\n")
    index, erase = (folder / "MEMORY.md").read_text(), forget.erase

    def overtaken(*arguments):
        now = (folder / "MEMORY.md").read_text()
        write("Secretive again", "user_pangolin.md")
        write(index, "MEMORY.md")
        (store.history.spool.folder / "torn").write_text('[1, "Secretive')
        (folder / "user_pangolin.md").unlink()
        save_like_the_agent(folder / "MEMORY.md", now)
        return erase(*arguments)

    monkeypatch.setattr(forget, "erase", overtaken)
    store.forget("pangolin")
    for data in contents(data_home()).values():
        assert b"pangolin" not in data
        assert b"Secretive" not in data
    with Store.open(folder) as later:
        assert not any("pangolin" in later.history.text(c.after) for c in later.log())
