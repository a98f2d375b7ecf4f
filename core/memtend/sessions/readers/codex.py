"""Codex's rollouts: what the model was sent, interleaved with what the screen showed."""

import re
from pathlib import Path

from memtend.sessions.conversation import Conversation
from memtend.sessions.readers.common import (
    MALFORMED,
    UNKNOWN,
    Draft,
    Record,
    moment_at,
    parse_record,
    record_at,
    subject_of,
    text_at,
    texts_at,
    value_at,
)

_ENVELOPES = {
    "session_meta",
    "response_item",
    "event_msg",
    "turn_context",
    "compacted",
    "world_state",
    "token_usage_record",
}
_CALLS = {"function_call", "custom_tool_call", "local_shell_call"}
_OUTPUTS = {"function_call_output", "custom_tool_call_output"}
# The earliest rollouts have a header, then these with no envelope.
_BARE_ITEMS = {"message", "reasoning", *_CALLS, *_OUTPUTS}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_SHELL_FLAGS = ("-c", "-lc", "-Command")
_REFUSALS = ("apply_patch verification failed", "failed ", "exec command rejected", "aborted")


class CodexReader:
    def __init__(self, draft: Draft, path: Path) -> None:
        self._draft = draft
        self._about: Record = {}
        self._cwd = self._title = ""
        self._count = 0
        # The places of prompts as the model got them. They stand in when none is recorded as typed.
        self._sent: set[int] = set()
        self._has_typed = False
        # Newer models call tools from a script, and only events tell what it did. These are the
        # places of the latest script, and of those that events have told of.
        self._script: int | None = None
        self._told: set[int] = set()
        self._direct_calls: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        return _is_bare_header(record) or (
            text_at(record, "type") in _ENVELOPES and "payload" in record
        )

    def read(self, record: Record) -> None:
        # Records have no ids, but a rollout only grows, so their place in it names them.
        self._count += 1
        self._draft.open_record(f"record-{self._count}", moment_at(record, "timestamp"))
        type, payload = text_at(record, "type"), record_at(record, "payload")
        if type in _BARE_ITEMS:
            self._read_item(record)
        elif type == "session_meta" or _is_bare_header(record):
            self._about = self._about or payload or record
        elif type not in _ENVELOPES:
            if "record_type" not in record:
                self._draft.skipped[UNKNOWN] += 1
        elif not payload:
            self._draft.skipped[MALFORMED] += 1
        elif type == "response_item":
            self._read_item(payload)
        elif type == "event_msg":
            self._read_event(payload)
        self._cwd = self._cwd or text_at(payload, "cwd")

    def finish(self) -> Conversation:
        repeated = {place for place in self._told if not self._draft.turns[place].error}
        repeated |= self._sent if self._has_typed else set()
        turns = enumerate(self._draft.turns)
        self._draft.turns = [turn for place, turn in turns if place not in repeated]
        spawn = record_at(self._subagent(), "thread_spawn")
        agent = text_at(spawn, "agent_role") or text_at(self._subagent()) or "subagent"
        return self._draft.finish(text_at(self._about, "id"), "codex", self._cwd)._replace(
            title=self._title,
            parent=text_at(spawn, "parent_thread_id"),
            agent=agent if self._subagent() else "",
            headless=self._about.get("source") == "exec",
        )

    def _subagent(self) -> object:
        return value_at(self._about, "source", "subagent")

    def _read_event(self, event: Record) -> None:
        match event.get("type"):
            case "user_message":
                self._has_typed = True
                self._add_prompt(text_at(event, "message"))
            case "agent_message":
                self._draft.say("agent", text_at(event, "message"))
            case "thread_name_updated":
                self._title = text_at(event, "thread_name")
            case "item_completed":
                self._read_completed(record_at(event, "item"))

    def _read_completed(self, item: Record) -> None:
        match item.get("type"):
            case "UserMessage":
                self._has_typed = True
                self._add_prompt("\n".join(texts_at(item, "content")))
            case "AgentMessage":
                self._draft.say("agent", "".join(texts_at(item, "content")))
            case "CommandExecution":
                error = text_at(item, "aggregated_output")
                self._add_done(item, "exec_command", _command_in(item), [], error)
            case "FileChange":
                changes = record_at(item, "changes").items()
                named = (name for old, how in changes for name in (old, text_at(how, "move_path")))
                files = [self._absolute(text_at(name)) for name in named if name]
                self._add_done(
                    item, "apply_patch", ", ".join(files), files, text_at(item, "stderr")
                )
            case "McpToolCall":
                tool = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
                subject = subject_of(record_at(item, "arguments"))
                self._add_done(item, tool, subject, [], text_at(item, "error", "message"))

    def _add_done(self, item: Record, tool: str, subject: str, files: list[str], said: str) -> None:
        """A finished call, unless the model made it directly, so that it has been read."""
        if (id := text_at(item, "id")) in self._direct_calls:
            return
        if self._script is not None:
            self._told.add(self._script)
        self._draft.call(id, tool, subject, files)
        if item.get("exit_code") or item.get("status") in ("failed", "declined"):
            self._draft.fail(id, said)

    def _read_item(self, item: Record) -> None:
        type = text_at(item, "type")
        if type in _CALLS:
            self._read_call(item)
        elif type in _OUTPUTS:
            if error := _error_in("\n".join(texts_at(item, "output"))):
                self._draft.fail(text_at(item, "call_id"), error)
        elif item.get("role") == "assistant":
            self._draft.say("agent", "".join(texts_at(item, "content")))
        elif item.get("role") == "user":
            first = len(self._draft.turns)
            for text in texts_at(item, "content"):
                self._add_prompt(text)
            self._sent.update(range(first, len(self._draft.turns)))

    def _add_prompt(self, text: str) -> None:
        if self._subagent():
            self._draft.delegate(text)
        else:
            self._draft.prompt(text)

    def _read_call(self, call: Record) -> None:
        arguments = parse_record(text_at(call, "arguments")) or record_at(call, "action")
        subject = _command_in(arguments) or subject_of(arguments)
        subject = subject or text_at(call, "input") or text_at(arguments, "input")
        tool = text_at(call, "name") or "shell"
        self._direct_calls.add(text_at(call, "call_id"))
        self._script = len(self._draft.turns) if tool == "exec" else None
        patched = _PATCHED_FILE.findall(subject) if self._script is None else []
        if files := [self._absolute(file.strip()) for file in patched]:
            tool, subject = "apply_patch", ", ".join(files)
        self._draft.call(text_at(call, "call_id"), tool, subject, files)

    def _absolute(self, file: str) -> str:
        # Not pathlib: the rollout may have been written on another system.
        rooted = re.match(r"[/\\]|[A-Za-z]:", file)
        return file if rooted or not self._cwd else f"{self._cwd}/{file}"


def _is_bare_header(record: Record) -> bool:
    return record.keys() >= {"id", "timestamp", "instructions"}


def _command_in(record: Record) -> str:
    """Without the shell that was asked to run it."""
    words = texts_at(record, "command")
    return words[2] if len(words) == 3 and words[1] in _SHELL_FLAGS else " ".join(words)


def _error_in(output: str) -> str:
    if output.startswith("Script failed"):
        return output.rpartition("Script error:\n")[2]
    if output.startswith("{") and (result := parse_record(output)):
        code = value_at(result, "metadata", "exit_code")
        return (text_at(result, "output") or "failed") if code else ""
    heading, _, said = output.partition("Output:\n")
    if status := _EXIT_CODE.search(heading[:500]):
        return "" if status[1] == "0" else said or status[0]
    return output if output.startswith(_REFUSALS) else ""


READER = CodexReader
