import re

import pytest

from tests.cli.reference import contexts
from tests.interface.pin import pinned, present


@pytest.fixture(scope="module")
def surface():
    return present()


def test_every_promise_is_kept(surface):
    broken = sorted(pinned() - surface)
    assert not broken, "\n".join(["Scripts rely on these, which are gone or changed:", *broken])


def test_every_addition_is_deliberate(surface):
    added = sorted(surface - pinned())
    assert not added, "\n".join(["To promise these, run `python -m tests.interface.pin`:", *added])


def test_each_commands_help_names_the_keys_that_it_prints(surface):
    helps = {context.command_path: context.command.help for context in contexts()}
    unnamed = []
    for line in surface:
        if found := re.fullmatch(r"json (.*): (?:\[\])?\.(\w+)( \w+)?", line):
            text = helps[f"memtend {found[1]}"]
            if other := re.search("as in `(.*?)`", text):
                text += helps[f"memtend {other[1]}"]
            # The help of --all names the two keys that it adds.
            if found[2] not in (*re.findall(r"\w+", text), "dir", "store"):
                unnamed.append(line)
    assert not unnamed
