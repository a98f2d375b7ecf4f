"""Checks of the catcher's model. It is never asked."""

from collections.abc import Iterator

from memtend.agent.doctor.patient import Finding, Patient
from memtend.base.characters import counted
from memtend.base.clock import long_age
from memtend.base.model import configured_model
from memtend.inbox.catcher import Bookmarks


def check_model(patient: Patient) -> Iterator[Finding]:
    if not (configured_model() and patient.store):
        return
    if failures := Bookmarks(patient.store.history.database).failures():
        yield Finding(
            "warning",
            f"Catching is pending for {counted(len(failures), 'session')}. "
            f"The last try was {long_age(failures[0].time)}: {failures[0].problem}",
            "When the model works again, run `memtend catch`, with any path that you gave it.",
        )
    else:
        yield Finding("ok", "A model is configured, and no session is pending for its failure.")
