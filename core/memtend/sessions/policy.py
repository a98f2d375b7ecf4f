"""What the user wants kept, and for how long the client keeps the originals."""

import time
from pathlib import Path
from typing import NamedTuple

from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.base.settings import config_path, setting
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


def read_policy() -> Policy:
    folders: list[object] = setting("sessions.exclude", [])
    for folder in folders:
        if not isinstance(folder, str) or not Path(folder).expanduser().is_absolute():
            raise MemtendError(
                f'{config_path()}: sessions.exclude must list whole paths, such as "~/work/bank".'
            )
    if not 0 <= (days := setting("sessions.retention_days", 0)) <= 100_000:
        raise MemtendError(f"{config_path()}: sessions.retention_days must be 0 to 100,000.")
    return Policy(tuple(resolved(str(folder)) for folder in folders), days)


def is_keeping() -> bool:
    """Whether the user has agreed that hooks keep transcripts."""
    return setting("sessions.keep", False)


def client_retention_days(cwd: Path) -> int:
    """After how many days Claude Code deletes a transcript."""
    from memtend.folder.discovery import claude_settings

    values = (settings.get("cleanupPeriodDays") for _, settings in claude_settings(cwd))
    return next((days for days in values if type(days) is int), CLIENT_DEFAULT_DAYS)
