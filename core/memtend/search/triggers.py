"""The entries that a tool call brings up.

Every tool call is looked up here, by a hook that has no time to import the catalog, or `typing`.
"""

import json
from collections.abc import Callable, Iterator

from memtend.text.patterns import Call, Kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The weight of a trigger from the header. Those that an entry's text implies have less.
WRITTEN = 100
# With more entries than this on an equal footing, what they name is nobody's subject.
_MOST_RIVALS = 2

# Runs a query on the cache.
Rows = Callable[..., "list[Any]"]
# A trigger's weight and pattern, and its entry's id in the cache.
Match = tuple[int, str, int]


def matches_of(rows: Rows, call: Call) -> list[Match]:
    """One for each entry, the most exact first: by written triggers, or else the best implied."""
    best: dict[int, Match] = {}
    for weight, pattern, file in sorted(_matching(rows, call), key=_exactness, reverse=True):
        best.setdefault(file, (weight, pattern, file))
    found = list(best.values())
    if written := [match for match in found if match[0] == WRITTEN]:
        return written
    rivals = [match for match in found if _exactness(match) == _exactness(found[0])]
    return rivals if len(rivals) <= _MOST_RIVALS else []


def _exactness(match: Match) -> tuple[int, int]:
    weight, pattern, _ = match
    return weight, len(pattern.replace("*", "").replace("/", " ").split())


def _matching(rows: Rows, call: Call) -> Iterator[Match]:
    subject = "\n".join([*call.paths, *(word for words in call.spellings for word in words)])
    verdicts: dict[tuple[Kind, str], bool] = {}
    for kind, weight, pattern, file in rows(
        "SELECT kind, weight, pattern, file FROM triggers "
        "WHERE key IN (SELECT value FROM json_each(?)) AND weight >= ? AND instr(?, needle)",
        json.dumps(call.keys()),
        # Reading a file is too slight a sign for a trigger that nobody wrote.
        WRITTEN if call.only_reads else 0,
        subject.encode(errors="replace").decode().replace("\0", " "),
    ):
        if (key := (kind, pattern)) not in verdicts:
            verdicts[key] = call.matches(*key, in_earnest=True)
        if verdicts[key]:
            yield weight, pattern, file
