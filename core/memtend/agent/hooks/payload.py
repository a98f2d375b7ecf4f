"""What a hook's payload says, whichever client sent it. It imports as little as `shortcut` does."""

import json
import os
import re

from memtend.base.characters import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memtend.text.patterns import Call

_READERS = ("Read", "read_file")
_SHELLS = ("Bash", "PowerShell", "run_shell_command")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_FAILED_OUTPUT = r"(?s)Output: (.*)\nExit Code: [1-9]"
_COMPLAINT = r"(?im)^[\w.: /-]{0,60}(?:error|exception|fatal)[\w\[\]]{0,10}: "
_ENDING = 600


class Payload:
    def __init__(self, payload: "dict[str, Any]") -> None:
        self.payload = payload
        self.name = self.text("hook_event_name")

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
    def command(self) -> str:
        """What a call to a shell runs. Empty for any other tool."""
        return self._input_text if self.text("tool_name") in _SHELLS else ""

    @property
    def command_folder(self) -> str:
        """Where a command runs. Gemini names it in the call, relative to the session's."""
        named = self.text("tool_input", "dir_path") if self.command else ""
        return os.path.realpath(os.path.join(self.text("cwd"), named))

    @property
    def file_names(self) -> list[str]:
        """What a call to a file tool reads or writes, with links followed."""
        if self.text("tool_name") == "apply_patch":
            named = re.findall(_PATCHED_FILE, self._input_text)
        else:
            keys = ("file_path", "notebook_path", "absolute_path")
            named = [name for key in keys if (name := self.text("tool_input", key))]
        cwd = self.text("cwd")
        return [os.path.realpath(os.path.join(cwd, os.path.expanduser(name))) for name in named]

    @property
    def only_reads(self) -> bool:
        return self.text("tool_name") in _READERS

    @property
    def may_break_a_lock(self) -> bool:
        """False for nearly every call, without a look at any store: only Markdown is locked."""
        names = () if self.only_reads else self.file_names
        return any(name.lower().endswith((".md", ".markdown", ".mdc")) for name in names)

    @property
    def may_leave_a_trace(self) -> bool:
        """Most reads and commands have nothing to do with memory, and should cost no more."""
        if command := self.command.lower():
            return "memory" in command or (".md" in command and bool(re.search(r"\.md\b", command)))
        return any(name.lower().endswith(".md") or not self.only_reads for name in self.file_names)

    @property
    def error(self) -> str:
        """What a command that failed has printed. Empty for any other call."""
        if not self.command or self.payload.get("is_interrupt"):
            return ""
        if output := self.text("tool_response", "llmContent"):
            failed = "\nExit Code: " in output and re.search(_FAILED_OUTPUT, output)
            return failed[1] if failed else ""
        # Codex gives no exit code, so the output has to end like that of a failure.
        if output := self.text("tool_response"):
            return output if re.search(_COMPLAINT, output[-_ENDING:]) else ""
        return self.text("error")

    @property
    def own_tool(self) -> str:
        """Which of memtend's tools is called, without the client's prefix. Empty for none."""
        tool = self.text("tool_name")
        found = tool.startswith("mcp_") and re.search(r"memtend__?(?!memtend_)(\w+)$", tool)
        return found[1] if found else ""

    def call(self, bases: list[str]) -> "Call":
        """The tool call, to match triggers with. Their globs are relative to one of `bases`."""
        from memtend.text.patterns import Call

        return Call(
            self.command,
            self.file_names,
            cwd=self.command_folder,
            bases=bases,
            only_reads=self.only_reads,
            powershell=self.text("tool_name") == "PowerShell",
        )

    @property
    def _input_text(self) -> str:
        return self.text("tool_input", "command") or self.text("tool_input")


def read_payload(data: bytes) -> Payload:
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
        if isinstance(payload, dict) and isinstance(payload.get("hook_event_name"), str):
            return Payload(payload)
        cause = "has no hook_event_name"
    except json.JSONDecodeError as error:
        cause = f"is not JSON ({error})" if data.strip() else "is empty"
    from memtend.base.errors import MemtendError

    raise MemtendError(f"The payload on stdin {cause}.")
