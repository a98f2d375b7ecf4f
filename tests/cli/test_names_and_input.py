"""File names of any script, endless input, and whose shell a command runs in."""

import io
import sys

import pytest

from tests.platforms import needs_any_name
from tests.support import SAMPLE_INDEX, contents, entry_text, write_files

ADD = ("add", "--type", "project", "--name", "fresh", "--description", "Just added")
ORDINARY = ["週次\u3000予定.md", "prix\xa0fixe.md", "نامه\u200cها.md", "👩\u200d🍳.md"]
REFUSED = {"two\nlines.md": "line break", "be\x07ll.md": "control", "a\\b.md": "backslash"}


def wipe(folder):
    for file in folder.glob("*.md"):
        file.unlink()


@pytest.mark.parametrize("name", ORDINARY)
def test_spaces_and_joiners_of_any_script_make_ordinary_names(cli, folder, name):
    write_files(folder, {name: entry_text("odd", "An ordinary entry")})
    cli(*ADD, input="Body")
    cli("index", folder / name)
    assert {"indexed": True, "problem": ""}.items() <= next(
        entry for entry in cli.json("list") if entry["path"] == name
    ).items()
    before = contents(folder)
    for command in (("retype", name, "user"), ("rename", name, "plain"), ("prune", name)):
        assert cli.json(*command)["changed"]
        cli("undo")
    cli("archive", name)
    cli("restore", name)
    wipe(folder)
    cli("restore", "--deleted")
    assert contents(folder) == before
    cli("forget", name, "--yes")
    assert not (folder / name).exists()


@pytest.mark.parametrize(("name", "reason"), REFUSED.items())
@needs_any_name
def test_a_refused_name_is_reported_and_holds_up_nothing(cli, folder, name, reason):
    write_files(folder, {name: entry_text("odd", "Badly named", body="[Role](user_role.md)\n")})
    assert reason in cli("check", status=1).output
    assert reason in cli("prune", "odd", status=1).output
    cli(*ADD, input="Body")
    cli("rename", "role", "job")
    others = {path: data for path, data in contents(folder).items() if path != name}
    wipe(folder)
    assert reason in cli("restore", "--deleted").output
    assert contents(folder) == others


@needs_any_name
def test_a_refused_name_does_not_hold_up_a_rewind(store, folder):
    before = contents(folder)
    write_files(folder, {"two\nlines.md": "Text"})
    store.catch_up()
    moment = store.history.latest_time
    wipe(folder)
    store.rewind(moment)
    assert contents(folder) == before


def test_many_entries_are_indexed_in_their_sections_in_order(cli, folder):
    types = {"a": "reference", "b": "user", "c": "project", "d": "reference", "e": "user"}
    write_files(folder, {f"{n}.md": entry_text(n, "Hook", type) for n, type in types.items()})
    cli("index", *types)
    a, b, c, d, e = (f"- [{name}]({name}.md) — Hook\n" for name in types)
    expected = SAMPLE_INDEX.replace("flag\n", f"flag\n{c}") + f"{a}{d}\n## User\n{b}{e}"
    assert (folder / "MEMORY.md").read_text() == expected


class Endless(io.RawIOBase):
    given = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.given += len(buffer)
        assert self.given < 11 << 20, "it reads on past the limit"
        buffer[:] = b"y" * len(buffer)
        return len(buffer)


def test_add_stops_reading_at_the_limit(cli, folder):
    before = contents(folder)
    assert "10 MB" in cli(*ADD, input=io.BufferedReader(Endless()), status=1).output
    assert contents(folder) == before


def test_the_agents_shell_is_credited_and_the_persons_undo_passes_it_by(cli, folder, monkeypatch):
    cli("archive", "role")
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDE_CODE_SESSION_ID", "s1")
        added = cli.json(*ADD, input="Body")["path"]
    assert cli.json("log", added)[0]["actor"] == "agent"
    cli("undo")
    assert {added, "user_role.md"} <= contents(folder).keys()


def test_the_agents_move_is_its_own_in_both_stores(cli, folder, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    cli("move", "role", "--to-global")
    assert cli.json("log", "--global")[0]["actor"] == "agent"
    cli("undo")
    assert (folder / "user_role.md").exists()


def test_a_terminal_is_the_persons_whatever_it_inherited(store, monkeypatch):
    from memtend.cli.store_choice import credited

    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert credited(store).actor == "you"
