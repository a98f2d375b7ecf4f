"""Pins the public interface, one promise a line: `python -m tests.interface.pin`.

It only adds lines. With `--break` it also drops the promises that are no longer kept.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.formats.fixture import machine_at
from tests.interface.commands import command_surface, json_surface
from tests.interface.python_api import python_surface
from tests.interface.settings import settings_surface
from tests.interface.tools import tool_surface

PIN = Path(__file__).with_name("pinned.txt")


def pinned():
    return set(PIN.read_text(encoding="utf-8").splitlines())


def present():
    with TemporaryDirectory() as scratch, machine_at(top := Path(scratch).resolve()):
        parts = python_surface(), command_surface(), tool_surface(), settings_surface()
        lines = {line for part in (*parts, json_surface(top)) for line in part}
    # An argument that has become optional still takes all that it did.
    return lines | (pinned() & {line.replace("[ARG]", "ARG", 1) for line in lines})


if __name__ == "__main__":
    lines = present()
    if (broken := pinned() - lines) and sys.argv[1:] != ["--break"]:
        sys.exit("\n".join(["These promises would be broken:", *sorted(broken)]))
    PIN.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
