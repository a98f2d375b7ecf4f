"""Claude Code's status line. It has one slot, and a line of the user's always keeps it."""

from pathlib import Path
from typing import NamedTuple

from memtend.agent.setup.launcher import Launcher, is_status_line
from memtend.base.paths import abbreviate
from memtend.folder.discovery import claude_settings_files, managed_folder
from memtend.machine.client_settings import Table, look_up, values_in

_KEY = "statusLine"


class StatusLine(NamedTuple):
    """With no `command`, adding it takes memtend's line out."""

    path: Path
    command: str = ""

    def add(self, values: Table) -> None:
        if not self.command:
            self.remove(values)
        elif not _is_theirs(values):
            values.setdefault(_KEY, {}).update(type="command", command=self.command)

    def remove(self, values: Table) -> None:
        if self.installed(values):
            del values[_KEY]

    def installed(self, values: Table) -> bool:
        return is_status_line(look_up(values, _KEY, "command"))


def status_lines(
    launcher: Launcher, settings: Path, checkout: Path | None, *, wanted: bool
) -> list[StatusLine]:
    """What is to become of the slot in `settings`, if anything."""
    if wanted and not _file_with_theirs(checkout):
        return [StatusLine(settings, launcher.status_line())]
    # A line in the user's settings hides no other, and still serves their other projects.
    is_in_the_way = checkout or not wanted
    is_there = StatusLine(settings).installed(values_in(settings))
    return [StatusLine(settings)] if is_there and is_in_the_way else []


def advice(launcher: Launcher, checkout: Path | None) -> str:
    """How to add the segment to the user's own line. Empty if they have none, or have done so."""
    file = _file_with_theirs(checkout)
    if not file or "memtend statusline" in str(values_in(file)[_KEY]):
        return ""
    return (
        f"Your status line in {abbreviate(file)} stays. To add memtend's segment, have its command "
        f'keep stdin with input=$(cat), and also print:\n  echo "$input" | {launcher.status_line()}'
    )


def _file_with_theirs(checkout: Path | None) -> Path | None:
    managed = managed_folder()
    files = [
        *claude_settings_files(checkout or Path.cwd()),
        managed / "managed-settings.json",
        *sorted(managed.glob("managed-settings.d/*.json")),
    ]
    return next((file for file in files if _is_theirs(values_in(file))), None)


def _is_theirs(values: Table) -> bool:
    return _KEY in values and not is_status_line(look_up(values, _KEY, "command"))
