"""Running memtend in a new pane beside this one, in tmux, zellij or WezTerm."""

import json
import os
import re
import shlex
import subprocess
import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from memtend.base.errors import MemtendError

_SECONDS = 10
# A new pane has the multiplexer's environment, so these are set or unset as they are here. No key
# is among them, since other users can read a command line.
_CARRIED = (
    *("HOME", "PATH", "EDITOR", "VISUAL", "LANG", "LC_ALL", "TZ", "WATCHFILES_FORCE_POLLING"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "PYTHONPATH", "NO_COLOR"),
    *("MEMTEND_HOME", "MEMTEND_DIR", "MEMTEND_ROLE", "MEMTEND_MANAGED_DIR", "MEMTEND_CEILING"),
    *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME", "CODEX_HOME", "GEMINI_CLI_HOME"),
)


def open_beside(options: Sequence[str], title: str) -> bool:
    """Run it in this folder, leaving the focus here. False if this tab has a pane of that title."""
    if not (split := _splitter()):
        by_hand = f"cd {shlex.quote(os.getcwd())} && {shlex.join(['memtend', *options])}"
        raise MemtendError(
            "Only tmux, zellij and WezTerm can be asked for a pane. Split this terminal or open "
            f"another, and run:\n{by_hand}"
        )
    # So that it is no escape code, and needs no quoting in a multiplexer's formats.
    title = re.sub(r"[^\w /~.-]", "_", title)
    command = [sys.executable, "-P", "-X", _mark(title), "-m", "memtend", *options]
    return split(["/bin/sh", "-c", _script(command, title)], title)


def _mark(title: str) -> str:
    """An option that Python ignores. Zellij tells what each pane runs, but not its title."""
    return f"pane-{zlib.crc32(title.encode()):08x}"


def _splitter() -> Callable[[list[str], str], bool] | None:
    """The terminal comes last, since either of the others may run inside it."""
    known = {"TMUX": _tmux, "ZELLIJ": _zellij, "WEZTERM_PANE": _wezterm}
    found = (split for variable, split in known.items() if os.environ.get(variable))
    return next(found, None) if os.name == "posix" else None


def _script(command: Sequence[str], title: str) -> str:
    """The folder is in here too: tmux would expand a `#` in its own option for that."""
    steps = [
        ["printf", r"\033]2;%s\007", title],
        ["unset", *_CARRIED],
        ["export", *(f"{name}={os.environ[name]}" for name in _CARRIED if name in os.environ)],
        ["cd", str(Path.cwd())],
        command,
    ]
    # The pane closes when the command ends, which would take an error's message along.
    return " && ".join(map(shlex.join, steps)) + " || { echo Press Enter to close.; read -r _; }"


def _tmux(command: list[str], title: str) -> bool:
    here = ["-t", pane] if (pane := os.environ.get("TMUX_PANE")) else []
    panes = _run("tmux", "-u", "list-panes", *here, "-F", "#{?pane_dead,,#{@memtend}}")
    if title in panes.splitlines():
        return False
    new = _run("tmux", "split-window", *here, "-h", "-d", "-P", "-F", "#{pane_id}", *command)
    _run("tmux", "set-option", "-p", "-t", new.strip(), "@memtend", title)
    return True


def _zellij(command: list[str], title: str) -> bool:
    tabs = re.split(r"(?m)^    (?=\w)", _run("zellij", "action", "dump-layout"))
    in_front = (tab for tab in tabs if re.match(r"tab .*\bfocus=true", tab))
    if any(_mark(title) in tab for tab in in_front):
        return False
    options = ("--direction", "right", "--close-on-exit", "--name", title)
    _run("zellij", "action", "new-pane", *options, "--", *command)
    _run("zellij", "action", "move-focus", "left")
    return True


def _wezterm(command: list[str], title: str) -> bool:
    here = os.environ["WEZTERM_PANE"]
    try:
        panes = json.loads(_run("wezterm", "cli", "list", "--format", "json"))
        tabs = {pane["tab_id"] for pane in panes if str(pane["pane_id"]) == here}
        if any(pane["tab_id"] in tabs and pane["title"] == title for pane in panes):
            return False
    except (ValueError, LookupError, TypeError):
        pass  # A second pane is better than none.
    _run("wezterm", "cli", "split-pane", "--right", "--pane-id", here, "--", *command)
    _run("wezterm", "cli", "activate-pane", "--pane-id", here)
    return True


def _run(program: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except FileNotFoundError:
        cause = "it is not on the PATH"
    except subprocess.TimeoutExpired:
        cause = f"it did not answer in {_SECONDS} seconds"
    else:
        if not done.returncode:
            return done.stdout.decode(errors="replace")
        cause = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
    raise MemtendError(
        f"{program} did not open a pane: {cause}. Run `memtend` in another terminal instead."
    )
