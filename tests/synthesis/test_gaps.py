import os

import pytest

from memtend.base.clock import DAY, HOUR
from memtend.synthesis.gaps import ignored_rules
from memtend.synthesis.patterns import find_patterns
from tests.sessions.transcripts import person
from tests.support import entry_text, write_files
from tests.synthesis.weeks import LAST, add_session, material_for

MONDAY = LAST.start + 9 * HOUR


def gaps(store):
    material = material_for(store)
    return list(ignored_rules(store, material, find_patterns(material, LAST), LAST))


def say(store, *sentences):
    for day, sentence in enumerate(sentences):
        add_session(store, f"s{day}", MONDAY + day * DAY, person(sentence))


def remember(store, rule, time):
    write_files(store.root, {"rule.md": entry_text("rule", rule, "feedback", rule)})
    os.utime(store.root / "rule.md", (time, time))


@pytest.mark.parametrize(
    ("rule", "written", "is_gap"),
    [
        ("Never force push to shared branches", MONDAY - DAY, True),
        ("Never force push to shared branches", MONDAY + HOUR, False),
        ("Always force push to shared branches", MONDAY - DAY, False),
    ],
)
def test_a_rule_is_ignored_if_it_is_corrected_after_it_was_written(store, rule, written, is_gap):
    remember(store, rule, written)
    say(store, "no, don't force push a shared branch")
    found = [(it.kind, it.entry, [each.source for each in it.evidence]) for it in gaps(store)]
    assert found == [("ignored-rule", "rule.md", ["entry", "session"])] * is_gap
