"""Made-up Claude Code transcripts, in the shape that the client writes.

A turn is a list of records. Keywords that a builder does not know become keys of its record.
"""

import json
from datetime import UTC, datetime

from memtend.sessions.readers.transcript import Transcript

START = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
SECONDS_PER_RECORD = 10


def read_conversation(lines, name):
    return Transcript(name).read(lines)


def person(text, **keys):
    return [{"type": "user", "message": {"role": "user", "content": text}} | keys]


def agent(text, **keys):
    return [_reply({"type": "text", "text": text}) | keys]


def tool(name, *, file=None, command=None, error="", output="ok", **arguments):
    """A call and its result, which is `error` if there is one."""
    named = {key: value for key, value in [("file_path", file), ("command", command)] if value}
    call = {"type": "tool_use", "id": "call", "name": name, "input": named | arguments}
    result = {
        "type": "tool_result",
        "tool_use_id": "call",
        "content": error or output,
        "is_error": bool(error),
    }
    return [_reply(call), *person([result])]


def record(type, **keys):
    return [{"type": type} | keys]


def claude_transcript(session, cwd, turns, start=START, subagent=""):
    """The uuid of each record is `<session>-<n>`, counting from 0.

    With the id of a `subagent`, it is that one's transcript, and `session` is the parent.
    """
    shared = {"sessionId": session, "cwd": str(cwd), "isSidechain": bool(subagent)}
    if subagent:
        shared["agentId"] = subagent
    return json_lines(
        shared
        | {
            "uuid": f"{subagent or session}-{number}",
            "timestamp": timestamp(start + number * SECONDS_PER_RECORD),
        }
        | keys
        for number, keys in enumerate(keys for turn in turns for keys in turn)
    )


def write_transcript(folder, session, cwd, turns, start=START, subagent=""):
    """Save one in `folder`, under the name that the client would give it. Returns its path."""
    path = folder / f"{session}.jsonl"
    if subagent:
        path = folder / session / "subagents" / f"agent-{subagent}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(claude_transcript(session, cwd, turns, start, subagent))
    return path


def json_lines(records):
    return b"".join(json.dumps(keys, separators=(",", ":")).encode() + b"\n" for keys in records)


def timestamp(moment):
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def _reply(block):
    return {"type": "assistant", "message": {"role": "assistant", "content": [block]}}
