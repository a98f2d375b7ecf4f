"""Talking to people and to scripts. Text from a memory folder is made harmless here."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import click

from memtend.base.characters import encode, one_line, printable, spelt_out
from memtend.base.clock import iso, local_time
from memtend.base.errors import MemtendError
from memtend.base.hidden import hidden_runs
from memtend.folder.entry import Entry
from memtend.history.records import Change, Operation

if TYPE_CHECKING:
    from memtend.machine.places import Place

_GAP = "  "
_NARROWEST = 12
_DIFF_COLOURS = {"+": "green", "-": "red"}
FOLDER_GONE = "The folder is gone. `memtend restore --as-of TIME` brings it back."
_TYPE_COLOURS = {"user": "magenta", "feedback": "yellow", "project": "blue", "reference": "green"}
_ACTOR_COLOURS = {"you": "green", "agent": "magenta", "outside": "cyan"}


class Cell(NamedTuple):
    """Text with a colour, which is one of click's names or `dim`."""

    text: str
    colour: str = ""


def say(text: str = "", colour: str = "") -> None:
    click.echo(_paint(printable(text), colour))


def note(text: str) -> None:
    """Print a remark on stderr, where it does not mix with results."""
    click.echo(printable(text), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(_valid(value), indent=2 if sys.stdout.isatty() else None))


def print_file(text: str) -> None:
    """Print a file's exact bytes to a pipe. A terminal gets hidden characters spelt out."""
    if sys.stdout.isatty():
        say(spelt_out(text.removesuffix("\n").removesuffix("\r")))
        return
    click.echo(encode(text), nl=False)
    if hidden := [run for run in hidden_runs(text) if not run.typography]:
        longest = max(hidden, key=lambda run: len(run.text))
        note(f"It holds hidden characters: ⟦{longest.spelling}⟧")


def print_diff(lines: Iterable[tuple[str, str]]) -> None:
    for sign, text in lines:
        say(f"    {sign} {spelt_out(text)}".rstrip(), _DIFF_COLOURS.get(sign, "dim"))
    say()


def print_table(rows: Iterable[Sequence[Cell]], indent: str = "") -> None:
    if lines := table_lines(rows, indent):
        click.echo("\n".join(lines))


def table_lines(rows: Iterable[Sequence[Cell]], indent: str = "") -> list[str]:
    """One aligned line per row, without empty columns. On a terminal they are cut to fit."""
    cleaned = [[Cell(one_line(printable(text)), colour) for text, colour in row] for row in rows]
    columns = [cells for cells in zip(*cleaned, strict=True) if any(cell.text for cell in cells)]
    widths = [max(_width(cell.text) for cell in cells) for cells in columns]
    if widths and sys.stdout.isatty():
        from shutil import get_terminal_size

        widths = _fitted(widths, get_terminal_size().columns - len(indent))
    return [indent + _line(row, widths) for row in zip(*columns, strict=True)]


def note_failure(place: "Place", cause: str) -> None:
    note(one_line(f"Passed over {place.label}: {cause}"))


def place_json(place: "Place") -> dict[str, object]:
    """What `--all` adds to each object."""
    return {"dir": str(place.root), "store": place.label}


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


def report_operation(operation: Operation, as_json: bool, *, changed: bool = False) -> None:
    """`changed` is for one that did something, but to no file."""
    changed = changed or bool(operation.id)
    if as_json:
        print_json(
            {
                "changed": changed,
                "action": operation.action,
                "summary": operation.summary,
                "paths": operation.paths,
            }
        )
    else:
        say(f"Done: {operation.summary}" if changed else "Nothing changed.")


def report_forgotten(what: str, copies: list[str]) -> None:
    say(f"Done: forget {what}")
    if copies:
        say("Copies remain:", "yellow")
        say("\n".join(f"  {place}" for place in copies))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        length=1, label=label, file=sys.stderr, show_pos=True, hidden=hidden
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.length = total
            bar.update(done - bar.pos)

        yield advance


def someone_is_there() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> None:
    """Go on only after a yes. The command must have a `--yes` option."""
    if not someone_is_there():
        raise MemtendError("Nothing was changed: there is no terminal to ask on. Add --yes.")
    click.confirm(printable(question), abort=True, err=True)


def offer(question: str) -> bool:
    """Whether an optional extra is wanted. Without a terminal it is not."""
    return someone_is_there() and click.confirm(printable(question), default=True, err=True)


def _fitted(widths: list[int], room: int) -> list[int]:
    """Shrink the last column, which is prose, and then whichever is the widest."""
    room -= len(_GAP) * (len(widths) - 1)
    *fixed, last = widths
    fitted = [*fixed, min(last, max(room - sum(fixed), _NARROWEST))]
    while sum(fitted) > room and max(fitted) > 1:
        fitted[fitted.index(max(fitted))] -= 1
    return fitted


def _line(row: Sequence[Cell], widths: Sequence[int]) -> str:
    parts = []
    for cell, width in zip(row, widths, strict=True):
        text = _cut(cell.text, width)
        parts.append(_paint(text, cell.colour) + " " * (width - _width(text)))
    return _GAP.join(parts).rstrip()


def _cut(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    text = text[: width - 1]
    while _width(text) >= width:
        text = text[:-1]
    return text + "…"


def _width(text: str) -> int:
    """In terminal cells. Not `rich.cells`, which a quick read must not wait to import."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    spacing = (letter for letter in text if category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in spacing)


def _paint(text: str, colour: str) -> str:
    if not text or not colour or os.environ.get("NO_COLOR"):
        return text
    return click.style(text, dim=True) if colour == "dim" else click.style(text, fg=colour)


def _valid(value: object) -> object:
    """`value` with U+FFFD for bytes that were not UTF-8, which JSON has no way to carry."""
    if isinstance(value, str):
        return encode(value).decode("utf-8", "replace")
    if isinstance(value, dict):
        return {key: _valid(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_valid(item) for item in value]
    return value
