"""A check whose findings a test plants as words, so that no real rule decides its outcome."""

import re
from types import SimpleNamespace

from memtend.sweep import runner
from memtend.sweep.findings import Fix, Rule

RULES = (
    Rule("typo", "warning", "Typo", "TYPO, with a safe fix.", {"days": 1}),
    Rule("wrong", "error", "Wrong", "WRONG, with a fix that needs a decision.", {"days": 1}),
    Rule("dull", "hint", "Dull", "DULL, with no fix.", {"days": 1}),
)


def check(survey):
    for entry in (*survey.entries, *survey.documents):
        for rule in RULES:
            for word in re.findall(rf"{rule.name.upper()}\w*", survey.text(entry.path)):
                fix = None if rule.name == "dull" else _removal(entry.path, word, rule)
                yield rule.finding(entry.path, f"Has {word}.", fix=fix, key=word)


def _removal(path, word, rule):
    def plan(draft):
        draft.write(path, draft.text(path).replace(word, "right"))

    return Fix(f"Correct {word}", plan, safe=rule.name == "typo")


def install(monkeypatch, *others):
    """Make this check, after any `others`, the only one."""
    module = SimpleNamespace(RULES=RULES, check=check, AFTER_WRITE=True)
    monkeypatch.setattr(runner, "_MODULES", [*others, module])
    for rule in RULES:
        monkeypatch.setitem(runner.RULES, rule.name, rule)


def plant(folder, path, words):
    with (folder / path).open("a", encoding="utf-8", newline="") as file:
        file.write(f"{words}\n")
