"""A week's gaps, of every kind."""

from memtend.learning.gaps.ignored_rules import ignored_rules
from memtend.learning.gaps.missing_entries import missing_entries
from memtend.learning.gaps.missing_notes import missing_notes
from memtend.learning.gaps.overdue import overdue
from memtend.learning.material import Material
from memtend.learning.observations import Gap, Pattern
from memtend.learning.week import Week
from memtend.store.store import Store


def find_gaps(store: Store, material: Material, patterns: list[Pattern], week: Week) -> list[Gap]:
    store.catch_up()
    return [
        *ignored_rules(store, material, patterns, week),
        *overdue(store, material, week),
        *missing_notes(material, week),
        *missing_entries(store, material, patterns, week),
    ]
