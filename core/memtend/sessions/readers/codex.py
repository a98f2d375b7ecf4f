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
}
_CALLS = {"function_call", "custom_tool_call", "local_shell_call"}
_OUTPUTS = {"function_call_output", "custom_tool_call_output"}
# The earliest rollouts have a header, then these with no envelope.
_BARE_ITEMS = {"message", "reasoning", *_CALLS, *_OUTPUTS}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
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
        if self._has_typed:
            turns = enumerate(self._draft.turns)
            self._draft.turns = [turn for place, turn in turns if place not in self._sent]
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
            self._draft.say("machine", text)
        else:
            self._draft.prompt(text)

    def _read_call(self, call: Record) -> None:
        arguments = parse_record(text_at(call, "arguments")) or record_at(call, "action")
        words = texts_at(arguments, "command")
        if len(words) == 3 and words[1] in ("-c", "-lc"):
            words = words[2:]
        subject = " ".join(words) or subject_of(arguments)
        subject = subject or text_at(call, "input") or text_at(arguments, "input")
        tool = text_at(call, "name") or "shell"
        files = [self._absolute(file.strip()) for file in _PATCHED_FILE.findall(subject)]
        if files:
            tool, subject = "apply_patch", ", ".join(files)
        self._draft.call(text_at(call, "call_id"), tool, subject, files)

    def _absolute(self, file: str) -> str:
        # Not pathlib: the rollout may have been written on another system.
        rooted = re.match(r"[/\\]|[A-Za-z]:", file)
        return file if rooted or not self._cwd else f"{self._cwd}/{file}"


def _is_bare_header(record: Record) -> bool:
    return record.keys() >= {"id", "timestamp", "instructions"}


def _error_in(output: str) -> str:
    if output.startswith("{") and (result := parse_record(output)):
        code = value_at(result, "metadata", "exit_code")
        return (text_at(result, "output") or "failed") if code else ""
    heading, _, said = output.partition("Output:\n")
    if status := _EXIT_CODE.search(heading[:500]):
        return "" if status[1] == "0" else said or status[0]
    return output if output.startswith(_REFUSALS) else ""


READER = CodexReader
