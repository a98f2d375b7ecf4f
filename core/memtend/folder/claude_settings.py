"""What Claude Code makes of its settings files. Each function takes them deciding one first."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Settings = dict[str, Any]

FOLDER_KEY = "autoMemoryDirectory"
_OFF = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_ENABLED = "autoMemoryEnabled"

# Keys that the client was seen to be strict about. It forgives some others, such as `hooks`.
_STRICT = {
    (str, "text"): f"{FOLDER_KEY} agent apiKeyHelper language model outputStyle plansDirectory",
    (bool, "true or false"): f"{_ENABLED} alwaysThinkingEnabled disableAllHooks "
    "enableAllProjectMcpServers includeCoAuthoredBy respectGitignore spinnerTipsEnabled",
    (int, "a whole number above 0"): "cleanupPeriodDays",
    (dict, "an object"): "enabledPlugins env permissions sandbox statusLine",
    (list, "a list"): "claudeMdExcludes disabledMcpjsonServers enabledMcpjsonServers "
    "permissions.allow permissions.ask permissions.deny",
}


def read_files(files: Iterable[Path]) -> Iterator[tuple[Path, Settings]]:
    """Those that hold a JSON object, whether or not the client accepts it."""
    for file in files:
        try:
            settings = json.loads(file.read_bytes())
        except (OSError, ValueError, RecursionError):
            continue
        if isinstance(settings, dict):
            yield file, settings


def in_force(files: Iterable[Path]) -> Iterator[tuple[Path, Settings]]:
    return ((file, each) for file, each in read_files(files) if not any(wrong_values(each)))


def wrong_values(settings: Settings) -> Iterator[str]:
    """What is wrong with each value for which the client ignores the whole file."""
    for (kind, expected), keys in _STRICT.items():
        for key in keys.split():
            parent, _, name = key.rpartition(".")
            table = settings.get(parent) if parent else settings
            if isinstance(table, dict) and name in table and not _is_a(kind, table[name]):
                yield f"{key} is not {expected}"


def named_folder(files: Iterable[Path]) -> Path | None:
    """The memory folder. A value that the client refuses still hides those of later files."""
    values = (each[FOLDER_KEY] for _, each in in_force(files) if FOLDER_KEY in each)
    return accepted_folder(next(values, ""))


def accepted_folder(value: str) -> Path | None:
    """None for a path that is relative, or as wide as the home folder or the whole disk."""
    folder = Path(os.path.normpath(expanded(value)))
    is_too_wide = value.startswith("~") and Path.home().is_relative_to(folder)
    is_refused = is_too_wide or len(str(folder)) < 3 or not folder.name or "\0" in value
    return folder if folder.is_absolute() and not is_refused else None


def expanded(value: str) -> Path:
    return Path.home() / value[2:] if value.startswith(("~/", "~\\")) else Path(value)


def off_switches(files: Iterable[Path]) -> Iterator[tuple[str, Path | None]]:
    """Each setting that turns memory off, with its file (None for a variable)."""
    loaded = list(in_force(files))
    variables = ((file, each["env"][_OFF]) for file, each in loaded if _OFF in each.get("env", ()))
    source, variable = next(variables, (None, os.environ.get(_OFF)))
    word = str(variable).strip().lower()
    if word in ("0", "false", "no", "off"):
        return
    if word in ("1", "true", "yes", "on"):
        yield f"env.{_OFF}" if source else _OFF, source
    keys = ((file, each[_ENABLED]) for file, each in loaded if _ENABLED in each)
    source, enabled = next(keys, (None, True))
    if not enabled:
        yield _ENABLED, source


def _is_a(kind: type, value: object) -> bool:
    if kind is int and isinstance(value, int | float):
        # JavaScript does not tell 30.0 from 30.
        return value is not True and value >= 1 and value % 1 == 0
    return isinstance(value, kind)
