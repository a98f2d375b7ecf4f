"""The optional `config.toml`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from memtend.base.errors import MemtendError
from memtend.base.paths import config_home

T = TypeVar("T")

_is_tolerant = ContextVar("is_tolerant", default=False)

_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}
# The keys that hooks read, or that guard privacy, each with a value of its type.
_HOOK_KEYS: dict[str, object] = {
    "budget": {},
    "budget.brief": 0,
    "budget.quick": 0,
    "budget.prompt": 0,
    "global": {},
    "global.dir": "",
    "sessions": {},
    "sessions.keep": False,
    "sessions.exclude": [],
    "sessions.retention_days": 0,
    "audit": {},
    "audit.enabled": False,
    "sync": {},
    "sync.background": False,
}


def config_path() -> Path:
    return config_home() / "config.toml"


def setting(key: str, default: T) -> T:
    """The value of a dotted key such as `tui.theme`, which must be of the default's type."""
    try:
        return _look_up(_read_config(), key, default)
    except MemtendError:
        if _is_tolerant.get():
            return default
        raise


def rare_setting(key: str, default: T) -> T:
    """As `setting`, for a key that every hook reads and few people set.

    Importing the TOML parser would slow the hook, so a file that lacks the table's name is skipped.
    """
    with suppress(OSError):
        if key.partition(".")[0].encode() not in config_path().read_bytes():
            return default
    return setting(key, default)


@contextmanager
def tolerating_mistakes() -> Iterator[None]:
    """In this block, a setting that cannot be read has its default. Not for what guards privacy."""
    token = _is_tolerant.set(True)
    try:
        yield
    finally:
        _is_tolerant.reset(token)


def config_mistake() -> str:
    """Why hooks cannot go by the file, or nothing."""
    try:
        config = _read_config()
        for key, example in _HOOK_KEYS.items():
            _look_up(config, key, example)
    except MemtendError as error:
        return str(error)
    return ""


def _look_up(config: dict[str, Any], key: str, default: T) -> T:
    value: Any = config
    for part in key.split("."):
        if not isinstance(value, dict) or part not in value:
            return default
        value = value[part]
    if type(value) is int and type(default) is float:
        value = float(value)
    if type(value) is not type(default):
        raise MemtendError(f"{config_path()}: {key} must be {_EXPECTED[type(default)]}.")
    return value


def _read_config() -> dict[str, Any]:
    path = config_path()
    if not path.exists():
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not UTF-8"
        raise MemtendError(f"Cannot read {path}: {cause}. Save it as UTF-8.") from error
    except (OSError, ValueError, RecursionError) as error:
        raise MemtendError(f"Cannot read {path}: {error}. Fix or remove it.") from error
