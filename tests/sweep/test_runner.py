import subprocess
import sys
from types import SimpleNamespace

import pytest

from memtend.base.settings import config_path
from memtend.sweep.findings import Rule
from memtend.sweep.runner import RULES, run_checks
from tests.sweep import planted, rule_table


@pytest.fixture
def faults(monkeypatch, folder):
    planted.install(monkeypatch)
    planted.plant(folder, "user_role.md", "DULL TYPO")
    planted.plant(folder, "reference_latency.md", "WRONG")


def configured(store, text):
    config_path().write_text(text, encoding="utf-8")
    return run_checks(store)


def rules(report):
    return [finding.rule for finding in report.findings]


def test_findings_come_most_important_first(store, faults):
    assert rules(run_checks(store)) == ["wrong", "typo", "dull"]
    assert rules(run_checks(store, only=["user_role.md"])) == ["typo", "dull"]


def test_a_rule_can_be_switched_off_or_given_another_severity(store, faults):
    report = configured(store, '[check.wrong]\nenabled = false\n[check.dull]\nseverity = "error"')
    assert (rules(report), report.skipped) == (["dull", "typo"], [])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("[check.typos]\nenabled = false", "Did you mean 'typo'?"),
        ("[check.typo]\nweeks = 2", "no key 'weeks'. It takes enabled, severity, days."),
        ('[check.typo]\nseverity = "fatal"', "one of error, warning, hint"),
        ('[check.typo]\nenabled = "no"', "true or false"),
        ("[check]\ntypo = false", "must be a table"),
    ],
)
def test_a_bad_setting_is_explained_and_hides_nothing(store, faults, text, advice):
    report = configured(store, text)
    assert advice in report.skipped[0]
    assert rules(report) == ["wrong", "typo", "dull"]


def test_a_failing_check_is_named_and_the_rest_run(store, faults, monkeypatch):
    broken = SimpleNamespace(RULES=[Rule("broken", "hint", "", "")], check=lambda _: 1 / 0)
    planted.install(monkeypatch, broken)
    report = run_checks(store)
    assert "broken" in report.skipped[0]
    assert rules(report) == ["wrong", "typo", "dull"]
    assert not run_checks(store, after_write=True).skipped


_WITH_ONE_MORE_FILE = """
import sys
from memtend.sweep import checks
checks.__path__.append(sys.argv[1])
from memtend.sweep.runner import RULES
print(*RULES)
"""


def test_a_new_check_needs_only_its_file(tmp_path):
    (tmp_path / "aardvarks.py").write_text(
        "from memtend.sweep.findings import Rule\nRULES = [Rule('aardvark', 'hint', '', '')]\n"
    )
    command = [sys.executable, "-c", _WITH_ONE_MORE_FILE, tmp_path]
    assert subprocess.check_output(command, text=True).split() == ["aardvark", *RULES]


def test_the_manual_lists_every_rule():
    text = rule_table.PAGE.read_text(encoding="utf-8")
    assert text == rule_table.page(), "run `python -m tests.sweep.rule_table`"
