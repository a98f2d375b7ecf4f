"""Machines edit at once, and their syncs race and are cut short. They end alike, with nothing lost.

Each edit writes a word of its own. A word may go missing only if someone who had it took it out.
"""

import os
import random
import re
from contextlib import contextmanager, suppress
from itertools import count
from unittest import mock

import pytest

from memtend.agent.handoff import leave_handoff
from memtend.agent.journal import observe
from memtend.base.characters import newline_of
from memtend.folder.header import read_header
from memtend.sync import repository
from tests.sync.machines import add, converge, machines_in_step, overtaken_by

SEEDS = 200 if os.environ.get("MEMTEND_LONG_TESTS") else 2
STEPS = 40
BY_HAND = ("append", "insert", "reword", "crlf")
BY_COMMAND = ("add", "describe", "note", "observe", "hook", "archive", "rename", "prune")


class CutShort(BaseException):
    pass


@pytest.mark.parametrize("seed", range(SEEDS))
def test_machines_that_edit_at_once_converge_and_lose_nothing(tmp_path, seed):
    dice = random.Random(seed)
    with machines_in_step(tmp_path, 2 + seed % 2) as machines:
        # The one entry of the sample that has no line in the index.
        machines[0].store.prune("user_role.md")
        for machine in machines:
            machine.sync()
        written, removed = set(), set()
        for step in range(STEPS):
            machine = dice.choice(machines)
            if dice.random() < 0.3:
                sync_somehow(machine, [each for each in machines if each is not machine], dice)
                continue
            before = words_on(machine)
            edit(machine, dice, step)
            written |= words_on(machine)
            removed |= before - words_on(machine)
        converge(*machines, allow_deletions=True)
        first = machines[0]
        assert written - removed
        assert written - removed <= words_on(first)
        assert not any(b"<<<<<<<" in data for data in first.files().values())
        entries = first.store.entries()
        listed = re.findall(r"\]\((.+?)\)", first.text("MEMORY.md"))
        assert sorted(listed) == sorted(entry.path for entry in entries)
        assert not any(read_header(first.text(entry.path)).flaws for entry in entries)


def words_on(machine):
    """An index line goes with its entry, so the words in it do not count."""
    files = machine.files()
    texts = (files[path] for path in files.keys() - {"MEMORY.md", ".archive/INDEX.markdown"})
    return set(re.findall(rb"w\d+w", b"\n".join(texts)))


def sync_somehow(machine, others, dice):
    chance = dice.random()
    with overtaken_by(*others) if chance < 0.3 else cut_short(dice.randrange(1, 14), chance > 0.7):
        machine.sync(allow_deletions=True)


@contextmanager
def cut_short(calls, really):
    """The sync gets no further than this many runs of git."""
    made = count(1)

    def counting(run):
        def counted(*arguments, **options):
            output = run(*arguments, **options)
            if really and next(made) == calls:
                raise CutShort
            return output

        return counted

    runners = {name: counting(getattr(repository, name)) for name in ("git", "git_online")}
    with mock.patch.multiple(repository, **runners), suppress(CutShort):
        yield


def edit(machine, dice, step):
    store, word = machine.store, f"w{step}w"
    # Few entries, so that the machines meet in them.
    paths = [entry.path for entry in store.entries()][:4]
    archived = [each.path for each in store.entries(archived=True) if "handoffs" not in each.path]
    kinds = BY_HAND + BY_COMMAND + ("restore",) * bool(archived)
    kind = dice.choice(kinds) if len(paths) > 2 else "add"
    path = dice.choice(paths or [""])
    match kind:
        case _ if kind in BY_HAND:
            machine.write(path, by_hand(kind, machine.files()[path].decode(), word))
        case "add":
            add(machine, f"topic-{dice.randrange(4)}{str(step) * dice.randrange(2)}", f"{word}\n")
        case "describe":
            store.describe(path, f"About {word}")
        case "note":
            leave_handoff(store, did=word)
        case "observe":
            observe(store, word)
        case "hook":
            store.set_index_hook(path, f"hook {step}")
        case "rename":
            store.rename(path, f"renamed-{step}")
        case "restore":
            store.restore(dice.choice(archived))
        case _:
            getattr(store, kind)(path)


def by_hand(kind, text, word):
    newline = newline_of(text)
    fence = f"{newline}---{newline}"
    return {
        "append": text + word + newline,
        "insert": text.replace(fence, fence + word + newline, 1),
        "reword": f"{text.rstrip()} {word}{newline}",
        "crlf": text.replace(newline, "\r\n"),
    }[kind]
