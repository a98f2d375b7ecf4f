"""Questions for the person at the terminal. A script is never left waiting for an answer."""

import sys

import click

from memtend.base.characters import printable
from memtend.base.errors import MemtendError


def someone_is_there() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> None:
    """Go on only after a yes. The command must have a `--yes` option."""
    if not someone_is_there():
        raise MemtendError("Nothing was changed: there is no terminal to ask on. Add --yes.")
    click.confirm(printable(question), abort=True, err=True)


def offer(question: str) -> bool:
    """Whether an optional extra is wanted. Without a terminal it is not."""
    return someone_is_there() and click.confirm(printable(question), default=True, err=True)
