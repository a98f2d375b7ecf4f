"""Reading a client's settings, which are JSON, JSON with comments, or TOML."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

Table = dict[str, Any]

COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(rf"""("(?>(?:[^"\\]++|\\.)*)"?)|{COMMENT}""")


def values_in(path: Path, *, allows_comments: bool = False) -> Table:
    """Empty if the file is missing or broken. `doctor` is what reports that."""
    try:
        text = path.read_text("utf-8-sig") if os.path.isfile(path) else ""
        return parse_settings(text, path, allows_comments)
    except (OSError, ValueError, RecursionError):
        return {}


def parse_settings(text: str, path: Path, allows_comments: bool) -> Table:
    if path.suffix == ".toml":
        return tomllib.loads(text)
    if allows_comments:
        text = without_comments(text)
    try:
        values = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*"), error.pos):
            raise ValueError(
                f"line {error.lineno} has a comment, and this file must be plain JSON"
            ) from None
        raise
    if not isinstance(values, dict):
        raise ValueError("it is not a JSON object")
    return values


def look_up(values: Any, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values


def listed(values: Any, *keys: str) -> list[Any]:
    """The list under these keys, or an empty one."""
    found = look_up(values, *keys)
    return found if isinstance(found, list) else []


def without_comments(text: str) -> str:
    """Each comment gives way to as many spaces, so that offsets and line numbers stay."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)
