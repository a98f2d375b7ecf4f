"""What a tool call is given: the entries that it triggers, or the one that records its error."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memtend.agent.unreadable import refusal_of
from memtend.base.characters import for_agent, one_line, shortened
from memtend.base.clock import long_age
from memtend.base.settings import PROMPT_BUDGET
from memtend.folder.discovery import checkout_of, project_root
from memtend.folder.entry import Entry
from memtend.machine.global_store import is_copied, is_global, prefix_of
from memtend.machine.roles import role_subfolders
from memtend.search.passages import shortened_at_word, useful_part
from memtend.search.triggers import WRITTEN, matches_of
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.text.patterns import Call
from memtend.text.words import query_terms

MOST_TRIGGERED = 3
_PASSAGE = 500
_SHORTEST_NOTE = 60
_WHY_LENGTH = 100


class Triggered(NamedTuple):
    """`why` is the pattern that matched, or the error."""

    store: Store
    entry: Entry
    why: str

    @property
    def path(self) -> str:
        """As the agent knows it."""
        return prefix_of(self.store) + self.entry.path


def bases_of(start: Path, stores: Iterable[Store]) -> list[str]:
    """The folders that count as the project, for a session that began in `start`."""
    projects = (store.known_project for store in stores if not is_global(store))
    return [*dict.fromkeys(map(str, (checkout_of(start), *filter(None, projects), start)))]


def call_in_project(store: Store, command: str, file: str | None) -> Call:
    """A call as the agent would make it from the top of the project."""
    top = checkout_of(Path.cwd()) if is_global(store) else store.project
    here = [checkout_of(Path.cwd())] * (project_root(Path.cwd()) == top)
    files = [str(resolved(top / os.path.expanduser(file)))] if file else []
    return Call(command, files, cwd=str(top), bases=[*map(str, (top, *here))])


def triggered_by(stores: Sequence[Store], call: Call) -> list[Triggered]:
    """The most exact first. Reads the catalogs as they are: catch up first."""
    found = []
    for store in stores:
        matches = matches_of(store.catalog.rows, call)
        rejected = store.history.usage.rejections() if matches else {}
        for weight, pattern, file in matches:
            entry = store.catalog.entry_by_id(file)
            # The person can call a guess not relevant. What is written is theirs to edit.
            if entry and (weight == WRITTEN or pattern not in rejected.get(entry.path, ())):
                found.append((weight, Triggered(store, entry, pattern)))
    found.sort(key=lambda pair: -pair[0])
    return list(_served((each for _, each in found), stores))


def recording(stores: Sequence[Store], output: str) -> list[Triggered]:
    """The entry, if any, that records the error in a failed command's output."""
    from memtend.search.known_errors import entries_recording
    from memtend.text.secrets import mask

    found = (
        Triggered(store, entry, shortened(mask(line), _WHY_LENGTH))
        for store in stores
        for entry, line in entries_recording(store.catalog, output)
    )
    first = next(_served(found, stores), None)
    return [first] if first else []


def notes_on(found: Sequence[Triggered], subject: str = "this call") -> str:
    """They share the budget of a prompt. Empty if that leaves no room."""
    headings = {
        each.store: f"Notes on {subject}, from memory in {each.store.root}:" for each in found
    }
    room = PROMPT_BUDGET.read_or_default() - sum(map(len, headings.values()))
    if not found or (share := room // len(found) - 2) < _SHORTEST_NOTE:
        return ""
    lines = []
    for store, heading in headings.items():
        notes = (_note(each, share) for each in found if each.store is store)
        lines += [heading, *notes]
    return for_agent("\n".join(lines))


def _served(found: Iterable[Triggered], stores: Sequence[Store]) -> Iterator[Triggered]:
    """Without the notes of other roles, and global entries that a nearer store has too."""
    outside: dict[Store, tuple[str, ...]] = {}
    for each in found:
        store = each.store
        if store not in outside:
            outside[store] = role_subfolders(store, for_role=store is not stores[0])
        nearer = stores[: stores.index(store)]
        is_copy = any(is_copied(store, each.entry, own) for own in nearer)
        if not is_copy and not each.entry.path.startswith(outside[store]):
            yield each


def _note(found: Triggered, room: int) -> str:
    from memtend.store.standing import Standings
    from memtend.text.secrets import mask

    store, entry, why = found
    standing = Standings(store).of(entry)
    facts = ", ".join(filter(None, (entry.type, long_age(entry.modified), standing.words)))
    label = f"- {found.path} ({facts}): "
    # A tool's result is no place for text that the person has not seen.
    body = "" if standing.unreviewed else mask(store.catalog.body(entry.path))
    length = max(min(_PASSAGE, room - len(label) - len(entry.description)), _SHORTEST_NOTE)
    passage = one_line(useful_part(body, query_terms(why), length))
    description = "" if entry.description in passage else mask(entry.description)
    text = refusal_of(entry) or " | ".join(filter(None, (description, passage))) or entry.title
    return shortened_at_word(one_line(label + text), room)
