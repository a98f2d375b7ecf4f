"""What commands say about stores other than their own."""

from pathlib import Path

import click

from memtend.base.characters import one_line
from memtend.cli.options import choice_in
from memtend.cli.output import note
from memtend.folder.discovery import locate
from memtend.machine.places import Place
from memtend.machine.stranded import matches_for
from memtend.store.registry import resolved

_MOST_MATCHES = 3


def stranded_hints(context: click.Context, root: Path | None = None) -> list[str]:
    """Lines about memory that the project seems to have left behind.

    There are none if `root` is not a folder that the project would find by itself.
    """
    cwd = choice_in(context).start_folder
    if root and resolved(root) not in map(resolved, locate(cwd).looked):
        return []
    matches = matches_for(cwd, root)[:_MOST_MATCHES]
    return [f"{match.message}\n{match.advice}" for match in matches]


def note_failure(place: Place, cause: str) -> None:
    note(one_line(f"Passed over {place.label}: {cause}"))


def place_json(place: Place) -> dict[str, object]:
    """What `--all` adds to each object."""
    return {"dir": str(place.root), "store": place.label}
