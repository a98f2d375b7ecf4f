"""A real git repository, with commits made on chosen days."""

import os
import subprocess
import time

from memtend.base.clock import DAY
from tests.support import write_files


def days_ago(days):
    return int(time.time() - days * DAY)


def source(name, lines=40, version=0):
    """Text that git will not take for any other file's."""
    return "".join(f"{name} line {number} version {version}\n" for number in range(lines))


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, age=0):
        identity = {"NAME": "Test", "EMAIL": "test@example.com", "DATE": f"{days_ago(age)} +0000"}
        variables = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in identity.items()
        }
        command = ["git", "-C", self.root, *arguments]
        return subprocess.check_output(command, env=os.environ | variables, text=True).strip()

    def commit(self, files=None, *, age=0, subject="Change things"):
        write_files(self.root, files or {})
        self.git("add", "--all")
        self.git("commit", "--message", subject, age=age)
        return self.git("rev-parse", "--short", "HEAD")

    def add(self, *paths, age=100):
        return self.commit({path: source(path) for path in paths}, age=age)

    def move(self, old, new, *, age=10):
        os.renames(self.root / old, self.root / new)
        return self.commit(age=age)

    def delete(self, *paths, age=10):
        self.git("--literal-pathspecs", "rm", "-r", "--", *paths)
        return self.commit(age=age, subject="Drop old code")
