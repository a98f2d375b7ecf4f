"""Keeping the command behind the MCP server in step with the person's locks and guards.

Claude Code rereads its settings as they change, so this also reaches a running session.
"""

from pathlib import Path

from memtend.agent.setup import plugin
from memtend.agent.setup.items import Backstop, Hooks, backstop
from memtend.agent.setup.launcher import read_hook, this_install
from memtend.agent.setup.plan import apply_edits, plan_install, plan_removal
from memtend.agent.setup.settings_file import read_settings
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.discovery import LOCAL_SETTINGS, SHARED_SETTINGS, checkout_of, claude_config_dir
from memtend.machine.clients import CLIENTS
from memtend.machine.enforcement import Enforced, enforced_anywhere
from memtend.store.registry import open_registry


def keep_in_step() -> str:
    """Call it once the person has changed a lock or a guard. Returns what they should know."""
    enforced, remarks = enforced_anywhere(), []
    for path in _settings_files():
        try:
            if not (item := _due_in(path, enforced)):
                continue
            edits = plan_install([item]) if item.group else plan_removal([item])
            apply_edits(edits)
            if edits and item.group:
                remarks.append(f"A hook in {abbreviate(path)} now upholds {enforced}.")
        except (MemtendError, OSError) as error:
            if enforced:
                cause = str(error).replace("Nothing was changed: ", "").split(" Nothing was")[0]
                remarks.append(f"In Claude Code, {enforced} hold only while its MCP server runs.")
                remarks.append(cause)
    return " ".join(remarks)


def _settings_files() -> list[Path]:
    """Of every project, since the global store's guards hold in all."""
    with open_registry() as registry:
        projects = [each.project for each in registry.all() if each.project]
    local = (top / LOCAL_SETTINGS for top in dict.fromkeys([checkout_of(Path.cwd()), *projects]))
    return [claude_config_dir() / "settings.json", *local]


def _due_in(path: Path, enforced: Enforced) -> Backstop | None:
    """None if the file's hooks keep their history elsewhere, and so know other locks."""
    client, ours = CLIENTS["claude"], this_install("claude")
    values, absent = read_settings(path).values, backstop(client, ours, path, "")
    hooks = Hooks.installed(values)
    commands = [each for found in hooks.values() for each in found]
    launcher = next(filter(None, [*commands, *map(read_hook, absent.installed(values))]), ours)
    if launcher.variables.get("MEMTEND_HOME") != ours.variables.get("MEMTEND_HOME"):
        return None
    if absent.event in hooks:
        is_served = not hooks[absent.event]
    else:
        # A project's shared file gets no path of this machine's, so the local one stands in.
        shared = path.with_name(Path(SHARED_SETTINGS).name)
        is_served = plugin.is_enabled([values, read_settings(shared).values])
    return backstop(client, launcher, path, enforced) if is_served else absent
