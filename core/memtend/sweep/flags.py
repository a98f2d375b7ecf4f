"""The findings in brief, file by file, as plain data that can come from another process."""

import json
import os
import sys
from contextlib import suppress
from typing import NamedTuple

from memtend.store.store import Store
from memtend.sweep.cards import choose_cards
from memtend.sweep.findings import Severity
from memtend.sweep.runner import run_checks

_REASONS_PER_ENTRY = 3
# Behind the screen, but not last: at 19, a build beside it would starve the check.
_NICENESS = 5


class Flags(NamedTuple):
    """`reasons` has the severity and message of each file's findings, the worst first."""

    cards: int
    reasons: dict[str, list[tuple[Severity, str]]]


def find_flags(store: Store) -> Flags:
    # Proposals are no faults, and finding them would read other stores after every write.
    faults = run_checks(store, proposals=False).findings
    reasons: dict[str, list[tuple[Severity, str]]] = {}
    for finding in faults:
        for path in finding.paths:
            if len(known := reasons.setdefault(path, [])) < _REASONS_PER_ENTRY:
                about = "" if path == finding.path else f"{finding.path}: "
                known.append((finding.severity, about + finding.message))
    return Flags(len(choose_cards(faults)[0]), reasons)


if __name__ == "__main__":
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(_NICENESS)
    with Store.open(sys.argv[1]) as opened:
        json.dump(find_flags(opened), sys.stdout)
