"""Checks of the memory folder, of memtend's own data, and of how the stores stand to each other."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memtend.agent.doctor.config import config_mistakes
from memtend.agent.doctor.survey import Finding, Setup
from memtend.agent.lost_memory import RESTORE, Loss, wiped
from memtend.base.characters import counted
from memtend.base.clock import long_age
from memtend.base.durable import loss_in, set_aside_in
from memtend.base.errors import NoStoreError
from memtend.base.git import without_login
from memtend.base.paths import abbreviate, data_home
from memtend.base.settings import BACKGROUND_SYNC, config_path
from memtend.folder.discovery import locate, project_root
from memtend.folder.layout import INDEX
from memtend.history.syncs import SYNC_REPOSITORY, read_failure, read_state
from memtend.machine.projects import shared_slugs
from memtend.machine.roles import count_entries, unindexed_paths
from memtend.machine.stores import find_places
from memtend.machine.stranded import left_behind_by, split_roles
from memtend.search.semantic import download
from memtend.search.semantic.status import has_table, is_ready, prompts_use_model
from memtend.store.registry import resolved
from memtend.store.store import Store

_NAMED = 3


def check_folder(setup: Setup) -> Iterator[Finding]:
    store, failure = setup.store, setup.failure
    if isinstance(failure, NoStoreError) and failure.default == locate(setup.cwd).default:
        yield Finding(
            "warning",
            f"This project has no memory yet. It will be at {abbreviate(failure.default)}.",
            "Start it with `memtend init`. If there was one, run doctor from the folder that the "
            "agent starts in: memory goes by the project's path, and stays behind when it moves.",
        )
    elif store is None:
        fix = "Check --dir, MEMTEND_DIR and MEMTEND_HOME. `memtend init` starts a new folder."
        yield Finding("error", str(failure), fix)
    elif not store.root.exists():
        fix = "Bring it back with `memtend restore --as-of TIME`."
        yield Finding("error", f"The memory folder {abbreviate(store.root)} is gone.", fix)
    elif loss := _loss(store):
        fix = f"Bring back what is gone with `{RESTORE}`."
        yield Finding("error" if loss.is_error else "warning", loss.message, fix)
    else:
        entries = counted(count_entries(store), "entry", "entries")
        yield Finding("ok", f"{abbreviate(store.root)} holds {entries}.")


def check_same_folder(setup: Setup) -> Iterator[Finding]:
    """Whether the folder that the person looks at is the one that the agent gets."""
    if not setup.store:
        return
    root, location = setup.store.root, locate(setup.cwd)
    for install in setup.installs:
        variables = install.launcher.variables if install.launcher else {}
        tied = variables.get("MEMTEND_DIR") or os.environ.get("MEMTEND_DIR")
        theirs = resolved(tied or location.folder or location.default)
        if theirs != root:
            yield Finding(
                "error",
                f"Started in {abbreviate(setup.cwd)}, {install.client.title} gets "
                f"{abbreviate(theirs)}, not {abbreviate(root)}.",
                "Start the agent in the project that this memory belongs to, or tie it to the "
                f"folder with `memtend setup {install.client.name} --local --dir FOLDER`.",
            )
        elif install is setup.claude and resolved(location.default) != root:
            yield Finding(
                "warning",
                f"Claude Code keeps its own memory in {abbreviate(location.default)}, "
                f"apart from {abbreviate(root)}.",
                f"To have one folder, set autoMemoryDirectory to {root} in its settings.",
            )


def check_link(setup: Setup) -> Iterator[Finding]:
    folder = locate(setup.cwd).default
    if setup.claude and folder.is_symlink():
        yield Finding(
            "warning",
            f"{abbreviate(folder)} is a symbolic link, so Claude Code asks before each write "
            "to it, and refuses when it cannot ask.",
            f"Remove the link, and set autoMemoryDirectory to {resolved(folder)} in its settings.",
        )


def check_writable(setup: Setup) -> Iterator[Finding]:
    root = setup.store.root if setup.store else locate(setup.cwd).default
    paths = [_nearest_existing(root), _nearest_existing(data_home()), *root.glob("*.md")]
    locked = [abbreviate(path) for path in paths if path.exists() and not os.access(path, os.W_OK)]
    if locked:
        fix = "Give your user write permission, with `chmod -R u+w` or `chown -R`."
        yield Finding("error", f"There is no permission to write {_some(locked)}.", fix)


def check_index(setup: Setup) -> Iterator[Finding]:
    if not setup.store:
        return
    index = setup.store.status().index
    if index.fraction > 1:
        lost = f" It does not see {_some(index.cut)}." if index.cut else ""
        yield Finding(
            "error" if index.path == INDEX else "warning",
            f"{index.path} is cut: it is {index.fraction:.0%} of what the agent loads.{lost}",
            "Make room with `memtend archive ENTRY`, or shorten the index.",
        )
    elif index.path:
        yield Finding("ok", f"{index.path} loads whole, and is {index.fraction:.0%} full.")
    if unindexed := unindexed_paths(setup.store):
        fix = "Add each with `memtend index ENTRY`."
        yield Finding("warning", f"The index does not name {_some(unindexed)}.", fix)


def check_config(_: Setup) -> Iterator[Finding]:
    """A key that is only unknown is a warning, unless it keeps sessions from being kept."""
    for mistake in config_mistakes():
        yield Finding(
            "warning" if mistake.is_unknown_key and not mistake.stops_keeping else "error",
            mistake.message,
            f"Edit {abbreviate(config_path())}.{mistake.consequence}",
        )


def check_history(setup: Setup) -> Iterator[Finding]:
    home = setup.store.home if setup.store else data_home()
    places = {"history.db": home, "sessions.db": data_home(), "stores.db": data_home()}
    for name, place in places.items():
        for folder in set_aside_in(place, name):
            yield Finding(
                "warning",
                f"A damaged {name} was set aside in {abbreviate(folder)}. The entries are "
                f"unharmed. {loss_in(folder)}",
                f"`sqlite3 {name} .recover` may find more in it. Otherwise delete that folder.",
            )
    yield Finding("ok", f"History is kept by SQLite {sqlite3.sqlite_version}.")


def check_meaning(_: Setup) -> Iterator[Finding]:
    again = "Run `memtend setup semantic`."
    if has_table() and not download.has_whole_table():
        yield Finding("warning", "The word vectors are damaged: recall goes by keywords.", again)
    elif is_ready() and not download.has_extra():
        fix = "Install memtend again as 'memtend[semantic]', or run `memtend setup semantic`."
        yield Finding("warning", "The semantic model is there, but not the extra to run it.", fix)
    elif is_ready() and not download.has_whole_model():
        yield Finding("warning", "The semantic model is damaged.", again)
    elif prompts_use_model():
        quicker = "" if has_table() else " `memtend setup semantic` ends the wait."
        yield Finding("ok", f"Each prompt waits for the semantic model.{quicker}")
    elif has_table():
        yield Finding("ok", "Recall goes by keywords, and by meaning with word vectors.")
    else:
        yield Finding("ok", "Recall goes by keywords. `memtend setup semantic` adds meaning.")


def check_left_behind(setup: Setup) -> Iterator[Finding]:
    """Memory from before a rename, a move, `git init` or autoMemoryDirectory."""
    for match in left_behind_by(setup.cwd, setup.store.root if setup.store else None):
        yield Finding("warning", match.message, match.advice)


def check_shared_slug(setup: Setup) -> Iterator[Finding]:
    for shared in shared_slugs(project_root(setup.cwd)):
        yield Finding("warning", shared.message, shared.advice)


def check_split_roles(setup: Setup) -> Iterator[Finding]:
    project = project_root(setup.cwd)
    for split in split_roles(each for each in find_places(setup.cwd) if each.project == project):
        yield Finding("warning", split.message, split.advice)


def check_sync(setup: Setup) -> Iterator[Finding]:
    if setup.store is None:
        return
    if (state := read_state(setup.store.history)) is None:
        home = setup.store.home
        if set_aside_in(home, "history.db") and (home / SYNC_REPOSITORY).exists():
            yield Finding(
                "warning",
                "This store does not sync: its remote was lost with a damaged history.",
                "Run `memtend sync REMOTE` again. Entries pruned since the last sync come back.",
            )
        return
    if failure := read_failure(setup.store.history):
        cause = failure.message.partition("\n")[0]
        yield Finding(
            "warning",
            f"The last background sync failed {long_age(failure.time)}: {cause}",
            "Run `memtend sync`, which can ask for a password or a decision.",
        )
        return
    when = "as sessions start and end" if BACKGROUND_SYNC.read() else "when you ask"
    yield Finding("ok", f"Syncs as {state.name} with {without_login(state.remote)}, {when}.")


def _loss(store: Store) -> Loss | None:
    store.catch_up()
    return wiped(store)


def _nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.path.exists(folder))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more
