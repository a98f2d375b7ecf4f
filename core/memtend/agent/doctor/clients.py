"""Checks of the clients' settings, the hooks' log and the model. No command found is run."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from memtend.agent.doctor.survey import Finding, Install, Setup
from memtend.agent.hooks import server_health
from memtend.agent.hooks.log import last_run, recent_failures
from memtend.agent.setup.items import Backstop, in_project
from memtend.agent.setup.launcher import INSTALL_ADVICE, Launcher
from memtend.agent.setup.plugin import PLUGIN_SERVER, PLUGIN_TOOLS
from memtend.base.characters import counted
from memtend.base.clock import HOUR, WEEK, long_age
from memtend.base.paths import abbreviate, data_home
from memtend.folder.claude_settings import FOLDER_KEY, accepted_folder, expanded
from memtend.folder.discovery import memory_switches
from memtend.inbox.catcher import Bookmarks
from memtend.machine.client_settings import listed
from memtend.machine.clients import ALL_TOOLS, Switches
from memtend.machine.enforcement import enforced_anywhere
from memtend.machine.model import configured_model
from memtend.store.registry import resolved


def check_settings(setup: Setup) -> Iterator[Finding]:
    for install in setup.installs:
        for error in install.unreadable:
            yield Finding("error", str(error), "Correct the file. Its settings were not checked.")


def check_memory_switch(setup: Setup) -> Iterator[Finding]:
    if not (claude := setup.claude):
        return
    for key, file in memory_switches(setup.cwd):
        place = abbreviate(file) if file else "the environment"
        yield Finding(
            "error",
            f"Claude Code's memory is switched off by {key} in {place}.",
            "Remove that key." if file else "Unset it, also in your shell's start-up files.",
        )
    for path, folder in claude.settings(FOLDER_KEY):
        if not accepted_folder(folder):
            cause = "names too wide a folder" if expanded(folder).is_absolute() else "is relative"
            message = f"{FOLDER_KEY} in {abbreviate(path)} {cause}, and so is ignored."
            fix = "Give it a folder of its own, by an absolute path or one that starts with ~/."
            yield Finding("error", message, fix)


def check_hooks(setup: Setup) -> Iterator[Finding]:
    for install in setup.installs:
        off = _switched_off(install, "hooks", install.client.hook_switches, setup.cwd)
        problems = [*_missing_hooks(install), *off, *_hook_commands(install), *_backstop(install)]
        yield from problems or [Finding("ok", f"{install.client.title} has memtend's hooks.")]


def check_server(setup: Setup) -> Iterator[Finding]:
    for install in setup.installs:
        title, fix = install.client.title, f"Run {install.setup_command}."
        if install.has_plugin and not install.server:
            yield from _plugin(install, setup.cwd)
            continue
        if install.does_without_server:
            yield Finding("ok", f"{title} does without the MCP server, as it was set up to.")
            continue
        if not install.server:
            yield Finding("error", f"{title} does not have memtend's MCP server.", fix)
            continue
        launcher = Launcher(str(install.server.get("command")), {})
        off = _switched_off(install, "memtend tools", install.client.tool_switches, setup.cwd)
        problems = [*_program(install, launcher, "MCP server"), *off]
        if not _is_allowed(install):
            problems.append(Finding("warning", f"{title} asks before each memtend tool.", fix))
        yield from problems or [Finding("ok", f"{title} has memtend's tools, and may use them.")]


def check_runs(setup: Setup) -> Iterator[Finding]:
    ran = last_run()
    if complaint := server_health.complaint():
        yield Finding("warning", complaint, server_health.REMEDY)
    if failures := [each for each in recent_failures() if each.time > time.time() - WEEK]:
        latest = max(failures, key=lambda failure: failure.time)
        recovered = ran is not None and ran > latest.time + HOUR
        yield Finding(
            "warning" if recovered else "error",
            f"Hooks failed {counted(len(failures), 'time')} in a week, last in {latest.event} "
            f"{long_age(latest.time)}: {latest.message}",
            "Remove the cause that it names. If it names none, please report it as a bug.",
        )
    elif ran is not None:
        yield Finding("ok", f"A hook last ran {long_age(ran)}, and none has failed in a week.")
    elif steps := [each.client.next_step for each in setup.installs if each.events]:
        yield Finding("warning", "No hook has run yet.", " ".join(steps))


def check_model(setup: Setup) -> Iterator[Finding]:
    if not (configured_model() and setup.store):
        return
    if failures := Bookmarks(setup.store.history.database).failures():
        yield Finding(
            "warning",
            f"Catching is pending for {counted(len(failures), 'session')}. "
            f"The last try was {long_age(failures[0].time)}: {failures[0].problem}",
            "When the model works again, run `memtend catch`, with any path that you gave it.",
        )
    else:
        yield Finding("ok", "A model is configured, and no session is pending for its failure.")


def _plugin(install: Install, cwd: Path) -> Iterator[Finding]:
    title, names = install.client.title, (PLUGIN_TOOLS, f"{PLUGIN_TOOLS}__*")
    switches: Switches = {
        keys: names if keys[0] == "permissions" else (PLUGIN_SERVER,)
        for keys in install.client.tool_switches
    }
    problems = [*_switched_off(install, "memtend tools", switches, cwd)]
    if not shutil.which("memtend"):
        message = f"{title}'s plugin runs `memtend`, which is not on PATH."
        problems.append(Finding("error", message, "Put it there, or run `memtend setup claude`."))
    if not _listing(install, names, *install.client.allow_list):
        fix = f"Allow {PLUGIN_TOOLS} in its /permissions, or run `memtend setup claude`."
        problems.append(Finding("warning", f"{title} asks before each memtend tool.", fix))
    yield from problems or [Finding("ok", f"{title} has memtend's tools, from the plugin.")]


def _backstop(install: Install) -> Iterator[Finding]:
    items = [item for item in install.user_items if isinstance(item, Backstop)]
    if not items or items[0].event not in install.events or "call" in install.commands:
        return
    handlers = [each for values in install.files.values() for each in items[0].installed(values)]
    enforced = enforced_anywhere()
    if enforced and not any(enforced == "locks" or "if" not in each for each in handlers):
        message = f"In {install.client.title}, {enforced} hold only while its MCP server runs."
        yield Finding("warning", message, f"Run {install.setup_command}.")


def _missing_hooks(install: Install) -> Iterator[Finding]:
    missing, client = install.missing_events, install.client
    if missing and all(client.events[event] in ("call", "failure") for event in missing):
        # As an earlier version set them up. Memory still reaches the agent.
        message = f"{client.title}'s hooks do not bring up triggers, or stop a guarded call."
        yield Finding("warning", message, f"Run {install.setup_command}.")
    elif missing:
        which = f" for {', '.join(missing)}" if install.hooks else ""
        message = f"{install.client.title} does not have memtend's hooks{which}."
        yield Finding("error", message, f"Run {install.setup_command}.")


def _hook_commands(install: Install) -> Iterator[Finding]:
    title, name = install.client.title, install.client.name
    programs = {each.program: each for launchers in install.hooks.values() for each in launchers}
    for launcher in programs.values():
        yield from _program(install, launcher, "hooks")
    if any(each != launchers[0] for launchers in install.hooks.values() for each in launchers):
        yield Finding(
            "warning",
            f"{title} runs two different memtend hooks on one event, and both add context.",
            f"Take one out with `memtend setup {name} --remove`, with or without --local.",
        )
    if not install.launcher:
        return
    theirs = install.launcher.variables.get("MEMTEND_HOME")
    if theirs and resolved(theirs) != resolved(data_home()):
        yield Finding(
            "warning",
            f"{title}'s hooks keep history in {theirs}, and this shell in {data_home()}.",
            f"Set MEMTEND_HOME to the first, or run {install.setup_command} to use the second.",
        )


def _program(install: Install, launcher: Launcher, part: str) -> Iterator[Finding]:
    subject = f"For memtend's {part}, {install.client.title} runs {launcher.program}"
    if not shutil.which(os.path.expanduser(os.path.expandvars(launcher.program))):
        yield Finding("error", f"{subject}, which is gone.", f"Run {install.setup_command}.")
    elif launcher.is_temporary:
        yield Finding("warning", f"{subject}, which is in a throwaway cache.", INSTALL_ADVICE)


def _switched_off(install: Install, part: str, switches: Switches, cwd: Path) -> Iterator[Finding]:
    for pattern, value in switches.items():
        keys = in_project(pattern, cwd)
        off = f"{install.client.title}'s {part} are switched off by {'.'.join(keys)} in"
        if isinstance(value, tuple):
            fix = f"Take {value[0]} out of that list."
            for path in _listing(install, value, *keys):
                yield Finding("error", f"{off} {abbreviate(path)}.", fix)
        elif file := install.set_to(value, *keys):
            yield Finding("error", f"{off} {abbreviate(file)}.", "Remove that key.")


def _is_allowed(install: Install) -> bool:
    if keys := install.client.allow_list:
        return bool(_listing(install, (ALL_TOOLS, f"{ALL_TOOLS}__*"), *keys))
    return install.client.trust_options.items() <= install.server.items()


def _listing(install: Install, names: tuple[str, ...], *keys: str) -> list[Path]:
    """The files whose list at `keys` has one of the names."""
    files = install.files.items()
    return [path for path, values in files if any(name in listed(values, *keys) for name in names)]
