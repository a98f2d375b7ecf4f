"""Operations, outside edits, undo, redo, reverts and restarts in any order, against a model.

The model knows what each entry says and where it is. It knows nothing of headers, index lines or
history, and keeps undo as two lists of earlier states.
"""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memtend import ConflictError, MemtendError, Store
from tests.safety.scenes import LONG
from tests.support import contents, entry_text, save_like_the_agent, write_files

TYPES = st.sampled_from(["user", "feedback", "project", "reference"])
WORDS = st.sampled_from(["plain", "a: b", "PR #1", "[x] & y", "日本語", '"quoted"', "--- |"])
CHOICE = st.integers(0, 11)


class Memory(NamedTuple):
    """`word` is in this entry's body and no other, so it tells the entry wherever it goes."""

    word: str
    path: str
    type: str
    description: str
    place: str = "live"


class Step(NamedTuple):
    """One entry before and after an operation. The bytes count while `outside_edits` stands."""

    before: Memory | None
    after: Memory | None
    files_before: dict[str, bytes]
    files_after: dict[str, bytes]
    outside_edits: int

    @property
    def word(self):
        return (self.before or self.after).word

    def reversed(self):
        return Step(self.after, self.before, self.files_after, self.files_before, self[-1])


def holds(place):
    return precondition(lambda self: self.at(place))


class Folder(RuleBasedStateMachine):
    @initialize(newline=st.sampled_from(["\n", "\r\n"]), bom=st.sampled_from(["", "\ufeff"]))
    def start(self, newline, bom):
        self.newline, self.bom = newline, bom
        self.root = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.memories, self.done, self.undone = {}, [], []
        self.remarks, self.seen = {"MEMORY.md": []}, set()
        self.count = self.outside_edits = 0
        write_files(self.root, {"MEMORY.md": f"{bom}# Memory{newline}"})
        for type in ("user", "project", "project"):
            self.agent_adds(type)
        self.latest = None  # What a store is found with is no change.
        self.store = Store.open(self.root)

    def teardown(self):
        if hasattr(self, "store"):
            self.store.close()
            shutil.rmtree(self.store.home)

    def at(self, *places):
        return [memory for memory in self.memories.values() if memory.place in places]

    def pick(self, choice, *places):
        memories = self.at(*places or ["live"])
        return memories[choice % len(memories)]

    def new_word(self):
        self.count += 1
        return f"w{self.count:03}q"

    def operate(self, before, after, operation):
        files = contents(self.root)
        operation()
        if before != after:
            step = Step(before, after, files, contents(self.root), self.outside_edits)
            self.done.append(step)
            self.undone.clear()
            self.change(before, after)
        else:
            assert contents(self.root) == files

    def change(self, before, after):
        """Set one entry in the model. `latest` is what the rule `revert` takes back."""
        self.latest = (before, after)
        if after:
            self.memories[after.word] = after
        else:
            del self.memories[before.word]

    @rule(type=TYPES, description=WORDS)
    def add(self, type, description):
        word = self.new_word()
        files = contents(self.root)
        entry = self.store.add(type=type, name=word, description=description, body=word)
        memory = Memory(word, entry.path, type, description)
        self.change(None, memory)
        self.done.append(Step(None, memory, files, contents(self.root), self.outside_edits))
        self.undone.clear()

    @holds("live")
    @rule(choice=CHOICE, type=TYPES)
    def retype(self, choice, type):
        old = self.pick(choice)
        self.operate(old, old._replace(type=type), lambda: self.store.retype(old.path, type))

    @holds("live")
    @rule(choice=CHOICE, words=WORDS)
    def describe(self, choice, words):
        old, text = self.pick(choice), f"{words} {self.new_word()}"
        new = old._replace(description=text)
        self.operate(old, new, lambda: self.store.describe(old.path, text))

    @holds("live")
    @rule(choice=CHOICE, folder=st.sampled_from(["", "sub/"]))
    def rename(self, choice, folder):
        old, name = self.pick(choice), folder + self.new_word()
        stays = "" if folder else old.path[: old.path.rfind("/") + 1]
        new = old._replace(path=f"{stays}{name}.md")
        self.operate(old, new, lambda: self.store.rename(old.path, name))

    @holds("live")
    @rule(choice=CHOICE)
    def archive(self, choice):
        old = self.pick(choice)
        self.operate(old, old._replace(place="archive"), lambda: self.store.archive(old.path))

    @holds("live")
    @rule(choice=CHOICE)
    def prune(self, choice):
        old = self.pick(choice)
        self.operate(old, old._replace(place="history"), lambda: self.store.prune(old.path))

    @precondition(lambda self: self.at("archive", "history"))
    @rule(choice=CHOICE)
    def restore(self, choice):
        old = self.pick(choice, "archive", "history")
        self.operate(old, old._replace(place="live"), lambda: self.store.restore(old.path))

    @precondition(lambda self: self.done)
    @rule(times=st.integers(1, 3))
    def undo(self, times):
        for _ in range(times):
            self.flip(self.store.undo, self.done, self.undone)

    @precondition(lambda self: self.undone)
    @rule(times=st.integers(1, 3))
    def redo(self, times):
        for _ in range(times):
            self.flip(self.store.redo, self.undone, self.done)

    def flip(self, call, source, destination):
        files = contents(self.root)
        if not source:
            with pytest.raises(MemtendError, match="nothing to"):
                call()
            assert contents(self.root) == files
            return
        step = source.pop()
        call()
        if step.outside_edits == self.outside_edits:
            assert contents(self.root) == step.files_before
        destination.append(step.reversed())
        self.change(step.after, step.before)

    @precondition(lambda self: self.latest)
    @rule()
    def revert(self):
        before, after = self.latest
        change = next(each for each in self.store.log() if is_to_an_entry(each))
        self.operate(after, before, lambda: self.store.revert(change.id))

    def append(self, path, line):
        self.outside_edits += 1
        text = (self.root / path).read_bytes().decode()
        save_like_the_agent(self.root / path, text + line + self.newline)

    @rule(type=TYPES)
    def agent_adds(self, type):
        word = self.new_word()
        text = self.bom + entry_text(word, "new", type, f"{word}\n").replace("\n", self.newline)
        save_like_the_agent(self.root / f"{word}.md", text)
        self.append("MEMORY.md", f"- [{word}]({word}.md) — new")
        self.change(None, Memory(word, f"{word}.md", type, "new"))

    @rule()
    def agent_remarks_in_the_index(self):
        self.remarks["MEMORY.md"].append(remark := f"Remark {self.new_word()}.")
        self.append("MEMORY.md", remark)

    @holds("live")
    @rule(choice=CHOICE)
    def agent_extends(self, choice):
        memory = self.pick(choice)
        # Undo rightly refuses to delete words that it did not write: a rule of its own, below.
        if not any(step.word == memory.word and comes_or_goes(step) for step in self.steps()):
            self.remarks.setdefault(memory.word, []).append(remark := self.new_word())
            self.append(memory.path, remark)
            self.latest = None

    def steps(self):
        return self.done + self.undone

    @holds("live")
    @rule(choice=CHOICE)
    def agent_deletes(self, choice):
        memory = self.pick(choice)
        if all(step.word != memory.word for step in self.steps()):
            self.outside_edits += 1
            (self.root / memory.path).unlink()
            self.change(memory, memory._replace(place="history"))

    @holds("live")
    @rule(choice=CHOICE)
    def agent_renames(self, choice):
        old = self.pick(choice)
        if all(step.word != old.word for step in self.steps()):
            new = old._replace(path=f"{self.new_word()}.md")
            past = self.store.log(old.path)
            self.outside_edits += 1
            (self.root / old.path).rename(self.root / new.path)
            index = (self.root / "MEMORY.md").read_bytes().decode()
            relinked = index.replace(f"({old.path})", f"({new.path})")
            save_like_the_agent(self.root / "MEMORY.md", relinked)
            self.change(old, new)
            move, *earlier = self.store.log(new.path)
            assert (move.moved_from, earlier) == (old.path, past)

    @precondition(lambda self: self.done and is_in_place(self.done[-1]))
    @rule()
    def undo_meets_a_rewrite(self):
        file = self.root / self.done[-1].after.path
        original = file.read_bytes()
        save_like_the_agent(file, entry_text("other", "rewritten", "other", "All new.\n"))
        files = contents(self.root)
        with pytest.raises(ConflictError, match="Cannot undo"):
            self.store.undo()
        assert contents(self.root) == files
        # With the rewrite out of the way, the same step can be undone after all.
        file.write_bytes(original)
        self.undo(1)

    @rule(cache_lost=st.booleans())
    def restart(self, cache_lost):
        self.store.close()
        if cache_lost:
            for file in self.store.home.glob("cache.db*"):
                file.unlink()
        self.store = Store.open(self.root)

    @invariant()
    def the_store_shows_what_the_model_holds(self):
        files = contents(self.root)
        live = self.at("live")
        listed = {(e.path, e.type, e.description, e.indexed) for e in self.store.entries()}
        assert listed == {(m.path, m.type, m.description, True) for m in live}
        archived = [(e.type, e.description) for e in self.store.entries(archived=True)]
        assert sorted(archived) == sorted((m.type, m.description) for m in self.at("archive"))
        for memory in live:
            assert memory.path in [hit.path for hit in self.store.search(memory.word)]
        assert contents(self.root) == files, "looking changed the folder"

    @invariant()
    def the_files_hold_everyones_words(self):
        files = {path: data.decode() for path, data in contents(self.root).items()}
        index = files.pop("MEMORY.md")
        assert index.startswith(f"{self.bom}# Memory{self.newline}")
        assert all(remark in index for remark in self.remarks["MEMORY.md"])
        assert all(index.count(f"({memory.path})") == 1 for memory in self.at("live"))
        assert not any(f"({memory.path})" in index for memory in self.at("archive"))
        assert "\n" not in index.replace(self.newline, "")
        for memory in self.at("live"):
            lines = files.pop(memory.path).splitlines()
            remarks = self.remarks.get(memory.word, [])
            assert lines[-1 - len(remarks) :] == [memory.word, *remarks]
        files.pop(".archive/INDEX.markdown", None)
        assert len(files) == len(self.at("archive"))

    @invariant()
    def history_keeps_every_version(self):
        self.seen.update(data.decode() for data in contents(self.root).values())
        blobs = {change.after for change in self.store.log() if change.after}
        assert self.seen <= set(map(self.store.history.text, blobs))


def is_in_place(step):
    old, new = step.before or step.after, step.after
    return new is not None and (old.path, old.place) == (new.path, new.place)


def is_to_an_entry(change):
    return not change.incidental and change.path != "MEMORY.md"


def comes_or_goes(step):
    places = [memory.place if memory else "history" for memory in (step.before, step.after)]
    return "history" in places


def test_the_store_agrees_with_the_model():
    # Shrinking replays hundreds of runs, which only the long mode has time for.
    phases = list(Phase) if LONG else [Phase.generate]
    chosen = settings(max_examples=300 if LONG else 15, stateful_step_count=30, phases=phases)
    run_state_machine_as_test(Folder, settings=chosen)
