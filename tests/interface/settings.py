"""The config keys and environment variables that the source reads.

`python -m tests.interface.settings` rewrites the table of keys in docs/reference/settings.md.
"""

import json
import re
from functools import cache

from memtend.base.settings import SETTINGS
from memtend.sweep.runner import RULES
from memtend_tui.actions import BY_ID, RETIRED
from tests.support import REPOSITORY

PAGE = REPOSITORY / "docs/reference/settings.md"

_VARIABLE = (
    r'"((?:MEMTEND|CLAUDE|CODEX|GEMINI|XDG)_[A-Z_]+)"'
    r'|(?:environ\.get\(|environ\[|getenv\(|envvar=)"(\w+)"'
    r'|"(\w+)" (?:not )?in os\.environ'
)


def variables():
    found = (re.finditer(_VARIABLE, text) for text in _sources().values())
    return {match[match.lastindex] for matches in found for match in matches}


def settings_surface():
    yield from (f"config {each.key}" for each in SETTINGS if "." in each.key)
    yield from (f"config keys.{id}" for id in (*BY_ID, *RETIRED))
    for rule in RULES.values():
        yield f"config check.{rule.name}"
        yield from (f"config check.{rule.name}.{name}" for name in rule.thresholds)
    yield from (f"environment {name}" for name in variables())


def page():
    before, heading, rest = PAGE.read_text(encoding="utf-8").partition("\n## Keys\n\n")
    rows = [
        f"| `{each.key}` | `{json.dumps(each.default)}` | {each.expected} | {each.help} |\n"
        for each in SETTINGS
    ]
    table = "| Key | Default | Takes | Meaning |\n| --- | --- | --- | --- |\n" + "".join(rows)
    return f"{before}{heading}{table}\n{rest[rest.index('## ') :]}"


@cache
def _sources():
    roots = (REPOSITORY / name for name in ("core", "tui", "themes"))
    return {
        ".".join(file.relative_to(root).with_suffix("").parts): file.read_text(encoding="utf-8")
        for root in roots
        for file in root.rglob("*.py")
    }


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
