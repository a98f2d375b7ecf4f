"""Whom a brief is for, and its opening lines, which say where and when that is."""

import time
from functools import cached_property
from pathlib import Path

from memtend.agent.tiers import TIERS, tier_of
from memtend.base.clock import DAY, HOUR, WEEK, long_age
from memtend.folder.discovery import is_memory_off, locate, usual_folder
from memtend.folder.entry import Entry
from memtend.folder.layout import INDEX, main_index
from memtend.machine.roles import other_parts_of, role_subfolders
from memtend.store.registry import resolved
from memtend.store.standing import Standings
from memtend.store.store import Store

TITLE = "# Memory (memtend)"
_ADVICE = (
    (2 * WEEK, "Much may have moved: check the project's state before trusting what follows."),
    (DAY, "Open with a short recap of where things stand."),
    (HOUR, "Pick up where it left off."),
)
_CARRY_ON = "Carry on."
_MOST_PARTS = 2

_SAME_MOMENT = 60


class BriefRequest:
    """The store and the session that a brief is for.

    `source` is why the context begins, as the client says it; `agent` is a subagent's type.
    """

    def __init__(self, store: "Store", client: str, source: str, session: str, agent: str) -> None:
        self.store = store
        self.client = client
        self.source = source
        self.session = session
        self.agent = agent
        roles = role_subfolders(store, for_role=bool(agent))
        self.entries = [
            each
            for each in store.catalog.entries()
            if not (each.withheld or each.path.startswith(roles))
        ]
        self.documents = store.catalog.documents()
        self.standings = Standings(store)
        self._tallies = store.history.usage.tallies()
        self.by_tier: dict[int, list[Entry]] = {tier: [] for tier in TIERS}
        for entry in self.entries:
            self.by_tier[tier_of(entry, self.last_used(entry))].append(entry)

    def last_used(self, entry: Entry) -> float:
        tally = self._tallies.get(entry.path)
        return max(entry.modified, tally.last_used) if tally else entry.modified

    def staleness(self, entry: Entry) -> float:
        """To sort by. Files that were copied or cloned together tie, and so keep their order."""
        return (self._latest - self.last_used(entry)) // _SAME_MOMENT

    @cached_property
    def _latest(self) -> float:
        return max(map(self.last_used, self.entries), default=0)

    @cached_property
    def index(self) -> Entry | None:
        by_path = {each.path: each for each in self.documents}
        return by_path.get(main_index(by_path) or "")

    @cached_property
    def disputes(self) -> dict[str, str]:
        return self.standings.disputes([*self.entries, *self.documents])

    @cached_property
    def other_parts(self) -> list[Path]:
        """The same role's other stores in this project."""
        return other_parts_of(self.store)

    @cached_property
    def is_client_memory(self) -> bool:
        """Whether the client itself loads this folder and teaches the agent to keep it."""
        if self.client != "claude":
            return False
        project = self.store.project
        # A session in a subfolder gets the usual one, whatever the top's shared settings name.
        folders = map(resolved, (locate(project).default, usual_folder(project)))
        return self.store.root in folders and not is_memory_off(project)

    @property
    def client_loads_index(self) -> bool:
        """Claude Code writes a missing `MEMORY.md` itself, but `index.md` means nothing to it."""
        return self.is_client_memory and (self.index is None or self.index.path == INDEX)


def heading(request: BriefRequest) -> str:
    more = " and ".join(map(str, request.other_parts[:_MOST_PARTS]))
    elsewhere = f"\nThis role has more memory in {more}. Read that too." if more else ""
    return f"{TITLE}\nPaths are in {request.store.root}{elsewhere}"


def time_sense(request: BriefRequest, *, is_whole: bool) -> str:
    """Of a memory that is not whole, it would mislead to say that it is new, or to carry on."""
    now = time.strftime("It is %A %Y-%m-%d, %H:%M.")
    if not is_whole:
        return now
    if request.source == "compact":
        return f"{now} This session was just compacted. {_CARRY_ON}"
    recent = request.store.history.agent_sessions.recent(2)
    if recent and request.source == "resume" and recent[0].session == request.session:
        event, moment = "This session was last active", recent[0].active
    elif last := next((each for each in recent if each.session != request.session), None):
        event, moment = "The last session was", last.active
    elif files := request.entries + request.documents:
        event, moment = "Memory last changed", max(file.modified for file in files)
    else:
        return now if request.other_parts else f"{now} Nothing is saved yet."
    gap = time.time() - moment
    advice = next((advice for least, advice in _ADVICE if gap >= least), _CARRY_ON)
    return f"{now} {event} {long_age(moment)}. {advice}"
