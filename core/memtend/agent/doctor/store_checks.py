"""Checks of how the project's memory stands to the other stores, here and on other machines."""

from collections.abc import Iterator

from memtend.agent.doctor.patient import Finding, Patient
from memtend.base.clock import long_age
from memtend.base.durable import set_aside_in
from memtend.base.git import without_login
from memtend.base.settings import setting
from memtend.folder.discovery import project_root
from memtend.history.syncs import SYNC_REPOSITORY, read_failure, read_state
from memtend.machine.projects import shared_slugs
from memtend.machine.split_roles import split_roles
from memtend.machine.stores import find_places
from memtend.machine.stranded import matches_for


def check_left_behind(patient: Patient) -> Iterator[Finding]:
    """Memory from before a rename, a move, `git init` or autoMemoryDirectory."""
    for match in matches_for(patient.cwd, patient.store.root if patient.store else None):
        yield Finding("warning", match.message, match.advice)


def check_shared_slug(patient: Patient) -> Iterator[Finding]:
    for shared in shared_slugs(project_root(patient.cwd)):
        yield Finding("warning", shared.message, shared.advice)


def check_split_roles(patient: Patient) -> Iterator[Finding]:
    project = project_root(patient.cwd)
    for split in split_roles(each for each in find_places(patient.cwd) if each.project == project):
        yield Finding("warning", split.message, split.advice)


def check_sync(patient: Patient) -> Iterator[Finding]:
    if patient.store is None:
        return
    if (state := read_state(patient.store.history)) is None:
        home = patient.store.home
        if set_aside_in(home, "history.db") and (home / SYNC_REPOSITORY).exists():
            yield Finding(
                "warning",
                "This store does not sync: its remote was lost with a damaged history.",
                "Run `memtend sync REMOTE` again. Entries pruned since the last sync come back.",
            )
        return
    if failure := read_failure(patient.store.history):
        cause = failure.message.partition("\n")[0]
        yield Finding(
            "warning",
            f"The last background sync failed {long_age(failure.time)}: {cause}",
            "Run `memtend sync`, which can ask for a password or a decision.",
        )
        return
    when = "as sessions start and end" if setting("sync.background", False) else "when you ask"
    yield Finding("ok", f"Syncs as {state.name} with {without_login(state.remote)}, {when}.")
