"""`memtend sync`, by hand and from the hooks."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memtend import Store
from memtend.agent.hooks import background, routing
from memtend.agent.hooks.scope import Scope
from memtend.base.errors import MemtendError
from memtend.history.syncs import read_failure
from memtend.machine.global_store import open_global
from memtend.sync.repository import RemoteError
from memtend.sync.sync import sync
from tests.agent.events import read_event
from tests.support import wait_until, write_files, write_sample
from tests.sync.machines import Machine, Remote, add, converge

DB = "feedback_real_db.md"


def start(machine, *arguments, **options):
    command = [sys.executable, "-m", "memtend", *arguments, "--dir", machine.root]
    return subprocess.Popen(command, env=machine.environment, cwd=machine.project, **options)


def hook(machine, event):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(machine.project)}
    process = start(machine, "hook", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    process.communicate(json.dumps(payload).encode())


def turn_background_on(machine):
    write_files(machine.store.registry.data_home, {"config.toml": "sync.background = true\n"})


def test_the_remote_is_given_once(tmp_path):
    a = Machine(tmp_path / "a", Remote(tmp_path / "remote.git"))
    write_sample(a.root)
    assert "memtend sync REMOTE" in a.run("sync").stderr
    assert "sent 6 files" in a.run("sync", a.remote.path).stdout
    path = add(a, "alpha")
    assert json.loads(a.run("sync", "--json").stdout) == {
        "remote": str(a.remote.path),
        "name": "shop",
        "received": [],
        "sent": ["MEMORY.md", path],
        "held": [],
        "conflicts": [],
    }


def test_an_empty_store_takes_the_only_one_whatever_its_project_is_called(pair, tmp_path):
    a, _ = pair
    c = Machine(tmp_path / "c", a.remote, project="webshop")
    assert "takes the remote's only store, shop" in c.run("sync", a.remote.path).stdout
    assert c.files() == a.files()


def test_an_empty_store_that_came_first_takes_the_only_one_when_given_the_remote_again(tmp_path):
    remote = Remote(tmp_path / "remote.git")
    early, full = (Machine(tmp_path / name, remote, project=name) for name in ("webshop", "shop"))
    early.sync()
    write_sample(full.root)
    full.sync()
    assert "--name picks one" in early.run("sync").stdout
    assert not early.files()
    assert "takes the remote's only store, shop" in early.run("sync", remote.path).stdout
    assert early.files() == full.files()


def test_one_remote_keeps_stores_apart_by_name(pair, tmp_path):
    a, _ = pair
    blog, c = (Machine(tmp_path / name, a.remote, project=name) for name in ("blog", "other"))
    add(blog, "alpha")
    report = blog.sync()
    assert (report.name, report.received) == ("blog", [])
    assert "shop" in report.remark
    assert not a.sync().received
    assert "blog, shop" in c.sync().remark
    assert not c.files()
    c.run("sync", "--name", "blog")
    assert c.files() == blog.files()
    assert c.sync().name == "blog"


def test_a_name_that_joins_or_misses_a_store_is_said_aloud(pair, tmp_path):
    a, _ = pair
    c, d = (Machine(tmp_path / name, a.remote) for name in "cd")
    add(c, "alpha")
    assert "merged with it" in c.sync().remark
    assert not c.sync().remark
    assert "shpo is new to the remote, which holds shop" in d.sync(name="shpo").remark


def test_two_projects_of_one_name_on_one_machine_are_not_merged_unasked(pair, tmp_path):
    a, _ = pair
    tip = a.remote.tip()
    root = write_files(tmp_path / "fork" / "shop" / "memory", {"own.md": "Of the fork.\n"})
    with a.active(), Store.open(root, project=root.parent) as fork:
        with pytest.raises(MemtendError, match="already syncs as shop"):
            sync(fork, str(a.remote.path))
        assert a.remote.tip() == tip
        assert sync(fork, str(a.remote.path), name="shop").sent == ["own.md"]


def test_a_store_stops_syncing_and_can_start_again(pair):
    a, b = pair
    files = a.files()
    assert "Stopped syncing shop" in a.run("sync", "--stop").stdout
    assert "no remote yet" in a.run("sync").stderr
    assert a.files() == files
    assert not (a.store.home / "sync.git").exists()
    path = add(a, "alpha")
    converge(a, b)
    assert b.files().keys() == {*files, path}


@pytest.mark.parametrize("name", ["", "../main", "a b", "-x", "a.lock", "a:b", "n" * 101])
def test_a_name_must_suit_a_branch(store, name, tmp_path):
    with pytest.raises(MemtendError, match="cannot name a store"):
        sync(store, str(tmp_path), name=name)


def test_a_conflict_is_told_and_checked(pair):
    a, b = pair
    a.replace(DB, "Postgres", "MySQL")
    b.replace(DB, "Postgres", "SQLite")
    a.sync()
    assert f"Conflict in {DB}" in b.run("sync").stdout
    assert "sync-conflict" in b.run("check", "--json").stdout


def test_forget_names_the_remote_which_can_then_be_started_afresh(pair):
    a, b = pair
    assert str(a.remote.path) in a.run("forget", DB, "--yes").output
    converge(a, b)
    assert DB not in b.files()
    assert "Postgres" in a.remote.everything()
    b.store.forget(DB)
    for machine in pair:
        machine.run("sync", "--stop")
    a.remote.git("branch", "-D", "memtend/shop")
    a.remote.git("gc", "--prune=now")
    converge(a, b)
    assert "Postgres" not in a.remote.everything()


def test_processes_that_sync_at_the_same_moment_all_get_through(pair):
    paths = {add(machine, name) for machine, name in zip(pair, ("alpha", "beta"), strict=True)}
    processes = [start(machine, "sync") for machine in (*pair, pair[0])]
    assert [process.wait() for process in processes] == [0, 0, 0]
    converge(*pair)
    assert paths < pair[0].files().keys()


@pytest.mark.parametrize("is_on", [False, True])
def test_hooks_sync_only_if_asked_to_and_only_at_a_start_or_an_end(pair, is_on, monkeypatch):
    a, _ = pair
    started = []
    monkeypatch.setattr(background, "start_in_background", lambda *job: started.append(job))
    if is_on:
        turn_background_on(a)
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(a.project)}
        # Not the command, which would end this process.
        with a.active():
            routing.handle(read_event(json.dumps(payload).encode(), None), Scope(str(a.root)))
    assert [job for job in started if job[0] == "sync"] == [("sync", a.root)] * 2 * is_on


def test_hooks_sync_the_global_store_too(pair):
    a, _ = pair
    turn_background_on(a)
    with a.active(), open_global(create=True) as shared:
        sync(shared, str(a.remote.path), name="global")
        path = shared.add(type="user", name="tone", description="How to answer", body="").path
    hook(a, "SessionEnd")
    wait_until(lambda: path in a.remote.git("ls-tree", "-r", "memtend/global"))


def test_doctor_shows_a_background_failure_until_a_sync_succeeds(pair):
    a, b = pair
    turn_background_on(a)
    path = add(b, "beta")
    b.sync()
    away = a.remote.path.rename(a.remote.path.with_name("away"))
    hook(a, "SessionEnd")
    wait_until(lambda: read_failure(a.store.history))
    assert "The last background sync failed" in a.run("doctor").stdout
    away.rename(a.remote.path)
    hook(a, "SessionStart")
    wait_until(lambda: not read_failure(a.store.history))
    assert path in a.files()
    assert "Syncs as shop" in a.run("doctor").stdout


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


def test_unwatched_git_asks_for_no_password_and_shows_no_login(store, tmp_path, monkeypatch):
    asker = write_files(tmp_path, {"ask": '#!/bin/sh\ntouch "$0.ran"\n'}) / "ask"
    asker.chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(asker))
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(RemoteError, match="prompts disabled") as caught:
            sync(store, f"http://sesame@127.0.0.1:{server.server_port}/memory.git")
        server.shutdown()
    assert "sesame" not in str(caught.value)
    assert not (tmp_path / "ask.ran").exists()


def test_unwatched_ssh_has_no_terminal_to_ask_on(store, tmp_path, monkeypatch):
    script = tmp_path / "ssh.py"
    script.write_text(
        "import os, sys\n"
        "alone = os.getsid(0) != int(sys.argv[1])\n"
        "sys.exit(f'alone: {alone}, dialogs: {os.environ[\"SSH_ASKPASS_REQUIRE\"]}')\n"
    )
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{sys.executable} {script} {os.getsid(0)}")
    with pytest.raises(RemoteError, match="alone: True, dialogs: never"):
        sync(store, "host.invalid:memory.git")
