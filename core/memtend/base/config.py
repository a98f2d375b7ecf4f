"""The optional `config.toml`."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from memtend.base.errors import MemtendError
from memtend.base.paths import config_home

T = TypeVar("T")

_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}


def config_path() -> Path:
    return config_home() / "config.toml"


def setting(key: str, default: T) -> T:
    """The value of a dotted key such as `tui.theme`, which must be of the default's type."""
    value: Any = _read_config()
    for part in key.split("."):
        if not isinstance(value, dict) or part not in value:
            return default
        value = value[part]
    if type(value) is int and type(default) is float:
        value = float(value)
    if type(value) is not type(default):
        raise MemtendError(f"{config_path()}: {key} must be {_EXPECTED[type(default)]}.")
    return value


def rare_setting(key: str, default: T) -> T:
    """As `setting`, for a key that every hook reads and few people set.

    Importing the TOML parser would slow the hook, so a file that lacks the table's name is skipped.
    """
    with suppress(OSError):
        if key.partition(".")[0].encode() not in config_path().read_bytes():
            return default
    return setting(key, default)


def _read_config() -> dict[str, Any]:
    path = config_path()
    if not path.exists():
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise MemtendError(f"Cannot read {path}: {error}. Fix or remove it.") from error
