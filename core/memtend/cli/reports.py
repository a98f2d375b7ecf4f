"""How entries, changes and operations look, as JSON and as rows of a table."""

from memtend.base.clock import iso, local_time
from memtend.cli.output import Cell, print_json, say
from memtend.folder.entry import Entry
from memtend.history.records import Change, Operation

FOLDER_GONE = "The folder is gone. `memtend restore --as-of TIME` brings it back."

_TYPE_COLOURS = {"user": "magenta", "feedback": "yellow", "project": "blue", "reference": "green"}
_ACTOR_COLOURS = {"you": "green", "agent": "magenta", "outside": "cyan"}


def entry_json(entry: Entry) -> dict[str, object]:
    return {
        "path": entry.path,
        "name": entry.name,
        "description": entry.description,
        "type": entry.type,
        "indexed": entry.indexed,
        "status": entry.status,
        "modified": iso(entry.modified),
        "problem": entry.problem,
        "link": entry.target,
    }


def type_cell(type: str) -> Cell:
    return Cell(type, _TYPE_COLOURS.get(type, ""))


def change_json(change: Change) -> dict[str, object]:
    return {
        "id": change.id,
        "time": iso(change.time),
        "actor": change.actor,
        "action": change.action,
        "path": change.path,
        "moved_from": change.moved_from,
    }


def change_row(change: Change) -> list[Cell]:
    path = f"{change.moved_from} → {change.path}" if change.moved_from else change.path
    return [
        Cell(str(change.id), "yellow"),
        Cell(local_time(change.time), "dim"),
        Cell(change.actor, _ACTOR_COLOURS[change.actor]),
        Cell(change.action, "red" if change.after is None else ""),
        Cell(path, "dim" if change.incidental else ""),
    ]


def report_operation(operation: Operation, as_json: bool) -> None:
    if as_json:
        print_json(
            {
                "changed": bool(operation.id),
                "action": operation.action,
                "summary": operation.summary,
                "paths": operation.paths,
            }
        )
    else:
        say(f"Done: {operation.summary}" if operation.id else "Nothing changed.")


def report_forgotten(what: str, copies: list[str]) -> None:
    say(f"Done: forget {what}")
    if copies:
        say("Copies remain:", "yellow")
        say("\n".join(f"  {place}" for place in copies))
