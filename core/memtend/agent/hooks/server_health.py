"""Whether the MCP server answers its hooks. The client tells nobody when it does not.

The server notes each prompt that it gets. The hook at the end of that turn, which is a command,
looks for the note, and leaves word for `doctor` and the panes if there is none.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from memtend.agent.hooks.payload import Payload
from memtend.base.clock import DAY, long_age
from memtend.base.paths import data_home, make_private

REMEDY = (
    "Look at memtend in Claude Code's /mcp. If it only starts slowly, set "
    "MCP_CONNECT_TIMEOUT_MS=30000. Or do without it: `memtend setup claude --no-mcp`."
)

_SILENT = ".silent"
_TURN_BYTES = 100


def note_prompt(prompt: Payload) -> None:
    if not (file := _file_of(prompt)).parent.exists():
        _make_folder()
    # In place: a file system may write a file out at once if it was emptied first.
    with open(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as note:
        note.write(_turn(prompt))
    file.with_name(_SILENT).unlink(missing_ok=True)


def check(reply: Payload) -> None:
    """Call it at the end of a turn whose prompt went to the server."""
    with suppress(FileNotFoundError):
        _drop_old_notes()
        if _file_of(reply).read_bytes() == _turn(reply):
            return
    note_silence()


def note_silence() -> None:
    _make_folder()
    (_folder() / _SILENT).touch()


def complaint() -> str:
    """Empty unless a hook went unanswered in the last day, and no prompt was answered since."""
    with suppress(OSError):
        if time.time() - (when := (_folder() / _SILENT).stat().st_mtime) < DAY:
            return f"memtend's MCP server did not answer {long_age(when)}, so nothing was recalled."
    return ""


def _turn(payload: Payload) -> bytes:
    return payload.text("prompt_id").encode(errors="replace")[:_TURN_BYTES].ljust(_TURN_BYTES)


def _make_folder() -> None:
    make_private(data_home())
    _folder().mkdir(exist_ok=True)


def _drop_old_notes() -> None:
    for file in os.scandir(_folder()):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > 2 * DAY:
                os.unlink(file)


def _file_of(payload: Payload) -> Path:
    return _folder() / f"_{payload.session.encode(errors='replace')[-100:].hex()}"


def _folder() -> Path:
    return data_home() / "pulses"
