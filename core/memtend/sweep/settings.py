"""What the config says under `[check.<rule>]`."""

from collections.abc import Collection, Mapping
from typing import Any

from memtend.base.characters import printable
from memtend.base.settings import config_path, setting
from memtend.sweep.findings import SEVERITIES, Rule, Severity


class Settings:
    """A setting that makes no sense is left out and named in `problems`, so checks still run."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.off: set[str] = set()
        self.severities: dict[str, Severity] = {}
        self.problems: list[str] = []
        tables: dict[str, Any] = setting("check", {})
        for rule, table in tables.items():
            if rule not in rules:
                self._complain(f"there is no rule '{rule}'. {_advice(rule, rules)}")
            elif not isinstance(table, dict):
                self._complain(
                    f"check.{rule} must be a table: [check.{rule}] with enabled = false."
                )
            else:
                for key, value in table.items():
                    self._take(rule, key, value, rules[rule].thresholds)

    def _take(self, rule: str, key: str, value: Any, thresholds: Collection[str]) -> None:
        if key == "enabled":
            if value is False:
                self.off.add(rule)
            elif value is not True:
                self._complain(f"check.{rule}.enabled must be true or false.")
        elif key == "severity":
            if value in SEVERITIES:
                self.severities[rule] = value
            else:
                self._complain(f"check.{rule}.severity must be one of {', '.join(SEVERITIES)}.")
        elif key not in thresholds:
            known = ", ".join(("enabled", "severity", *thresholds))
            self._complain(f"[check.{rule}] has no key '{key}'. It takes {known}.")

    def _complain(self, problem: str) -> None:
        self.problems.append(printable(f"{config_path()}: {problem}"))


def _advice(rule: str, rules: Collection[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(rule, list(rules), n=1):
        return f"Did you mean '{close[0]}'?"
    return f"The rules are {', '.join(sorted(rules))}."
