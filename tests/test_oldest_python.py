"""What must hold for memtend to run on the earliest release that pyproject.toml admits."""

import ast
import re

from tests.support import REPOSITORY

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, `(?:x)*+` matches wrongly. `(?>(?:x)*)` means the same, and works."""
    found = [
        f"{file.relative_to(REPOSITORY)}:{node.lineno}"
        for package in ("core", "tui", "themes")
        for file in (REPOSITORY / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str | bytes)
        and POSSESSIVE_GROUP.search(text_of(node.value))
    ]
    assert found == []


def text_of(value):
    return value if isinstance(value, str) else value.decode("latin-1")
