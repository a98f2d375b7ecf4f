"""Roles whose memory is in several folders, because sessions started in several."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.paths import abbreviate
from memtend.machine.places import Place
from memtend.machine.roles import start_folder_of
from memtend.machine.stores import adoptions, summarize


class SplitRole(NamedTuple):
    """`part` holds entries that the role lacks when it is served from `main`."""

    main: Place
    part: Place
    entries: int

    @property
    def message(self) -> str:
        return (
            f"The memory of {self.main.label} is split: {abbreviate(self.part.root)} holds "
            f"{counted(self.entries, 'entry', 'entries')} that only a session started in that "
            "subfolder loads."
        )

    @property
    def advice(self) -> str:
        words = ["memtend", "adopt", str(self.part.root), "--dir", str(self.main.root)]
        return f"Preview and merge it with `{shlex.join(words)}`."


def split_roles(places: Iterable[Place]) -> list[SplitRole]:
    """The main store is the one nearest to the project's top. An adopted part is left out."""
    starts = {each: start for each in places if (start := start_folder_of(each.root))}
    mains: dict[tuple[Path | None, str], Place] = {}
    parts = []
    # At one depth the local scope comes first, as it does when a role's store is chosen.
    for place in sorted(starts, key=lambda each: (len(each.root.parts), str(each.root))):
        main = mains.setdefault((place.project, place.role), place)
        if place.project and place.role and starts[main] != starts[place]:
            parts.append(SplitRole(main, place, summarize(place).entries))
    adopted = adoptions() if parts else {}
    return [each for each in parts if each.entries and not adopted.get(each.part.root)]
