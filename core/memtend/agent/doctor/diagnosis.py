"""Running every check."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from memtend.agent.doctor import (
    catch_checks,
    client_checks,
    folder_checks,
    run_checks,
    store_checks,
)
from memtend.agent.doctor.patient import Finding, Patient, find_installs
from memtend.base.errors import MemtendError
from memtend.store.registry import resolved
from memtend.store.store import Store

# The names are part of `doctor --json`.
CHECKS: dict[str, Callable[[Patient], Iterator[Finding]]] = {
    "folder": folder_checks.check_folder,
    "same-folder": folder_checks.check_same_folder,
    "left-behind": store_checks.check_left_behind,
    "shared-slug": store_checks.check_shared_slug,
    "split-role": store_checks.check_split_roles,
    "sync": store_checks.check_sync,
    "link": folder_checks.check_link,
    "writable": folder_checks.check_writable,
    "index": folder_checks.check_index,
    "config": folder_checks.check_config,
    "history": folder_checks.check_history,
    "settings": client_checks.check_settings,
    "memory": client_checks.check_memory_switch,
    "hooks": client_checks.check_hooks,
    "hook-runs": run_checks.check_runs,
    "mcp": client_checks.check_server,
    "model": catch_checks.check_model,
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
        patient = Patient(cwd, store, failure, find_installs(cwd))
        for name, check in CHECKS.items():
            try:
                findings += [(name, finding) for finding in check(patient)]
            except (MemtendError, OSError) as error:
                findings.append((name, Finding("error", str(error), "Put that right, and retry.")))
    return findings
