"""Checks of what the hooks have logged."""

import time
from collections.abc import Iterator

from memtend.agent.doctor.patient import Finding, Patient
from memtend.agent.hooks.log import last_run, recent_failures
from memtend.agent.setup.recipes import NEXT_STEP
from memtend.base.characters import counted
from memtend.base.clock import HOUR, WEEK, long_age


def check_runs(patient: Patient) -> Iterator[Finding]:
    ran = last_run()
    if failures := [each for each in recent_failures() if each.time > time.time() - WEEK]:
        latest = max(failures, key=lambda failure: failure.time)
        recovered = ran is not None and ran > latest.time + HOUR
        yield Finding(
            "warning" if recovered else "error",
            f"Hooks failed {counted(len(failures), 'time')} in a week, last in {latest.event} "
            f"{long_age(latest.time)}: {latest.message}",
            "Remove the cause that it names. If it names none, please report it as a bug.",
        )
    elif ran is not None:
        yield Finding("ok", f"A hook last ran {long_age(ran)}, and none has failed in a week.")
    elif steps := [NEXT_STEP[each.client.name] for each in patient.installs if each.hooks]:
        yield Finding("warning", "No hook has run yet.", " ".join(steps))
