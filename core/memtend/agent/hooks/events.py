"""The payloads of the clients, read into one shape."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.filenames import as_on_disk
from memtend.machine.clients import CLIENTS, Client, Moment

if TYPE_CHECKING:
    from memtend.text.patterns import Call

_READERS = ("Read", "read_file")
_SHELLS = ("Bash", "PowerShell", "run_shell_command")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_EXIT_CODE = r"(?m)^Exit Code: [1-9]"
_COMPLAINT = r"(?im)^[\w.: /-]{0,60}(?:error|exception|fatal)[\w\[\]]{0,10}: "
_ENDING = 600


class Event(NamedTuple):
    """Handlers add to `notices` the lines that the client is to show the person."""

    client: Client
    name: str
    moment: Moment
    payload: dict[str, Any]
    notices: list[str]

    def text(self, *keys: str) -> str:
        """The text at this path of keys in the payload. Empty if it is missing or not text."""
        value: object = self.payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    @property
    def session(self) -> str:
        return printable(self.text("session_id")[:200])

    @property
    def listener(self) -> str:
        """Who hears the answer: the session or, with a context of its own, one of its subagents."""
        agent = printable(self.text("agent_id")[:50])
        return f"{self.session}/{agent}" if agent else self.session

    @property
    def cwd(self) -> Path:
        return Path(self.text("cwd") or ".").absolute()

    @property
    def start_folder(self) -> Path:
        """Memory belongs to where the session began, however the agent has moved since."""
        began = os.environ.get(self.client.project_variable)
        return Path(began) if began else self.cwd

    @property
    def command(self) -> str:
        """What a call to a shell runs. Empty for any other tool."""
        return self._input_text if self.text("tool_name") in _SHELLS else ""

    @property
    def files(self) -> list[Path]:
        """What a call to a file tool reads or writes, with links followed."""
        if self.text("tool_name") == "apply_patch":
            named = re.findall(_PATCHED_FILE, self._input_text)
        else:
            keys = ("file_path", "notebook_path", "absolute_path")
            named = [name for key in keys if (name := self.text("tool_input", key))]
        real = (os.path.realpath(self.cwd / os.path.expanduser(name)) for name in named)
        return [as_on_disk(Path(path)) for path in real]

    @property
    def only_reads(self) -> bool:
        return self.text("tool_name") in _READERS

    @property
    def may_break_a_lock(self) -> bool:
        """False for nearly every call, without a look at any store: only Markdown is locked."""
        return not self.only_reads and any(
            file.suffix.lower() in (".md", ".markdown") for file in self.files
        )

    @property
    def may_leave_a_trace(self) -> bool:
        """Most reads and commands have nothing to do with memory, and should cost no more."""
        if self.command:
            return bool(re.search(r"(?i)memory|\.md\b", self.command))
        return any(file.suffix.lower() == ".md" or not self.only_reads for file in self.files)

    @property
    def error(self) -> str:
        """What a command that failed has printed. Empty for any other call."""
        if not self.command or self.payload.get("is_interrupt"):
            return ""
        if self.moment == "failure":
            return self.text("error")
        if output := self.text("tool_response", "llmContent"):
            return output.removeprefix("Output: ") if re.search(_EXIT_CODE, output) else ""
        # Codex gives no exit code, so the output has to end like that of a failure.
        output = self.text("tool_response")
        return output if output and re.search(_COMPLAINT, output[-_ENDING:]) else ""

    def call(self, bases: list[str]) -> "Call":
        """The tool call, to match triggers with. Their globs are relative to one of `bases`."""
        from memtend.text.patterns import Call

        return Call(
            self.command,
            map(str, self.files),
            cwd=os.path.realpath(self.cwd),
            bases=bases,
            only_reads=self.only_reads,
            powershell=self.text("tool_name") == "PowerShell",
        )

    @property
    def own_tool(self) -> str:
        """Which of memtend's tools is called, without the client's prefix. Empty for none."""
        found = re.search(r"^mcp_.*?memtend__?(?!memtend_)(\w+)$", self.text("tool_name"))
        return found[1] if found else ""

    @property
    def _input_text(self) -> str:
        return self.text("tool_input", "command") or self.text("tool_input")


def read_event(data: bytes, client_name: str | None) -> Event | None:
    """None for an event that memtend has no use for."""
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except json.JSONDecodeError as error:
        cause = f"is not JSON ({error})" if data.strip() else "is empty"
        raise MemtendError(f"The payload on stdin {cause}.") from error
    if not isinstance(payload, dict) or not isinstance(name := payload.get("hook_event_name"), str):
        raise MemtendError("The payload on stdin has no hook_event_name.")
    for client in [CLIENTS[client_name]] if client_name else CLIENTS.values():
        if name in client.events:
            return Event(client, name, client.events[name], payload, [])
    return None
