"""Claude Code's transcripts: a JSON record on each line, most of them bookkeeping."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memtend.sessions.conversation import Conversation, Role
from memtend.sessions.readers.common import (
    MALFORMED,
    UNKNOWN,
    Draft,
    Record,
    moment_at,
    parse_record,
    record_at,
    records_at,
    subject_of,
    text_at,
    texts_at,
    value_at,
)

_CONVERSATION = {"user", "assistant", "attachment"}
# The records that name the session, with the key of the name. The most trusted is first.
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_BOOKKEEPING = {
    *("system", "progress", "queue-operation", "last-prompt", "mode", "permission-mode", "tag"),
    *("api-request", "api-request-blob", "api-request-shape", "call-started", "cost-state"),
    *("file-history-snapshot", "attribution-snapshot", "content-replacement", "pr-link"),
    *("agent-name", "agent-color", "agent-setting", "worktree-state", "bridge-session"),
}
_MACHINE_FLAGS = (
    *("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly"),
    *("planContent", "sourceToolUseID"),
)
_WRITING_TOOLS = {"Write", "Edit", "MultiEdit", "NotebookEdit"}
_REJECTION = "The user doesn't want to"
_REJECTION_REASONS = ("the following reason for the rejection:", "the user said:")
_REJECTION_FOOTNOTE = "\n\nNote: The user's next message"


class ClaudeReader:
    def __init__(self, draft: Draft, path: Path) -> None:
        self._draft = draft
        self._path = path
        self._name = text_at(path.stem)
        self._first: Record = {}
        self._session = self._cwd = ""
        self._uuids: set[str] = set()
        self._titles: dict[str, str] = {}
        self._summaries: dict[str, str] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        type = text_at(record, "type")
        if type in ("user", "assistant") and record_at(record, "message"):
            return True
        known = type in _CONVERSATION or type in _TITLES or type in _BOOKKEEPING
        return known and not record.keys().isdisjoint(("sessionId", "leafUuid", "messageId"))

    def read(self, record: Record) -> None:
        type, uuid = text_at(record, "type"), text_at(record, "uuid")
        if uuid in self._uuids:
            return
        if uuid:
            self._uuids.add(uuid)
        if type in _CONVERSATION:
            self._note_origin(record)
            self._draft.open_record(uuid, moment_at(record, "timestamp"))
            self._read_conversation(type, record)
        elif type == "summary":
            self._summaries[text_at(record, "leafUuid")] = text_at(record, "summary")
        elif type in _TITLES:
            self._titles[type] = text_at(record, _TITLES[type])
        elif type not in _BOOKKEEPING:
            self._draft.skipped[UNKNOWN] += 1

    def finish(self) -> Conversation:
        # A file also holds summaries of other sessions. Its own point to one of its records.
        own = [text for leaf, text in self._summaries.items() if leaf in self._uuids]
        titles = [*(self._titles.get(type) for type in _TITLES), *reversed(own)]
        conversation = self._draft.finish(self._session, "claude", self._cwd)._replace(
            title=next(filter(None, titles), ""),
            headless=text_at(self._first, "entrypoint").startswith("sdk")
            and text_at(self._first, "origin", "kind") != "human",
        )
        return self._as_subagent(conversation) if self._in_subagent() else conversation

    def state(self, safe: Callable[[str], str]) -> Record:
        """What `resume` needs to read on from here. Every title goes through `safe`."""
        first: Record = {key: text_at(self._first, key) for key in ("entrypoint", "agentId")}
        first["origin"] = {"kind": text_at(self._first, "origin", "kind")}
        first["isSidechain"] = self._in_subagent()
        return {
            "first": first if self._first else {},
            "session": self._session,
            "cwd": self._cwd,
            "uuids": list(self._uuids),
            "titles": {type: safe(text) for type, text in self._titles.items()},
            "summaries": {leaf: safe(text) for leaf, text in self._summaries.items()},
        }

    def resume(self, state: Record) -> None:
        self._first, self._session, self._cwd = state["first"], state["session"], state["cwd"]
        self._uuids = set(state["uuids"])
        self._titles, self._summaries = state["titles"], state["summaries"]

    def _note_origin(self, record: Record) -> None:
        self._cwd = self._cwd or text_at(record, "cwd")
        # A resumed session can start with another's records, so the last id is the file's own.
        if self._session != self._name:
            self._session = text_at(record, "sessionId") or self._session
        if not self._first and record["type"] != "attachment":
            self._first = record

    def _in_subagent(self) -> bool:
        return self._first.get("isSidechain") is True

    def _as_subagent(self, conversation: Conversation) -> Conversation:
        about = None
        with suppress(OSError, ValueError):
            about = parse_record(self._path.with_suffix(".meta.json").read_text("utf-8-sig"))
        id = text_at(self._first, "agentId") or self._name.removeprefix("agent-")
        return conversation._replace(
            # Early ids are too short to be unique without the parent's.
            session=f"agent-{id}-{self._session[:8]}".rstrip("-"),
            parent=self._session,
            agent=text_at(about, "agentType") or "subagent",
            title=text_at(about, "description"),
        )

    def _read_conversation(self, type: str, record: Record) -> None:
        if type == "attachment":
            self._read_attachment(record)
        elif not isinstance(value_at(record, "message", "content"), (str, list)):
            self._draft.skipped[MALFORMED] += 1
        elif type == "user":
            self._read_user(record)
        else:
            self._read_assistant(record)

    def _read_attachment(self, record: Record) -> None:
        attachment = record_at(record, "attachment")
        if attachment.get("type") == "queued_command":
            typed = attachment.get("commandMode", "prompt") == "prompt"
            typed = typed and _is_typed(record) and _is_typed(attachment)
            self._add_prompt(texts_at(attachment, "prompt"), typed)

    def _read_user(self, record: Record) -> None:
        message = record["message"]
        texts = texts_at(message, "content")
        for block in records_at(message, "content"):
            if block.get("type") == "tool_result" and block.get("is_error"):
                error = "\n".join(texts_at(block, "content"))
                self._draft.fail(text_at(block, "tool_use_id"), _without_tags(error))
                texts.append(_reason_for_rejecting(error))
            elif block.get("type") == "tool_result":
                self._draft.succeed(text_at(block, "tool_use_id"))
        if texts := texts + _own_answers(record_at(record, "toolUseResult")):
            self._add_prompt(texts, _is_typed(record))

    def _add_prompt(self, texts: list[str], typed: bool) -> None:
        for text in filter(None, texts):
            if typed and not self._in_subagent():
                self._draft.prompt(text)
            else:
                self._draft.say("machine", text)

    def _read_assistant(self, record: Record) -> None:
        message = record["message"]
        foreign = (
            record.get("isApiErrorMessage")
            or message.get("model") == "<synthetic>"
            # Early versions wrote a subagent's turns among its parent's.
            or (record.get("isSidechain") and not self._in_subagent())
        )
        role: Role = "machine" if foreign else "agent"
        self._draft.say(role, "\n\n".join(texts_at(message, "content")))
        for block in records_at(message, "content"):
            if block.get("type") == "tool_use":
                tool, subject = text_at(block, "name"), subject_of(record_at(block, "input"))
                files = [subject] if tool in _WRITING_TOOLS else []
                self._draft.call(text_at(block, "id"), tool, subject, files)


def _is_typed(record: Record) -> bool:
    return (
        not any(record.get(flag) for flag in _MACHINE_FLAGS)
        and text_at(record, "origin", "kind") in ("", "human")
        and text_at(record, "turnOrigin") in ("", "human", "sdk")
        and text_at(record, "promptSource") != "system"
    )


def _without_tags(error: str) -> str:
    return error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")


def _reason_for_rejecting(error: str) -> str:
    if not error.startswith(_REJECTION):
        return ""
    reason = max((error.partition(marker)[2] for marker in _REJECTION_REASONS), key=len)
    return reason.partition(_REJECTION_FOOTNOTE)[0]


def _own_answers(result: Record) -> list[str]:
    """Answers to the agent's questions that were typed, not picked from its options."""
    answers = []
    for question in records_at(result, "questions"):
        answer = text_at(result, "answers", text_at(question, "question"))
        options = [text_at(option, "label") for option in records_at(question, "options")]
        if answer not in options and not set(answer.split(", ")).issubset(options):
            answers.append(answer)
    return answers


READER = ClaudeReader
