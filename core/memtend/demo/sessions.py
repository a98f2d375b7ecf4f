"""The demo's past sessions: written as the client would write them, then really imported."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memtend.base.clock import MINUTE, iso, parse_moment
from memtend.demo.data import read_toml
from memtend.inbox.catcher import Catcher
from memtend.sessions.archive import Sessions
from memtend.store.store import Store

Record = dict[str, Any]


def import_past(store: Store, folder: Path) -> None:
    """Write the transcripts into `folder`, keep them, and fill the inbox from them."""
    write_transcripts(read_toml("sessions.toml")["session"], store.project, folder)
    with Sessions.open() as sessions:
        sessions.import_files([folder])
        # The borrowed settings may name a model, which a demo has no business calling.
        Catcher(store, rules=True).catch_project(sessions)


def write_transcripts(sessions: list[Record], project: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for session in sessions:
        lines = (json.dumps(record) + "\n" for record in _records(session, project))
        (folder / f"{session['id']}.jsonl").write_text("".join(lines), encoding="utf-8")


def _records(session: Record, project: Path) -> Iterator[Record]:
    messages = [message for turn in session["turns"] for message in _messages(turn, project)]
    start = parse_moment(session["age"]) - len(messages) * MINUTE
    for number, (role, block) in enumerate(messages):
        yield {
            "type": role,
            "message": {"role": role, "content": [block]},
            "sessionId": session["id"],
            "cwd": str(project),
            "uuid": f"{session['id']}-{number}",
            "timestamp": iso(start + number * MINUTE),
        }


def _messages(turn: Record, project: Path) -> list[tuple[str, Record]]:
    if "person" in turn:
        return [("user", {"type": "text", "text": turn["person"]})]
    if "agent" in turn:
        return [("assistant", {"type": "text", "text": turn["agent"]})]
    file, error = turn.get("file_path"), turn.get("error", "")
    arguments = {"file_path": str(project / file)} if file else {"command": turn["command"]}
    call = {"type": "tool_use", "id": "call", "name": turn["tool"], "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "call", "content": error}
    return [("assistant", call), ("user", result | {"is_error": bool(error)})]
