"""Sweeps with the real checks."""

import os

import pytest

from memtend import Store
from memtend.sweep.runner import run_checks, suspects
from memtend.sweep.sweep import Sweep
from tests.repository import days_ago
from tests.support import REAL_FOLDERS, contents, copy_real_folder, entry_text, write_files


def messages(store):
    return {(finding.path, finding.message) for finding in run_checks(store).findings}


def fix_all_then_undo(store):
    files, found = contents(store.root), messages(store)
    sweep = Sweep.open(store, run_checks(store))
    for card in sweep.cards:
        result = sweep.apply_fixes([each for each in sweep.open_findings(card) if each.fix])
        assert (result.skipped, result.failed) == ([], [])
        sweep.keep(sweep.open_findings(card))
    assert sweep.card is None
    sweep.undo_all()
    assert (contents(store.root), messages(store)) == (files, found)


def test_undoing_a_sweep_brings_back_every_byte_and_every_finding(store):
    assert any(path == "user_role.md" for path, _ in messages(store))
    fix_all_then_undo(store)


@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_so_it_does_in_real_folders(name, tmp_path):
    with Store.open(copy_real_folder(name, tmp_path / name)) as store:
        fix_all_then_undo(store)


def test_a_kept_overlong_index_is_quiet_until_another_entry_is_cut(store, folder):
    def is_reported():
        return "index-cut" in {finding.rule for finding in run_checks(store).findings}

    index = "".join(f"Note {n}\n" for n in range(200)) + store.read("MEMORY.md")
    write_files(folder, {"MEMORY.md": index})
    sweep = Sweep.open(store, run_checks(store))
    sweep.keep(sweep.card.findings)
    write_files(folder, {"MEMORY.md": f"One more\n{index}"})
    assert not is_reported()
    write_files(folder, {"MEMORY.md": f"{index}- [New](new.md)\n", "new.md": entry_text("n", "d")})
    assert is_reported()


def test_the_summary_says_what_changed_for_the_agent(tmp_path):
    files = {
        "MEMORY.md": "- [Tea](tea.md) — green\n- [Coffee](coffee.md) — a line with no file\n",
        "tea.md": entry_text("tea", "Which tea the office drinks"),
    }
    with Store.open(write_files(tmp_path / "office", files)) as store:
        store.history.decisions.doubt("tea.md")
        sweep = Sweep.open(store, run_checks(store))
        assert sweep.summary().for_the_agent() == []
        while card := sweep.open_card():
            sweep.decide(card, "fix" if card.fixes else "keep")
        assert sweep.summary().for_the_agent() == [
            "1 claim corrected",
            "1 entry confirmed",
            "about 12 tokens saved per session (an estimate)",
        ]


def test_age_and_advice_on_form_are_listed_but_make_no_card(tmp_path):
    rule = "Do it.\n\n**Why:** so.\n\n**How to apply:** thus.\n\n"
    files = {
        "move.md": entry_text("move", "The move to Postgres is in progress"),
        "tabs.md": entry_text("tabs", "Indent makefiles with tabs", "feedback"),
        "pair.md": entry_text("pair", "Two habits for reviews", "feedback", body=rule * 2),
        "hash.md": entry_text("hash", "Refunds go back to the card that paid, since PR #4"),
        "design.md": "# Design\nA plain document about queues.\n",
    }
    files["MEMORY.md"] = "".join(f"- [{path}]({path})\n" for path in files)
    folder = write_files(tmp_path / "old", files)
    for file in folder.iterdir():
        os.utime(file, (days_ago(200),) * 2)
    with Store.open(folder) as store:
        report = run_checks(store)
        assert {finding.path for finding in report.findings} == files.keys() - {"MEMORY.md"}
        assert list(suspects(report.findings)) == ["move.md"]
        assert Sweep.open(store, report).cards == []
