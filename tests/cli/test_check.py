import json
from types import SimpleNamespace

import pytest

from memtend.sweep.findings import Rule
from tests.support import contents, entry_text, write_files
from tests.sweep.planted import install, plant


@pytest.fixture
def faults(monkeypatch, folder):
    install(monkeypatch)
    plant(folder, "user_role.md", "TYPO DULL")
    plant(folder, "project_checkout.md", "TYPO")


def test_only_an_error_fails_the_check(cli, folder, faults):
    assert cli.paths("check") == ["project_checkout.md", "user_role.md", "user_role.md"]
    plant(folder, "user_role.md", "WRONG")
    first = json.loads(cli("check", "--json", status=1).stdout)[0]
    assert list(first.values())[:4] == ["wrong", "error", "user_role.md", "Has WRONG."]
    lines = cli("check", status=1).stdout.splitlines()
    assert lines[:2] == ["Errors", "  user_role.md: Has WRONG. [wrong]"]
    assert "1 error, 2 warnings, 1 hint." in lines


def test_fix_applies_only_safe_fixes_as_one_operation(cli, folder, faults):
    plant(folder, "user_role.md", "WRONG")
    before = contents(folder)
    assert cli("check", "--fix", "--dry-run", status=1).stderr.count("Would fix") == 2
    assert contents(folder) == before
    left = json.loads(cli("check", "--fix", "--json", status=1).stdout)
    assert [finding["rule"] for finding in left] == ["wrong", "dull"]
    cli("undo")
    assert contents(folder) == before


def test_without_a_repository_the_rest_is_checked_and_stderr_says_so(cli):
    result = cli("check", "--json")
    assert "git" in result.stderr
    assert isinstance(json.loads(result.stdout), list)


def test_sweep_without_a_terminal_lists_the_cards_and_what_remains(cli, folder, faults):
    plant(folder, "user_role.md", " ".join(f"DULL{n}" for n in range(599)))
    result = cli("sweep", "--json")
    assert len(json.loads(result.stdout)) == 2 + 23 * 20
    assert "140 more findings" in result.stderr
    assert len(cli("sweep").stdout.splitlines()) < 20


@pytest.mark.parametrize("command", ["check", "sweep"])
def test_a_check_that_crashes_is_no_pass(cli, monkeypatch, command):
    broken = SimpleNamespace(RULES=[Rule("broken", "hint", "", "")], check=lambda _: 1 / 0)
    install(monkeypatch, broken)
    assert "Could not finish checking broken" in cli(command, "--json", status=1).stderr


def test_a_fix_that_needs_a_decision_points_to_the_sweep(cli, folder):
    rules = "".join(f"Rule {number}: keep module {number} small.\n" for number in range(40))
    text = entry_text("rules", "House rules for the size of modules")
    write_files(folder, {"rules.md": text + rules})
    cli("status")
    write_files(folder, {"rules.md": text + "[rest of the file as before]\n"})
    for flags in ([], ["--fix"]):
        assert "`memtend sweep` shows the evidence" in cli("check", *flags, status=1).stdout


def test_split_and_merge_lose_no_line(cli, folder):
    body = "Ask first.\n\n## Keys\n\nIn the blue drawer.\n"
    write_files(folder, {"office.md": entry_text("office", "The office", body=body)})
    assert "keys.md" in cli.json("split", "office")["paths"]
    assert "drawer" not in (folder / "office.md").read_text()
    assert cli.json("merge", "office", "keys.md")["action"] == "merge"
    assert all(line in (folder / "office.md").read_text() for line in body.splitlines())
    assert not (folder / "keys.md").exists()


def test_findings_say_what_their_fix_does(cli, folder):
    loose = entry_text("loose", "Nothing lists this entry", "feedback")
    write_files(folder, {"loose.md": loose})
    actions = {each["rule"]: each["action"] for each in cli.json("check")}
    assert (actions["not-indexed"], actions["feedback-unexplained"]) == ("index", None)
