"""Gemini CLI's chats: one JSON object, or a header and then messages and amendments, by line."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath

from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.readers.common import (
    UNKNOWN,
    Draft,
    Record,
    moment_at,
    record_at,
    records_at,
    subject_of,
    text_at,
    texts_at,
)

_NOTICES = {"info", "warning", "error"}
_WRITING_TOOLS = {"write_file", "replace"}


class GeminiReader:
    def __init__(self, draft: Draft, path: Path) -> None:
        self._draft = draft
        self._path = path
        self._about: dict[str, str] = {}
        # A message is written again, under the same id, each time that it grows.
        self._messages: dict[str, list[Turn]] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        if "sessionId" in record:
            return "projectHash" in record or record.keys() >= {"startTime", "messages"}
        is_message = record.keys() >= {"id", "timestamp", "content"}
        return is_message and record.get("type") in ("user", "gemini")

    def read(self, record: Record) -> None:
        if "$rewindTo" in record:
            target = text_at(record, "$rewindTo")
            while target in self._messages:
                self._messages.popitem()
        elif "$set" in record:
            self._amend(record_at(record, "$set"))
        elif "type" not in record and "sessionId" in record:
            self._amend(record)
        else:
            self._read_message(record)

    def finish(self) -> Conversation:
        self._draft.turns = [turn for turns in self._messages.values() for turn in turns]
        conversation = self._draft.finish(self._about.get("sessionId", ""), "gemini", "")
        nested = self._path.parent.parent.name == "chats"
        return conversation._replace(
            cwd=self._recorded_root() or self._hashed_root(conversation.files),
            title=self._about.get("summary", ""),
            parent=self._path.parent.name if nested and self._in_subagent() else "",
            agent="subagent" if self._in_subagent() else "",
        )

    def _in_subagent(self) -> bool:
        return self._about.get("kind") == "subagent"

    def _amend(self, changes: Record) -> None:
        self._about |= {key: text for key in changes if (text := text_at(changes, key))}
        self._draft.open_record("", moment_at(changes, "startTime"))
        if messages := records_at(changes, "messages"):
            self._messages.clear()
        for message in messages:
            self._read_message(message)

    def _read_message(self, message: Record) -> None:
        type = text_at(message, "type")
        id = text_at(message, "id") or f"message-{len(self._messages)}"
        self._draft.open_record(id, moment_at(message, "timestamp"))
        self._draft.turns = []
        text = "".join(texts_at(message, "displayContent") or texts_at(message, "content"))
        if type == "gemini":
            self._draft.say("agent", text)
            for call in records_at(message, "toolCalls"):
                self._read_call(call)
        elif type == "user" and not self._in_subagent():
            self._draft.prompt(text)
        elif type == "user":
            self._draft.delegate(text)
        elif type in _NOTICES:
            self._draft.say("machine", text)
        else:
            self._draft.skipped[UNKNOWN] += 1
        self._messages[id] = self._draft.turns

    def _read_call(self, call: Record) -> None:
        id, tool = text_at(call, "id"), text_at(call, "name")
        subject = subject_of(record_at(call, "args"))
        self._draft.call(id, tool, subject, [subject] if tool in _WRITING_TOOLS else [])
        if call.get("status") in ("error", "cancelled"):
            results = records_at(call, "result")
            said = (text_at(part, "functionResponse", "response", "error") for part in results)
            self._draft.fail(id, "\n".join(said))

    def _recorded_root(self) -> str:
        for folder in self._path.parents:
            if folder.name == "chats":
                with suppress(OSError, ValueError):
                    return (folder.parent / ".project_root").read_text("utf-8-sig").strip()
        return ""

    def _hashed_root(self, files: list[str]) -> str:
        """A chat names its project only by a hash, which a folder above a written file may fit."""
        folders = {str(folder) for file in files for folder in PurePosixPath(file).parents}
        hashes = {sha256(folder.encode()).hexdigest(): folder for folder in folders}
        return hashes.get(self._about.get("projectHash", ""), "")


READER = GeminiReader
