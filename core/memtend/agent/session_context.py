"""All that a session loads, and about what it costs: instruction files, the index and the brief."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.agent.brief import current_brief, global_brief
from memtend.agent.doctor.survey import has_hooks
from memtend.folder.discovery import project_root
from memtend.machine.global_store import is_global
from memtend.machine.instruction_files import (
    InstructionFile,
    client_index,
    load_instructions,
    name_of,
)
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.text.tokens import estimate_tokens


class Load(NamedTuple):
    """`when` is the condition in words, or "" for every start. The brief's `file` is its store."""

    file: Path
    kind: Literal["instructions", "index", "brief"]
    text: str
    when: str = ""
    source: InstructionFile | None = None

    @property
    def always(self) -> bool:
        return not self.when

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


class Cost(NamedTuple):
    """The estimated tokens that every session starts with."""

    instructions: int = 0
    memory_index: int = 0
    brief: int = 0

    @property
    def total(self) -> int:
        return sum(self)


def session_context(
    store: Store | None, cwd: Path, client: str = "claude", *, nested: bool = False
) -> list[Load]:
    """In the order of loading. `nested` adds the files of subfolders, which takes a search."""
    cwd = resolved(cwd)
    files = load_instructions(cwd, client, nested=nested).files
    loads = [Load(it.path, "instructions", it.text, condition_of(it, cwd), it) for it in files]
    loads.sort(key=lambda load: not load.always)
    memory = []
    if index := client_index(cwd, client):
        memory.append(Load(index.path, "index", index.text))
    if store and (brief := _brief(store, client)):
        when = "" if has_hooks(client, cwd) else f"after `memtend setup {client}`"
        memory.append(Load(store.root, "brief", brief, when))
    at_start = sum(load.always for load in loads)
    loads[at_start:at_start] = memory
    if index and index.follows_user:
        loads.insert(sum(it.scope == "user" for it in files), loads.pop(at_start))
    return loads


def start_cost(store: Store, cwd: Path | None = None, client: str = "claude") -> Cost:
    """Searches no folder, but may compose the brief: call it off the event loop."""
    cwd = start_folder(store, cwd)
    return cost_of(session_context(store if has_hooks(client, cwd) else None, cwd, client))


def cost_of(loads: Iterable[Load]) -> Cost:
    tokens = {"instructions": 0, "index": 0, "brief": 0}
    for load in loads:
        tokens[load.kind] += load.tokens if load.always else 0
    return Cost(*tokens.values())


def start_folder(store: Store, cwd: Path | None) -> Path:
    """`cwd` if the store is for sessions that start there, or else the store's project."""
    if cwd and (is_global(store) or project_root(cwd) == project_root(store.project)):
        return resolved(cwd)
    return store.project


def _brief(store: Store, client: str) -> str:
    if is_global(store):
        store.catch_up()
        return global_brief(store, client=client).text
    return current_brief(store, client=client).text


def condition_of(file: InstructionFile, cwd: Path) -> str:
    if file.under is None:
        return ""
    folder = "" if file.under == cwd else f"in {name_of(file.under, cwd)}/"
    return f"for {', '.join(file.globs)} {folder}".strip() if file.globs else folder
