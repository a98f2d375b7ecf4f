"""Scratch machines, each with its own home and project path, that share a local bare repository."""

import os
import subprocess
from contextlib import contextmanager
from unittest import mock

from click.testing import CliRunner

from memtend import Store
from memtend.cli.root import memtend
from memtend.sweep.runner import run_checks
from memtend.sync.repository import Repository
from memtend.sync.sync import sync
from tests.support import contents, scratch_environment, write_files, write_sample


def run_git(folder, *arguments, input=None):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    command = ["git", "-C", folder, *identity, *arguments]
    options = {"check": True, "capture_output": True, "errors": "replace"}
    return subprocess.run(command, input=input, **options).stdout


class Remote:
    def __init__(self, path, *options):
        self.path = path
        run_git(path.parent, "init", "--bare", *options, path)

    def git(self, *arguments, input=None):
        return run_git(self.path, *arguments, input=input)

    def tip(self):
        return self.git("rev-parse", "memtend/shop").strip()

    def plant(self, name, mode, text):
        """Commits what no checkout could hold. A name such as `a/b` makes a folder `a`."""

        def tree_with(tree, parts):
            listed = self.git("ls-tree", "-z", tree) if tree else ""
            lines = {line.split("\t")[1]: line for line in listed.split("\0")[:-1]}
            name, *rest = parts
            if rest:
                inner = lines[name].split()[2] if name in lines else ""
                lines[name] = f"040000 tree {tree_with(inner, rest)}\t{name}"
            else:
                blob = self.git("hash-object", "-w", "--stdin", input=text).strip()
                lines[name] = f"{mode} blob {blob}\t{name}"
            return self.git("mktree", "-z", input="\0".join(lines.values()) + "\0").strip()

        tree = tree_with(self.tip(), name.split("/"))
        commit = self.git("commit-tree", tree, "-p", self.tip(), "-m", "Planted").strip()
        self.git("update-ref", "refs/heads/memtend/shop", commit)

    def text(self, path):
        return self.git("show", f"memtend/shop:memory/{path}")

    def everything(self):
        return self.git("cat-file", "--batch-all-objects", "--batch")


class Machine:
    def __init__(self, scratch, remote, project="shop"):
        self.remote = remote
        self.environment = scratch_environment(scratch)
        self.project = scratch / "code" / project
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

    def run(self, *arguments, input=None):
        """The command line, on this machine's store."""
        with self.active():
            words = [*map(str, arguments), "--dir", str(self.root), "--project", str(self.project)]
            return CliRunner().invoke(memtend, words, input, catch_exceptions=False)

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


@contextmanager
def overtaken_by(*rivals):
    """They sync between the next merge and its push."""
    push, waiting = Repository.push, list(rivals)

    def push_late(*arguments):
        while waiting:
            waiting.pop().sync(allow_deletions=True)
        push(*arguments)

    with mock.patch.object(Repository, "push", push_late):
        yield


def add(machine, name, body="Text.\n"):
    return machine.store.add(type="project", name=name, description=f"On {name}", body=body).path


def converge(*machines, **options):
    """Everyone syncs, then all but the last hear from the rest. After that, nothing moves."""
    for machine in (*machines, *machines[:-1]):
        machine.sync(**options)
    for machine in machines:
        report = machine.sync()
        assert (report.received, report.sent) == ([], [])
        assert machine.files() == machines[0].files()
        assert machine.ages() == machines[0].ages()
