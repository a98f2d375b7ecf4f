"""The command by which a client starts memtend: writing it, and knowing it again."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from memtend.folder.discovery import claude_config_dir
from memtend.machine.clients import CLIENTS
from memtend.store.registry import resolved

CARRIED = ("MEMTEND_HOME", "MEMTEND_DIR", "CLAUDE_CONFIG_DIR")
INSTALL_ADVICE = "In a clone of memtend, run `uv tool install .`, then run the set-up again."

# -E and -P keep PYTHONPATH and the working directory from shadowing memtend or its imports.
_ISOLATION = ("-E", "-P")
_ASSIGNMENT = r"(?s)(?:\$env:(\w+)=(.*);|(\w+)=(.*))"
_OPERATORS = ("&", "|", ";")


class Launcher(NamedTuple):
    """`variables` say where the data is, since a client may not start from the user's shell."""

    program: str
    variables: Mapping[str, str]

    def server(self) -> dict[str, Any]:
        """The MCP server, in the form that clients share."""
        server: dict[str, Any] = {"command": self.program, "args": _arguments("mcp")}
        return server | {"env": dict(self.variables)} if self.variables else server

    def hook(
        self, client: str, windows: bool = os.name == "nt", flags: Sequence[str] = ()
    ) -> dict[str, Any]:
        """The keys of a handler that say what it runs."""
        arguments = _arguments("hook", "--client", client, *flags)
        variables = self.variables.items()
        # On Windows, such a client's shell depends on whether Git Bash is installed.
        if windows and CLIENTS[client].has_exec_form:
            passed = [word for name, text in variables for word in ("--env", f"{name}={text}")]
            return {"command": self.program, "args": arguments + passed}
        if windows:
            setting = [f"$env:{name}={_literal(text)};" for name, text in variables]
            return {"command": " ".join([*setting, "&", _literal(self.program), *arguments])}
        return {"command": self._for_sh(arguments)}

    def status_line(self) -> str:
        """It has no form without a shell. On Windows, that has to be Git Bash."""
        return self._for_sh(_arguments("statusline"))

    def _for_sh(self, arguments: list[str]) -> str:
        setting = [f"{name}={shlex.quote(text)}" for name, text in self.variables.items()]
        return " ".join([*setting, shlex.quote(self.program), *arguments])

    @property
    def is_temporary(self) -> bool:
        """Whether it lives in the cache of `uvx` or `pipx run`, which may be emptied any day."""
        cache = r"/(archive-v\d+|environments-v\d+|pipx/\.?cache|(\.cache|caches)/pipx)/"
        return bool(re.search(cache, Path(self.program).as_posix().lower()))


def this_install(client: str, folder: Path | None = None) -> Launcher:
    """The running memtend, tied to the memory `folder` if one is given."""
    variables = {}
    if os.environ.get("MEMTEND_HOME"):
        variables["MEMTEND_HOME"] = str(data_home())
    if folder:
        variables["MEMTEND_DIR"] = str(resolved(folder))
    elif client != "claude" and os.environ.get("CLAUDE_CONFIG_DIR"):
        variables["CLAUDE_CONFIG_DIR"] = str(claude_config_dir())
    # Not resolved: the link is what ties the interpreter to its virtual environment.
    return Launcher(sys.executable, variables)


def check_starts(launcher: Launcher) -> None:
    """It also compiles what the installer did not: the server's first start would be too slow."""
    sdk = find_spec("mcp")
    is_compiled = sdk and os.path.exists(sdk.cached or "")
    module = "memtend" if is_compiled else "memtend.agent.mcp.server"
    probe = [launcher.program, *_ISOLATION, "-c", f"import {module}"]
    if subprocess.run(probe, capture_output=True).returncode:
        raise MemtendError(
            f"A client could not start memtend: it is not installed for {launcher.program}. "
            + INSTALL_ADVICE
        )


def read_hook(handler: object) -> Launcher | None:
    """How a hook starts memtend. None if it is another program's, or runs more than memtend."""
    if not isinstance(handler, dict) or not isinstance(command := handler.get("command"), str):
        return None
    if isinstance(arguments := handler.get("args"), list):
        words = [command, *map(str, arguments)]
    else:
        try:
            words = shlex.split(command)
        except ValueError:
            return None
    variables = {}
    while words and (match := re.fullmatch(_ASSIGNMENT, words[0])):
        variables[match[1] or match[3]] = match[2] or match[4] or ""
        del words[0]
    passed = (value.partition("=") for flag, value in pairwise(words) if flag == "--env")
    variables |= {name: value for name, _, value in passed}
    if words[:1] == ["&"]:
        del words[0]
    if "hook" not in words[1:] or any(word.endswith(_OPERATORS) for word in words):
        return None
    name = PureWindowsPath(words[words.index("hook", 1) - 1]).name
    return Launcher(words[0], variables) if name in ("memtend", "memtend.exe") else None


def is_status_line(command: object) -> bool:
    """Whether a set-up wrote it. Any other spelling, or one that runs more, is the user's."""
    try:
        *setting, program = shlex.split(str(command))[: -len(_arguments("statusline"))]
    except ValueError:
        return False
    variables = {name: text for name, _, text in (word.partition("=") for word in setting)}
    is_carried = variables.keys() <= set(CARRIED)
    return is_carried and command == Launcher(program, variables).status_line()


def _arguments(*command: str) -> list[str]:
    return [*_ISOLATION, "-m", "memtend", *command]


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
