"""Checks of how the project's memory stands to the other stores on the machine."""

from collections.abc import Iterator

from memtend.agent.doctor.patient import Finding, Patient
from memtend.folder.discovery import project_root
from memtend.stores.stranded import matches_for, shared_slugs


def check_left_behind(patient: Patient) -> Iterator[Finding]:
    """Memory from before a rename, a move, `git init` or autoMemoryDirectory."""
    for match in matches_for(patient.cwd, patient.store.root if patient.store else None):
        yield Finding("warning", match.message, match.advice)


def check_shared_slug(patient: Patient) -> Iterator[Finding]:
    for shared in shared_slugs(project_root(patient.cwd)):
        yield Finding("warning", shared.message, shared.advice)
