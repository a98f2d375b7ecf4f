"""Running every check."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from memtend.agent.doctor import clients, stores
from memtend.agent.doctor.survey import Finding, Setup, find_installs
from memtend.base.errors import MemtendError
from memtend.store.registry import resolved
from memtend.store.store import Store

# The names are part of `doctor --json`.
CHECKS: dict[str, Callable[[Setup], Iterator[Finding]]] = {
    "folder": stores.check_folder,
    "same-folder": stores.check_same_folder,
    "left-behind": stores.check_left_behind,
    "shared-slug": stores.check_shared_slug,
    "split-role": stores.check_split_roles,
    "sync": stores.check_sync,
    "link": stores.check_link,
    "writable": stores.check_writable,
    "index": stores.check_index,
    "config": stores.check_config,
    "history": stores.check_history,
    "meaning": stores.check_meaning,
    "settings": clients.check_settings,
    "memory": clients.check_memory_switch,
    "hooks": clients.check_hooks,
    "hook-runs": clients.check_runs,
    "mcp": clients.check_server,
    "model": clients.check_model,
}


def diagnose(folder: Path | None = None, project: Path | None = None) -> list[tuple[str, Finding]]:
    """Each finding, with the name of its check. One check that fails hides no other."""
    cwd = resolved(project or Path.cwd())
    findings: list[tuple[str, Finding]] = []
    with ExitStack() as stack:
        try:
            store, failure = stack.enter_context(Store.open(folder, project=project)), None
        except (MemtendError, OSError) as error:
            store, failure = None, error
        setup = Setup(cwd, store, failure, find_installs(cwd))
        for name, check in CHECKS.items():
            try:
                findings += [(name, finding) for finding in check(setup)]
            except (MemtendError, OSError) as error:
                findings.append((name, Finding("error", str(error), "Put that right, and retry.")))
    return findings
