"""What became of the files that are no longer where they were."""

from typing import Literal, NamedTuple

from memtend.folder.header import read_header
from memtend.folder.layout import is_archived, live_path
from memtend.sweep.survey import Survey


class Departure(NamedTuple):
    """`now` is the file's new path, unless it was deleted. `by_you`: the person did it."""

    fate: Literal["deleted", "archived", "renamed"]
    name: str
    now: str = ""
    by_you: bool = True


def departures(survey: Survey) -> dict[str, Departure]:
    """What became of each such file, by the path that it had."""
    catalog, history = survey.store.catalog, survey.store.history
    # An archive that came with a copy of the folder has no history.
    found = {
        live_path(entry.path): Departure("archived", entry.name, entry.path)
        for entry in catalog.entries(archived=True)
    }
    successors = {entry.name: entry for entry in survey.all_entries}
    for change in history.deleted():
        name = read_header(history.text(change.before)).get("name")
        successor = successors.get(name)
        # A rename that also changed the text was seen as a deletion and a new file.
        if successor and not is_archived(change.path):
            found[change.path] = Departure("renamed", name, successor.path, by_you=False)
        else:
            found[change.path] = Departure("deleted", name, by_you=change.actor == "you")
    for change in reversed(survey.changes):
        if not change.moved_from or history.heads.get(change.moved_from).present:
            continue
        if entry := catalog.entry(change.path):
            fate: Literal["archived", "renamed"] = "archived" if entry.archived else "renamed"
            found.setdefault(change.moved_from, Departure(fate, entry.name, entry.path))
        elif later := found.get(change.path):
            found.setdefault(change.moved_from, later._replace(now=later.now or change.path))
    return {path: departure for path, departure in found.items() if not is_archived(path)}
