"""Checks of the clients' settings. No command found there is run: a project may have set it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from memtend.agent.doctor.patient import Finding, Install, Patient
from memtend.agent.setup.launcher import INSTALL_ADVICE, Launcher
from memtend.agent.setup.recipes import ALL_TOOLS, SERVER
from memtend.agent.setup.settings import listed
from memtend.base.paths import abbreviate, data_home
from memtend.folder.discovery import memory_switches, project_root
from memtend.store.registry import resolved

# The keys that switch all hooks off, and the value that does it.
_HOOKS_OFF = {
    "claude": (("disableAllHooks",), True),
    "codex": (("features", "hooks"), False),
    "gemini": (("hooksConfig", "enabled"), False),
}
_WHOLE_SERVER = (ALL_TOOLS, f"{ALL_TOOLS}__*")


def check_settings(patient: Patient) -> Iterator[Finding]:
    for install in patient.installs:
        for error in install.unreadable:
            yield Finding("error", str(error), "Correct the file. Its settings were not checked.")


def check_memory_switch(patient: Patient) -> Iterator[Finding]:
    if not (claude := patient.claude):
        return
    for key, file in memory_switches(patient.cwd):
        place = abbreviate(file) if file else "the environment"
        yield Finding(
            "error",
            f"Claude Code's memory is switched off by {key} in {place}.",
            "Remove that key." if file else "Unset it, also in your shell's start-up files.",
        )
    for path, folder in claude.settings("autoMemoryDirectory"):
        if not (str(folder).startswith(("~/", "~\\")) or Path(str(folder)).is_absolute()):
            message = f"autoMemoryDirectory in {abbreviate(path)} is relative, and so is ignored."
            yield Finding("error", message, "Give an absolute path, or one that starts with ~/.")


def check_hooks(patient: Patient) -> Iterator[Finding]:
    for install in patient.installs:
        problems = [*_missing_hooks(install), *_disabled_hooks(install), *_hook_commands(install)]
        yield from problems or [Finding("ok", f"{install.client.title} has memtend's hooks.")]


def check_server(patient: Patient) -> Iterator[Finding]:
    for install in patient.installs:
        title, fix = install.client.title, f"Run {install.setup_command}."
        if not install.server:
            yield Finding("error", f"{title} does not have memtend's MCP server.", fix)
            continue
        launcher = Launcher(str(install.server.get("command")), {})
        problems = [*_program(install, launcher, "MCP server"), *_refusals(install, patient.cwd)]
        if not _is_allowed(install):
            problems.append(Finding("warning", f"{title} asks before each memtend tool.", fix))
        yield from problems or [Finding("ok", f"{title} has memtend's tools, and may use them.")]


def _missing_hooks(install: Install) -> Iterator[Finding]:
    if missing := [event for event in install.client.events if event not in install.hooks]:
        which = f" for {', '.join(missing)}" if install.hooks else ""
        message = f"{install.client.title} does not have memtend's hooks{which}."
        yield Finding("error", message, f"Run {install.setup_command}.")


def _disabled_hooks(install: Install) -> Iterator[Finding]:
    off = f"{install.client.title}'s hooks are switched off by"
    keys, value = _HOOKS_OFF[install.client.name]
    if path := install.set_to(value, *keys):
        yield Finding("error", f"{off} {'.'.join(keys)} in {abbreviate(path)}.", "Remove that key.")
    for path in _listing(install, (SERVER,), "hooksConfig", "disabled"):
        message = f"{off} hooksConfig.disabled in {abbreviate(path)}."
        yield Finding("error", message, f"Take {SERVER} out of that list.")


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


def _refusals(install: Install, cwd: Path) -> Iterator[Finding]:
    off = f"{install.client.title}'s memtend tools are switched off by"
    for names, keys in (
        (_WHOLE_SERVER, ("permissions", "deny")),
        ((SERVER,), ("projects", project_root(cwd).as_posix(), "disabledMcpServers")),
        ((SERVER,), ("mcp", "excluded")),
    ):
        for path in _listing(install, names, *keys):
            message = f"{off} {'.'.join(keys)} in {abbreviate(path)}."
            yield Finding("error", message, f"Take {names[0]} out of that list.")
    if file := install.set_to(False, "mcp_servers", SERVER, "enabled"):
        message = f"{off} mcp_servers.{SERVER}.enabled in {abbreviate(file)}."
        yield Finding("error", message, "Remove that key.")


def _is_allowed(install: Install) -> bool:
    return bool(
        _listing(install, _WHOLE_SERVER, "permissions", "allow")
        or install.server.get("default_tools_approval_mode") == "approve"
        or install.server.get("trust") is True
    )


def _listing(install: Install, names: tuple[str, ...], *keys: str) -> list[Path]:
    """The files whose list at `keys` has one of the names."""
    files = install.files.items()
    return [path for path, values in files if any(name in listed(values, *keys) for name in names)]
