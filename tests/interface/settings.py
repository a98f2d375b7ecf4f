"""The config keys and environment variables that the source reads."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib import import_module

from memtend.sweep.runner import RULES
from memtend_tui.actions import ACTIONS
from tests.support import REPOSITORY

_VARIABLE = (
    r'"((?:MEMTEND|CLAUDE|CODEX|GEMINI|XDG)_[A-Z_]+)"'
    r'|(?:environ\.get\(|environ\[|getenv\(|envvar=)"(\w+)"'
    r'|"(\w+)" (?:not )?in os\.environ'
)


def config_defaults():
    """Each key of a fixed name, with the values that it can default to."""
    # It is text or a list, so it is read from its table.
    defaults = defaultdict(list, {"model.command": [None]})
    for module, text in _sources().items():
        for node in ast.walk(ast.parse(text)) if "setting(" in text else ():
            match node:
                case ast.Call(
                    ast.Name("setting" | "rare_setting"), [ast.Constant(key), default]
                ) if "." in key:
                    defaults[key] += _values_of(default, module)
    return defaults


def variables():
    found = (re.finditer(_VARIABLE, text) for text in _sources().values())
    return {match[match.lastindex] for matches in found for match in matches}


def settings_surface():
    yield from (f"config {key}" for key in config_defaults())
    yield from (f"config keys.{action.id}" for action in ACTIONS)
    for rule in RULES.values():
        yield f"config check.{rule.name}"
        yield from (f"config check.{rule.name}.{name}" for name in rule.thresholds)
    yield from (f"environment {name}" for name in variables())


def _values_of(node, module):
    for each in (node.body, node.orelse) if isinstance(node, ast.IfExp) else (node,):
        with suppress(NameError):
            yield eval(ast.unparse(each), vars(import_module(module)))


@cache
def _sources():
    roots = (REPOSITORY / name for name in ("core", "tui", "themes"))
    return {
        ".".join(file.relative_to(root).with_suffix("").parts): file.read_text(encoding="utf-8")
        for root in roots
        for file in root.rglob("*.py")
    }
