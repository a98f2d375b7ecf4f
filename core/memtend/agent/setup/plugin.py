"""The Claude Code plugin. Whatever `memtend setup` has installed too, the plugin leaves to that."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtend.agent.setup.items import Hooks, in_project
from memtend.agent.setup.settings_file import read_settings
from memtend.base.errors import MemtendError
from memtend.folder.discovery import claude_settings, claude_state_file
from memtend.machine.client_settings import Table, listed, look_up
from memtend.machine.clients import CLIENTS, PROJECT, SERVER

PLUGIN = "memtend@memtend"
PLUGIN_SERVER = f"plugin:memtend:{SERVER}"
PLUGIN_TOOLS = f"mcp__plugin_memtend_{SERVER}"


class Taken(NamedTuple):
    events: frozenset[str] = frozenset()
    tools: bool = False


def is_enabled(settings: Iterable[Table]) -> bool:
    """The deciding file comes first."""
    said = (look_up(values, "enabledPlugins", PLUGIN) for values in settings)
    return next((each for each in said if each is not None), False) is True


def left_to_setup(start: Path) -> Taken:
    """For a session that began in `start`. A hook for a server that is not there takes nothing."""
    tools = _has_server(start)
    hooks = (Hooks.installed(values) for _, values in claude_settings(start))
    events = (event for each in hooks for event, commands in each.items() if commands or tools)
    return Taken(frozenset(events), tools)


def _has_server(start: Path) -> bool:
    with suppress(MemtendError):
        state = read_settings(claude_state_file()).values
        places = (in_project(keys, start) for keys in CLIENTS["claude"].server_keys)
        off = listed(state, *in_project(("projects", PROJECT, "disabledMcpServers"), start))
        return SERVER not in off and any(look_up(state, *keys, SERVER) for keys in places)
    return False
