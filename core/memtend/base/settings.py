"""Every setting in the optional `config.toml`, and how a file is read and checked against them.

A new setting is one `Setting` below: `doctor`, the messages and the reference page follow from it.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from memtend.base.characters import one_line, printable, shortened
from memtend.base.environment import config_folder
from memtend.base.errors import MemtendError
from memtend.base.paths import config_home

T = TypeVar("T")

# What a value must be: in words, and as a test.
Form = tuple[str, Callable[[Any], bool]]

_FORMS: dict[type, Form] = {
    bool: ("true or false", lambda value: type(value) is bool),
    int: ("a whole number", lambda value: type(value) is int),
    float: ("a number", lambda value: type(value) in (int, float)),
    str: ("text in quotes", lambda value: type(value) is str),
    dict: ("a table", lambda value: type(value) is dict),
}
_FILE = "config.toml"
_HOOK_TABLES = ("budget", "global", "sessions", "audit", "sync")
_MOST_LISTED = 12
_LONGEST_NAME = 60


class Setting(Generic[T]):
    """A dotted key. Without a `form`, a value must be of the default's type."""

    def __init__(self, key: str, default: T, help: str = "", form: Form | None = None) -> None:
        self.key, self.default, self.help = key, default, help
        self.expected, self.accepts = form or _FORMS[type(default)]
        self.table = key.partition(".")[0]

    def read(self) -> T:
        """The user's value, or else the default. Raises if the file or the value is wrong."""
        value: T | None = self._given()
        return self.default if value is None else value

    def read_or_default(self) -> T:
        """For work that must go on. Not for a setting whose default would give something away."""
        with suppress(MemtendError):
            return self.read()
        return self.default

    def is_set(self) -> bool:
        return self._given() is not None

    def _given(self) -> Any:
        data = _config_bytes()
        # Importing the parser would slow every hook. A NUL means UTF-16, which hides the name.
        if self.table.encode() not in data and b"\0" not in data:
            return None
        value: Any = _parse(data)
        for name in self.key.split("."):
            if not isinstance(value, dict) or (value := value.get(name)) is None:
                return None
        if not self.accepts(value):
            raise MemtendError(f"{config_path()}: {self.key} must be {self.expected}.")
        return value


class Mistake(NamedTuple):
    """`tables` are the one that it is in, and the one that it was likely meant for."""

    message: str
    tables: tuple[str, ...]
    is_unknown_key: bool = False

    @property
    def stops_syncing(self) -> bool:
        return not self.is_unknown_key and self.tables[0] in _HOOK_TABLES

    @property
    def stops_keeping(self) -> bool:
        """Whether hooks keep and audit no session: this may be the line that leaves one out."""
        return self.stops_syncing or "sessions" in self.tables

    @property
    def consequence(self) -> str:
        """A sentence to append, or nothing."""
        stopped = "kept, audited or synced" if self.stops_syncing else "kept or audited"
        return f" Until it is mended, no session is {stopped}." if self.stops_keeping else ""


def _number(kind: type, least: int, most: int | None = None) -> Form:
    words, is_kind = _FORMS[kind]
    if most is None:
        return f"{words}, at least {least:,}", lambda value: is_kind(value) and least <= value
    return f"{words} from {least:,} to {most:,}", lambda n: is_kind(n) and least <= n <= most


def _is_full_path(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value and os.path.isabs(os.path.expanduser(value))


def _is_command(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(word, str) for word in value)
    return not value or value in ("claude", "ollama")


BRIEF_BUDGET = Setting("budget.brief", 6000, "Characters in a session's brief. `0` turns it off.")
QUICK_BUDGET = Setting("budget.quick", 800, "Characters in a subagent's brief.")
PROMPT_BUDGET = Setting("budget.prompt", 1800, "Characters recalled for one prompt.")
FULL_MODEL = Setting(
    "recall.full_model",
    False,
    "Whether each prompt waits for the model of the `semantic` extra, in place of word vectors.",
)
GLOBAL_DIR = Setting(
    "global.dir",
    "~/.claude-memory",
    "The folder of the global store.",
    ("a full path, or one that starts with ~", _is_full_path),
)
KEEP_SESSIONS = Setting(
    "sessions.keep", False, "Whether hooks keep transcripts. `sessions import` does either way."
)
EXCLUDED_FOLDERS: Setting[list[str]] = Setting(
    "sessions.exclude",
    [],
    "Folders in and below which no session is imported or audited.",
    (
        'a list of whole paths, such as ["~/work/bank"]',
        lambda value: isinstance(value, list) and all(map(_is_full_path, value)),
    ),
)
RETENTION_DAYS = Setting(
    "sessions.retention_days",
    0,
    "Each import erases the sessions that ended longer ago. `0` keeps them for ever.",
    _number(int, 0, 100_000),
)
AUTO_ACCEPT = Setting(
    "catch.auto_accept",
    0.0,
    "The confidence from which a caught memory is saved without asking. `0` is never.",
    _number(float, 0, 1),
)
AUDIT_ENABLED = Setting("audit.enabled", True, "Whether the audit trail is kept.")
MODEL_COMMAND: Setting[str | list[str]] = Setting(
    "model.command",
    "",
    "The model to ask. A list is a program and its arguments. If empty, no model is asked.",
    ('"claude", "ollama" or a list, such as ["llm", "-n"]', _is_command),
)
MODEL_NAME = Setting(
    "model.name", "", "Which of its models. For Claude that is Haiku if empty; Ollama needs one."
)
MODEL_TIMEOUT = Setting(
    "model.timeout",
    180.0,
    "How long one question may take.",
    ("a number of seconds, up to a day", lambda n: type(n) in (int, float) and 0 < n <= 86_400),
)
MODEL_MAX_INPUT = Setting(
    "model.max_input",
    100_000,
    "Characters of conversation in one question. For Ollama the default is `8000`.",
    _number(int, 2_000),
)
VERIFY_COMMAND: Setting[str | list[str]] = Setting(
    "verify.command",
    "",
    "The agent that `verify` asks: a client, or a program and its arguments. If empty, it is "
    "`model.command`, or else memtend offers a client that it finds.",
    (
        '"claude", "codex", "gemini" or a list, such as ["my-agent", "--read-only"]',
        lambda value: isinstance(value, str) or (isinstance(value, list) and _is_command(value)),
    ),
)
VERIFY_MODEL = Setting("verify.model", "", "Which of a client's models. If empty, its default.")
VERIFY_TIMEOUT = Setting(
    "verify.timeout",
    900.0,
    "How long one question may take. If only `model.timeout` is set, that counts.",
    (MODEL_TIMEOUT.expected, MODEL_TIMEOUT.accepts),
)
VERIFY_MAX_INPUT = Setting(
    "verify.max_input", 300_000, "Characters in one question.", _number(int, 5_000)
)
VERIFY_BUDGET = Setting(
    "verify.budget", 900_000, "Characters in all the questions of one run.", _number(int, 5_000)
)
VERIFY_MAX_COST = Setting(
    "verify.max_cost",
    5.0,
    "US dollars after which a run stops. Only Claude Code reports a cost.",
    ("a number above 0", lambda n: type(n) in (int, float) and 0 < n <= 1e6),
)
BACKGROUND_SYNC = Setting(
    "sync.background", False, "Whether a store with a remote is synced as sessions start and end."
)
# The rules and the actions declare what these two tables hold, and pass it to `mistakes`.
CHECK_TABLE: Setting[dict[str, Any]] = Setting(
    "check",
    {},
    "`[check.RULE]` takes `enabled`, `severity` and the thresholds of that [rule](checks.md).",
)
KEYS_TABLE: Setting[dict[str, Any]] = Setting(
    "keys", {}, "For each [action](keys.md) in the panes, a key or a list of keys."
)

SETTINGS: tuple[Setting[Any], ...] = tuple(
    each for each in list(globals().values()) if isinstance(each, Setting)
)


def config_path() -> Path:
    return config_home() / _FILE


def mistakes(*tables: str, declared: Iterable[Setting[Any]] = ()) -> list[Mistake]:
    """What is wrong with these tables of the file, or with all of it. The gravest come first.

    `declared` are the settings within `[check]` or `[keys]`, which are otherwise not looked into.
    """
    try:
        config = _parse(_config_bytes())
    except MemtendError as error:
        return [Mistake(str(error), tuple(each.table for each in SETTINGS))]
    found = [
        each._replace(message=f"{config_path()}: {each.message}")
        for each in mistakes_in(config, (*SETTINGS, *declared))
        if not tables or set(tables) & set(each.tables)
    ]
    return sorted(found, key=lambda each: (not each.stops_syncing, not each.stops_keeping))


def mistakes_in(values: Mapping[str, Any], schema: Iterable[Setting[Any]]) -> list[Mistake]:
    """Check any parsed TOML, such as a theme's, against the settings that it may hold."""
    by_key = {each.key: each for each in schema}
    names: dict[tuple[str, ...], dict[str, None]] = {}
    for key in by_key:
        parts = key.split(".")
        for depth, name in enumerate(parts):
            names.setdefault(tuple(parts[:depth]), {})[name] = None

    def check(table: Mapping[str, Any], within: tuple[str, ...]) -> Iterator[Mistake]:
        for name, value in table.items():
            path = (*within, name)
            key = ".".join(path)
            if name not in names[within]:
                yield _unknown(path, value, list(names[within]))
            elif path not in names:
                if not by_key[key].accepts(value):
                    yield Mistake(f"{key} must be {by_key[key].expected}.", path[:1])
            elif isinstance(value, dict):
                yield from check(value, path)
            else:
                yield Mistake(f"{key} must be a table, written [{key}].", path[:1])

    return list(check(values, ()))


def mistakes_line(found: list[Mistake]) -> str:
    """The first of them and what it costs, for a place that has one line. Empty for none."""
    if not found:
        return ""
    more = f" `memtend doctor` lists {len(found) - 1} more." if found[1:] else ""
    return f"{found[0].message}{found[0].consequence}{more}"


def _unknown(path: tuple[str, ...], value: object, known: list[str]) -> Mistake:
    from difflib import get_close_matches

    *within, name = path
    shown = shortened(one_line(printable(name)), _LONGEST_NAME)
    kind = "table" if isinstance(value, dict) else "key"
    fault = f"[{'.'.join(within)}] has no {kind}" if within else f"there is no {kind}"
    # A line under the wrong heading, or under none, has the name of a key in another table.
    homes = {key: each.key for each in SETTINGS for key in (each.key, each.key.split(".")[-1])}
    strays = [
        homes[close]
        for word in (name, *(value if isinstance(value, dict) else ()))
        for close in get_close_matches(word[:_LONGEST_NAME].lower(), homes, 1, cutoff=0.85)
        if homes[close].split(".")[0] not in within
    ]
    near = get_close_matches(shown.lower(), known, 1, cutoff=0.65)
    is_misspelt = near and (within or kind == "table" or not strays)
    if likely := near if is_misspelt else strays:
        advice = f"Did you mean '{likely[0]}'?"
    elif len(known) <= _MOST_LISTED:
        advice = f"{'It' if within else 'The file'} takes {', '.join(known)}."
    else:
        advice = "The reference lists them."
    meant = [key.split(".")[0] for key in (strays if within else near + strays)]
    return Mistake(f"{fault} '{shown}'. {advice}", (path[0], *meant), is_unknown_key=True)


def _config_bytes() -> bytes:
    try:
        # Every setting that a hook reads comes here, and a `Path` costs more than the file.
        with open(os.path.join(config_folder(), _FILE), "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise MemtendError(f"Cannot read {config_path()}: {error}. Fix or remove it.") from error


@lru_cache(maxsize=1)
def _parse(data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not UTF-8"
        raise MemtendError(f"Cannot read {config_path()}: {cause}. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise MemtendError(f"Cannot read {config_path()}: {error}. Fix or remove it.") from error
