"""Which keys run which action, once the user's `[keys]` table is laid over the defaults."""

import re
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from textual.app import App
from textual.binding import Binding
from textual.keys import Keys, format_key

from memtend.base.errors import MemtendError
from memtend.base.settings import KEYS_TABLE, Setting, config_path, mistakes
from memtend_tui.actions import ACTIONS, BY_ID, RETIRED, Action, Scope, no_key

# By id, comma-separated. Empty for an action that only the menu runs.
Keymap = Mapping[str, str]


def key_name(key: str) -> str:
    """Textual's name for a key, such as `slash` for `/`."""
    if len(key) != 1 or key.isalnum():
        return key
    if separator := {",": "comma", " ": "space"}.get(key):
        return separator
    return next(iter(Binding.make_bindings([Binding(key, "")]))).key


DEFAULT_KEYS: Keymap = {
    action.id: ",".join(map(key_name, action.keys.split(","))) for action in ACTIONS
}

_BROWSER: tuple[Scope, ...] = ("screen", "list", "browser")
# Scopes whose keys are live at the same time, outermost first.
_NESTINGS: tuple[tuple[Scope, ...], ...] = (
    ("main", "selection", "index", "list"),
    ("main", "selection", "entry", "text"),
    ("main", "handoff", "text"),
    ("main", "live"),
    ("finder", "jump"),
    ("screen", "history"),
    ("screen", "all_stores"),
    ("screen", "sweep", "card"),
    ("screen", "sweep", "ending"),
    ("screen", "text", "brief"),
    ("screen", "text", "fit"),
    ("screen", "text", "conversation"),
    (*_BROWSER, "tabs", "sessions"),
    (*_BROWSER, "tabs", "stores"),
    (*_BROWSER, "profile"),
    (*_BROWSER, "evidence"),
    (*_BROWSER, "answers", "inbox"),
    (*_BROWSER, "tabs", "answers", "entities"),
    (*_BROWSER, "tabs", "answers", "review"),
)
_TYPING_SCOPES = ("editor", "jump", "reword", "finder")
_SHORT_NAMES = {
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


@runtime_checkable
class HasKeymap(Protocol):
    keymap: Keymap


def load_keymap() -> Keymap:
    """The keys of every action. Raises MemtendError at the first mistake in `[keys]`."""
    if not (chosen := KEYS_TABLE.read_or_default()):
        return DEFAULT_KEYS
    form = 'a key in quotes, or a list such as ["x", "delete"]', _are_keys
    declared = [Setting(f"keys.{id}", "", form=form) for id in (*BY_ID, *RETIRED)]
    for mistake in mistakes("keys", declared=declared):
        if mistake.tables[0] == "keys":
            raise MemtendError(mistake.message)
    try:
        return _over_defaults({id: _read_keys(id, chosen[id]) for id in chosen if id in BY_ID})
    except ValueError as error:
        raise MemtendError(f"{config_path()}: under [keys], {error}") from None


def keymap_mistakes() -> list[str]:
    try:
        load_keymap()
    except MemtendError as error:
        return [str(error)]
    return []


def keymap_of(app: App[Any]) -> Keymap:
    return app.keymap if isinstance(app, HasKeymap) else DEFAULT_KEYS


def key_for(app: App[Any], id: str) -> str:
    """The key to name when telling the user about an action."""
    return labels_for(keymap_of(app), id)[0]


def labels_for(keymap: Keymap, id: str) -> list[str]:
    """What to press: the action's keys, or else the way through the menu."""
    if keymap[id]:
        return key_labels(keymap[id])
    menu = key_labels(keymap["menu"] or keymap["palette"] or DEFAULT_KEYS["menu"])[0]
    return [f"{menu} {BY_ID[id].menu_key}".rstrip()]


def keys_in(keymap: Keymap, *ids: str) -> set[str]:
    return {key for id in ids for key in keymap[id].split(",") if key}


def changes_in(keymap: Keymap) -> Keymap:
    """What differs from the defaults, as Textual's `set_keymap` takes it."""
    return {id: keys or no_key(id) for id, keys in keymap.items() if keys != DEFAULT_KEYS[id]}


def key_labels(keys: str) -> list[str]:
    """Comma-separated key names, as people write them."""
    return [_label(key) for key in keys.split(",") if key]


def _label(key: str) -> str:
    symbol = format_key(key)
    return _SHORT_NAMES.get(key) or (symbol if len(symbol) == 1 and symbol.isascii() else key)


def _are_keys(value: object) -> bool:
    keys = value if isinstance(value, list) else [value]
    return bool(keys) and all(isinstance(key, str) and key.strip() for key in keys)


def _read_keys(id: str, value: str | list[str]) -> str:
    keys = value if isinstance(value, list) else [value]
    return ",".join(_read_key(BY_ID[id], key.strip()) for key in keys)


def _read_key(action: Action, key: str) -> str:
    name = key_name(key) if len(key) == 1 else key.lower()
    name = next((long for long, short in _SHORT_NAMES.items() if short == name), name)
    if len(key) == 1 or name == "space":
        if action.scope in _TYPING_SCOPES:
            raise ValueError(f"{action.id} cannot be '{key}', which is needed for typing.")
    elif name not in list(Keys) and not re.fullmatch(r"((alt|ctrl|shift|super)\+)+\w", name):
        raise ValueError(f"'{key}' is not a key. Write one such as x, X, ctrl+x, f2 or delete.")
    return name


def _over_defaults(chosen: Keymap) -> Keymap:
    """A default gives up a key that the user chose for another action. Two choices may clash."""
    keymap = {**DEFAULT_KEYS, **chosen}
    for first in (action for action in ACTIONS if action.id in chosen):
        for second in ACTIONS:
            shared = keys_in(keymap, first.id) & keys_in(keymap, second.id)
            # Where the defaults overlap, the inner pane is meant to win.
            shared -= _usual_keys(first) & _usual_keys(second)
            if first is second or not shared or not _live_together(first.scope, second.scope):
                continue
            if second.id in chosen:
                raise ValueError(
                    f"'{_label(min(shared))}' would run both {first.id} and {second.id}. "
                    "Give one of them another key."
                )
            kept = (key for key in keymap[second.id].split(",") if key not in shared)
            keymap[second.id] = ",".join(kept)
    return keymap


def _usual_keys(action: Action) -> set[str]:
    return keys_in(DEFAULT_KEYS, action.id) | {key_name(action.menu_key)}


def _live_together(first: Scope, second: Scope) -> bool:
    return first == second or any(first in scopes and second in scopes for scopes in _NESTINGS)
