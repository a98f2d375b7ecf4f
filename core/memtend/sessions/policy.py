"""What the user wants kept, and for how long the client keeps the originals."""

import time
from pathlib import Path
from typing import NamedTuple

from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.base.settings import (
    EXCLUDED_FOLDERS,
    KEEP_SESSIONS,
    RETENTION_DAYS,
    mistakes,
    mistakes_line,
)
from memtend.store.registry import resolved

CLIENT_DEFAULT_DAYS = 30


class Policy(NamedTuple):
    """With no `retention_days`, sessions are kept for ever."""

    excluded: tuple[Path, ...]
    retention_days: int

    @property
    def horizon(self) -> float:
        """Sessions that ended before this moment are not kept."""
        return time.time() - self.retention_days * DAY if self.retention_days else float("-inf")

    def objection(self, cwd: str, project: str, ended: float) -> str:
        """Why such a session is not to be kept, or nothing."""
        for folder in self.excluded:
            if Path(project).is_relative_to(folder) or resolved(cwd).is_relative_to(folder):
                return "excluded project"
        return "past the retention" if ended < self.horizon else ""


def read_policy(*, only_to_show: bool = False) -> Policy:
    """Refuses while `[sessions]` has a mistake: it may be the line that leaves a session out."""
    if not only_to_show and (found := mistakes("sessions")):
        raise MemtendError(mistakes_line(found))
    return Policy(tuple(map(resolved, EXCLUDED_FOLDERS.read())), RETENTION_DAYS.read())


def is_keeping() -> bool:
    """Whether hooks keep transcripts: the user has agreed, and no mistake stops them."""
    return KEEP_SESSIONS.read() and not any(each.stops_keeping for each in mistakes())


def client_retention_days(cwd: Path) -> int:
    """After how many days Claude Code deletes a transcript."""
    from memtend.folder.discovery import claude_settings

    values = (settings.get("cleanupPeriodDays") for _, settings in claude_settings(cwd))
    return next((days for days in values if type(days) is int), CLIENT_DEFAULT_DAYS)
