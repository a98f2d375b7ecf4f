"""The demo's past: its sessions and records are scripted, then really imported and synthesized."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.audit.automatic import record_session
from memtend.audit.record import Decision, Note, Record
from memtend.audit.trail import read_trail
from memtend.audit.writer import add_record
from memtend.base.clock import DAY, HOUR, MINUTE, iso, parse_moment
from memtend.base.git import GitError, git
from memtend.demo import read_toml
from memtend.inbox.catcher import Catcher
from memtend.sessions.archive import Sessions
from memtend.store.store import Store
from memtend.synthesis.synthesis import synthesize
from memtend.synthesis.topics import Topics
from memtend.synthesis.week import Week

Table = dict[str, Any]


_MORNING = 9 * HOUR


def import_past(store: Store, folder: Path) -> None:
    """Write the transcripts into `folder`, keep them, and fill the inbox from them."""
    write_transcripts(read_toml("sessions.toml")["session"], store.project, folder)
    with Sessions.open() as sessions:
        sessions.import_files([folder])
        # The borrowed settings may name a model, which a demo has no business calling.
        Catcher(store, rules=True).catch_project(sessions)


def write_transcripts(sessions: list[Table], project: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for session in sessions:
        lines = (json.dumps(record) + "\n" for record in _records(session, project))
        (folder / f"{session['id']}.jsonl").write_text("".join(lines), encoding="utf-8")


def _records(session: Table, project: Path) -> Iterator[Table]:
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


def _messages(turn: Table, project: Path) -> list[tuple[str, Table]]:
    if "person" in turn:
        return [("user", {"type": "text", "text": turn["person"]})]
    if "agent" in turn:
        return [("assistant", {"type": "text", "text": turn["agent"]})]
    file, error = turn.get("file_path"), turn.get("error", "")
    arguments = {"file_path": str(project / file)} if file else {"command": turn["command"]}
    call = {"type": "tool_use", "id": "call", "name": turn["tool"], "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "call", "content": error}
    return [("assistant", call), ("user", result | {"is_error": bool(error)})]


def relive_weeks(store: Store, folder: Path) -> None:
    """Give the store its past weeks: sessions, written into `folder`, records and syntheses."""
    stories = read_toml("weeks.toml")["week"]
    first = Week.of(time.time()).shifted(-len(stories))
    past = {first.shifted(number): story for number, story in enumerate(stories)}
    talks = [
        talk | {"age": iso(_moment(week, talk.pop("day")))}
        for week, story in past.items()
        for talk in story.get("session", [])
    ]
    write_transcripts(talks, store.project, folder)
    with Sessions.open() as sessions:
        sessions.import_files([folder])
        for info in sessions.list():
            record_session(store, sessions.conversation(info.session))
    for week, story in past.items():
        for record in story["record"]:
            _add(store, week, **record)
    with suppress(GitError):
        _commit(store.project, read_trail(store).records)
    for week, story in past.items():
        # The borrowed settings may name a model, which a demo has no business calling.
        for advice in synthesize(store, week, rules=True).recommendations:
            for words, state in story.get("decided", {}).items():
                if words in advice.subject:
                    Topics(store.history.database).decide(advice.id, state, _moment(week, 5))


def _add(store: Store, week: Week, day: int, **parts: Any) -> None:
    parts["decisions"] = [Decision(**each) for each in parts.get("decisions", [])]
    parts["notes"] = [Note(**each) for each in parts.get("notes", [])]
    add_record(store, time=_moment(week, day), **parts)


def _commit(project: Path, records: list[Record]) -> None:
    """Give the project a commit for each record that changed files."""
    stream = []
    for record in (each for each in records if each.files):
        stream += [
            "commit refs/heads/main",
            f"committer {record.agent} <> {int(record.time)} +0000",
            f"data <<END\n{record.activity.capitalize()}\nEND",
            *(f"M 644 inline {file}\ndata 0" for file in record.files),
        ]
    git(project, "init", "--initial-branch=main", "--template=")
    git(project, "fast-import", input="\n".join([*stream, ""]))


def _moment(week: Week, day: int) -> float:
    return week.start + day * DAY + _MORNING
