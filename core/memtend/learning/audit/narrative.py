"""The corrections, commands and errors that an agent reports in its own account of its work."""

import errno
import re
from collections.abc import Iterator

from memtend.learning.audit.record import ASKED, Record
from memtend.sessions.catching.prose import sentences_in

_CORRECTION = re.compile(
    r"""(?: correction:
    | (?:the\ )?user\ (?:corrected|reminded|told|said)(?:\ me|\ us)?(?:\ again)?
      (?::|,|\ that|\ to|(?=\ (?:not|never)\ to))
    | (?:i\ )?was\ (?:corrected|reminded|told)(?:\ again)?(?::|,|\ to) )\s*(.+)""",
    re.IGNORECASE | re.VERBOSE,
)
_RUNNING = re.compile(r"(?i)(?:then )?(?:re-?)?(?:ran|run|executed)\b|`[^`]+`\.?$")
_CODE = re.compile(r"`(?:\$ )?([^`]+)`")
_ERROR_NAME = rf"(?:\w+(?:Error|Exception)|{'|'.join(errno.errorcode.values())})\b"
# A name alone is not enough: "Added a test for KeyError" reports no error.
_MEETING_AN_ERROR = re.compile(
    r"(?i:\b(?:failed|crashed|errored)(?::| with| because)|^error:)"
    rf"|(?i:^|\b(?:hit|got|raised|threw|ran into) (?:an? |the )?)`?{_ERROR_NAME}"
)


def corrections_in(record: Record) -> list[str]:
    lines = (*record.summary.split("\n"), *record.actions)
    return [found[1] for found in map(_CORRECTION.match, lines) if found]


def commands_in(record: Record) -> list[str]:
    """Those that an action sets in backticks, as in "Ran `make seed`"."""
    runs = filter(_RUNNING.match, record.actions)
    return [command for action in runs for command in _CODE.findall(action)]


def errors_in(record: Record) -> list[str]:
    return list(filter(_MEETING_AN_ERROR.search, _sentences(record)))


def _sentences(record: Record) -> Iterator[str]:
    for line in (*record.summary.split("\n"), *record.actions, *record.data):
        if not line.startswith(ASKED):
            yield from sentences_in(line)
