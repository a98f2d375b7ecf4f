import os

import pytest

from memtend.audit.record import Note
from memtend.audit.writer import add_record
from memtend.base.clock import DAY, HOUR
from memtend.base.git import git
from memtend.synthesis.gaps import find_gaps
from memtend.synthesis.patterns import find_patterns
from tests.sessions.transcripts import person
from tests.support import entry_text, write_files
from tests.synthesis.weeks import LAST, add_session, build_weeks, material_for

MONDAY = LAST.start + 9 * HOUR
PROMISE = "I'll send Priya the migration runbook by Wednesday."


def gaps(store):
    material = material_for(store)
    return find_gaps(store, material, find_patterns(material, LAST), LAST)


def say(store, *sentences):
    for day, sentence in enumerate(sentences):
        add_session(store, f"s{day}", MONDAY + day * DAY, person(sentence))


def remember(store, rule, time):
    write_files(store.root, {"rule.md": entry_text("rule", rule, "feedback", rule)})
    os.utime(store.root / "rule.md", (time, time))


def test_noise_leaves_no_gaps(store):
    build_weeks(store)
    assert [it for it in gaps(store) if it.kind != "ignored-rule"] == []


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


def test_a_topic_is_missing_until_an_entry_mentions_it(store):
    say(
        store,
        "why is the ledger reconciliation slow?",
        "ledger reconciliation skipped two rows last night",
        "where does the ledger reconciliation get its rates?",
    )
    [gap] = gaps(store)
    assert (gap.kind, len(gap.evidence)) == ("missing-entry", 3)
    assert "“ledger reconciliation”" in gap.text
    remember(store, "Reconciliation of the ledger runs nightly", MONDAY)
    assert gaps(store) == []


def test_agents_that_share_files_should_leave_notes(store):
    for hour, agent in enumerate(["api", "web", "api"]):
        files = ("schema.graphql", "README.md")
        add_record(store, agent=agent, activity=f"a{hour}", time=MONDAY + hour * HOUR, files=files)
    assert [it.text for it in gaps(store)] == [
        "api and web both changed schema.graphql, and left each other no note."
    ]
    add_record(store, agent="api", activity="b", time=MONDAY, notes=(Note("web", "New field"),))
    assert gaps(store) == []


@pytest.mark.parametrize(
    ("later", "is_overdue"),
    [
        ("I still haven't finished the migration runbook", True),
        ("I sent the migration runbook to Priya", False),
        ("I'll send Priya the migration runbook next week.", False),
    ],
)
def test_a_commitment_is_overdue_unless_it_was_kept_or_moved(store, later, is_overdue):
    say(store, PROMISE, later)
    assert [it.text[:17] for it in gaps(store)] == ["Due on 2026-03-18"] * is_overdue


def test_a_commit_shows_that_a_commitment_was_kept(store, monkeypatch):
    say(store, PROMISE)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{MONDAY + DAY:.0f} +0000")
    git(store.project, "init")
    author = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    git(store.project, *author, "commit", "--allow-empty", "-m", "Write the migration runbook")
    assert len(material_for(store).commits) == 1
    assert gaps(store) == []
