"""Scratch machines, each with its own home and project path, that share a local bare repository."""

import os
import subprocess
from contextlib import contextmanager
from unittest import mock

from memtend import Store
from memtend.sweep.runner import run_checks
from memtend.sync.syncing import sync
from tests.support import contents, scratch_environment, write_files, write_sample


def run_git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, errors="replace").stdout


class Remote:
    def __init__(self, path):
        self.path = path
        run_git(path.parent, "init", "--bare", path)

    def git(self, *arguments):
        return run_git(self.path, *arguments)

    def text(self, path):
        return self.git("show", f"memtend/shop:memory/{path}")

    def everything(self):
        return self.git("cat-file", "--batch-all-objects", "--batch")

    @contextmanager
    def edited_by_hand(self):
        clone = self.path.with_name(f"clone-{len(os.listdir(self.path.parent))}")
        self.git("clone", "--branch", "memtend/shop", self.path, clone)
        yield clone
        run_git(clone, "add", "--all")
        run_git(clone, "commit", "-m", "By hand")
        run_git(clone, "push")


class Machine:
    def __init__(self, scratch, remote):
        self.remote = remote
        self.environment = scratch_environment(scratch)
        self.project = scratch / "code" / "shop"
        self.root = scratch / "memory"
        self.project.mkdir(parents=True)
        self.root.mkdir()
        with self.active():
            self.store = Store.open(self.root, project=self.project)

    def active(self):
        return mock.patch.dict(os.environ, self.environment)

    def sync(self, **options):
        with self.active():
            return sync(self.store, str(self.remote.path), **options)

    def text(self, path):
        return (self.root / path).read_text()

    def write(self, path, text):
        write_files(self.root, {path: text})

    def replace(self, path, old, new):
        assert old in self.text(path)
        self.write(path, self.text(path).replace(old, new))

    def files(self):
        return contents(self.root)

    def ages(self):
        self.store.catch_up()
        heads = map(self.store.history.heads.get, self.files())
        return {h.path: ((self.root / h.path).stat().st_mtime_ns, int(h.created)) for h in heads}

    def conflicts(self):
        return [each for each in run_checks(self.store).findings if each.rule == "sync-conflict"]


@contextmanager
def machines_in_step(folder, count):
    remote = Remote(folder / "remote.git")
    machines = [Machine(folder / f"machine-{number}", remote) for number in range(count)]
    write_sample(machines[0].root)
    for machine in machines:
        machine.sync()
    yield machines
    for machine in machines:
        machine.store.close()


def converge(*machines):
    """Everyone syncs, then all but the last hear from the rest. After that, nothing moves."""
    for machine in (*machines, *machines[:-1]):
        machine.sync()
    for machine in machines:
        report = machine.sync()
        assert (report.received, report.sent) == ([], [])
        assert machine.files() == machines[0].files()
        assert machine.ages() == machines[0].ages()
