"""Every command that changes files, each with a scratch machine on which it has work to do."""

import gc
import os
import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from memtend import Store
from memtend.base.paths import data_home
from memtend.cli.root import memtend
from memtend.history.undo_stack import UndoStack
from memtend.inbox.inbox import Inbox
from memtend.sweep.fit import plan_fit
from tests.inbox.test_inbox import catch
from tests.sessions.transcripts import person, write_transcript
from tests.support import SAMPLE_INDEX, contents, entry_text, write_files, write_sample
from tests.sweep.neglect import listed
from tests.sync.machines import run_git
from tests.synthesis.test_synthesis import FIRST, PNPM, work

LONG = bool(os.environ.get("MEMTEND_LONG_TESTS"))

_MOMENT = rb"\d{4}-\d\d-\d\d[ T][\d:]+"


def invoke(line):
    result = CliRunner().invoke(memtend, shlex.split(line), "Text.\n", catch_exceptions=False)
    gc.collect(1)
    return result


def run(line):
    result = invoke(line)
    assert result.exit_code == 0, f"{line}: {result.output}"
    return result


def _on_store(action):
    def call():
        with Store.open() as store:
            action(store)

    return call


def _neglect():
    files = {
        "MEMORY.md": SAMPLE_INDEX + SAMPLE_INDEX.splitlines(keepends=True)[-1],
        "user_role.md": entry_text("role", "Works on: the backend", "user"),
    }
    write_files(Path("memory"), files)


def _overfill():
    files = listed(1) | {"MEMORY.md": SAMPLE_INDEX + "- [N](n0.md) — long" + " words" * 5000 + "\n"}
    write_files(Path("memory"), files)


def _offer(store):
    Inbox(store).offer([catch()])


def _synthesize(store):
    work(store, FIRST, PNPM)
    run(f"synthesize --week {FIRST.label}")


def _other_store():
    files = {
        "MEMORY.md": "- [Tea](tea.md) — green\n",
        "tea.md": entry_text("tea", "Drinks green tea"),
        "user_role.md": entry_text("role", "Another role"),
    }
    write_files(Path("other"), files)
    run("--dir other status")


def _remote():
    run_git(".", "init", "--bare", "remote")
    run("--dir other sync remote --name shop")


def write_transcripts():
    for name, prompt in {"first": "Feed the walrus and the quokka", "second": "Walrus"}.items():
        write_transcript(Path("talks"), name, "/shop", [person(prompt)])


# What is done first, and last the command itself: a command line, or a function.
SCENES = {
    "add": ["add --type user --name new --description d"],
    "edit": [_on_store(lambda store: store.save("user_role.md", "Other words\n"))],
    "describe": [_on_store(lambda store: store.describe("real-db", "New words"))],
    "rename": ["rename real-db sub/moved"],
    "retype": [_on_store(lambda store: store.retype("real-db", "project", follow=True))],
    "tier": ["tier real-db 0"],
    "index": ["index role"],
    "archive": ["archive real-db"],
    "prune": ["prune real-db checkout-v2"],
    "restore": ["archive real-db", "restore real-db"],
    "rewind": ["archive real-db", _on_store(lambda store: store.rewind(0))],
    "revert": ["prune real-db", _on_store(lambda store: store.revert(store.log("real-db")[0].id))],
    "undo": ["archive real-db", "undo"],
    "redo": ["prune real-db", "undo", "redo"],
    "forget": ["forget real-db --yes"],
    "forget what was pruned": ["prune real-db", "forget real-db --yes"],
    "handoff": ["handoff --did this --next that"],
    "journal": ["journal 'I guess too early'"],
    "fix": [_neglect, "check --fix"],
    "fit": [_overfill, _on_store(lambda store: store.perform("fit", plan_fit(store).plan))],
    "accept": [_on_store(_offer), "inbox accept 1"],
    "procedure": [_on_store(_synthesize), "recommendations procedure 1"],
    "move": [_other_store, "move real-db --to other"],
    "undo a move": [_other_store, "move real-db --to other", "undo"],
    "copy": [_other_store, "copy real-db --to other"],
    "adopt": [_other_store, "adopt other --yes"],
    "import": [_other_store, "--dir other export other.tar --history", "import other.tar --yes"],
    "sync": [_other_store, _remote, "sync remote --name shop"],
}


class Machine:
    """The working folder, with the sample store and every home in it. It can be put back."""

    def __init__(self, root, spare, steps):
        self.root, self._spare = root, spare
        self.folder = write_sample(root / "memory")
        *preparation, self.command = steps
        for step in ["status", *preparation, "status"]:
            self._take(step)
        gc.collect()
        shutil.copytree(root, spare)

    def act(self):
        self._take(self.command)

    def both_ends(self):
        """The states before and after the command, when nothing gets in its way."""
        before = self.state()
        self.act()
        after = self.state()
        assert after != before
        return before, after

    def put_back(self):
        for child in self.root.iterdir():
            shutil.rmtree(child) if child.is_dir() else child.unlink()
        shutil.copytree(self._spare, self.root, dirs_exist_ok=True)

    def state(self):
        """What the next open finds, in each store."""
        states = [_state_of(self.folder)]
        if (other := self.root / "other").exists():
            # An arrival that was taken back stays in the log there, as any undone step does.
            states.append(_state_of(other) | {"deleted": None})
        return states

    def holds(self, text):
        """Whether any byte of memtend's own files still spells this."""
        return any(text in data for data in contents(data_home()).values())

    def _take(self, step):
        run(step) if isinstance(step, str) else step()


def files_in(folder):
    return {path: re.sub(_MOMENT, b"", data) for path, data in contents(folder).items()}


def _state_of(folder):
    with Store.open(folder) as store:
        assert not store.catch_up(), "memtend's own half-done work was taken for an outsider's"
        stack = UndoStack(store.history.database, "you")
        return {
            "files": files_in(folder),
            "listed": [(entry.path, entry.indexed) for entry in store.entries()],
            "undo": [step.summary for step in stack.to_undo()],
            "known": sorted(store.history.heads.stamps()),
            "deleted": sorted(change.path for change in store.history.deleted()),
            "inbox": [candidate.text for candidate in Inbox(store).open()],
            "topics": store.history.database.rows("SELECT state, entry FROM topics"),
        }
