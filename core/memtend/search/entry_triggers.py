"""The triggers of one entry: those in its header, or else cautious ones from what it names."""

from memtend.folder.entry import Entry
from memtend.search.implied_triggers import implied_triggers
from memtend.search.schema import stored_text
from memtend.search.triggers import WRITTEN
from memtend.text.patterns import Trigger, key_of, needle_of, problem_with


def written_triggers(entry: Entry) -> list[Trigger]:
    """Also the bad ones."""
    commands: list[Trigger] = [("commands", pattern) for pattern in entry.commands]
    return commands + [("files", pattern) for pattern in entry.files]


def trigger_rows(entry: Entry, body: str) -> list[tuple[str, str, str, str, int]]:
    """The key, kind, pattern, needle and weight of each sound one."""
    if entry.kind != "entry" or entry.archived or entry.superseded:
        return []
    weights = dict.fromkeys(written_triggers(entry), WRITTEN) or implied_triggers(entry, body)
    texts = ((kind, stored_text(pattern), weight) for (kind, pattern), weight in weights.items())
    return [
        (key_of(kind, pattern), kind, pattern, needle_of(kind, pattern), weight)
        for kind, pattern, weight in texts
        if not problem_with(kind, pattern)
    ]
