import pytest

from memtend.sweep.checks import decay
from tests.support import SAMPLE_INDEX, entry_text
from tests.sweep.neglect import age, apply, change, findings, verdicts

LINE = "- [A](a.md) — a hook\n"


def plant(store, text, line=LINE):
    change(store, {"a.md": text, "MEMORY.md": SAMPLE_INDEX + line})


def age_all(store, days):
    for path in store.root.iterdir():
        age(store, path.name, days)


@pytest.mark.parametrize(
    "body", ["The ledger import is in progress.", f"{'Background. ' * 60}\n\n## Next steps\n- wire"]
)
def test_old_work_in_progress_is_asked_about_with_no_removal(store, body):
    plant(store, entry_text("a", "Ledger import", body=body))
    age_all(store, 80)
    assert findings(decay, store) == []
    age_all(store, 150)
    [finding] = findings(decay, store)
    assert (finding.rule, finding.path, finding.fix) == ("stale", "a.md", None)
    assert "5 months ago" in finding.message
    assert finding.evidence[0] in body


@pytest.mark.parametrize(
    "body", ["The proxy strips trailing slashes.", "Refunds start in the state `pending`."]
)
def test_an_old_trap_or_decision_is_left(store, body):
    plant(store, entry_text("a", "How it works", body=body))
    age_all(store, 900)
    assert findings(decay, store) == []


def test_use_and_confirmation_count_as_a_touch(store):
    plant(store, entry_text("a", "A plan, under way"))
    age_all(store, 150)
    store.history.usage.note_read("session", "project_checkout.md")
    store.history.decisions.confirm("a.md")
    assert findings(decay, store) == []


@pytest.mark.parametrize(("days", "unused"), [(10, []), (70, ["reference_latency.md"])])
def test_disuse_counts_once_use_has_been_recorded_for_long(store, days, unused):
    age_all(store, 400)
    store.history.usage.note_read("session", "project_checkout.md", ago=days * 86_400)
    assert verdicts(decay, store) == [("never-used", "hint", path) for path in unused]
    assert not any(finding.fix for finding in findings(decay, store))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (entry_text("a", "Plan").replace("metadata", "superseded_by: b.md\nmetadata"), LINE),
        (entry_text("a", "SUPERSEDED: the old plan"), LINE),
        (entry_text("a", "Plan", "feedback", "**Superseded by** [[b]].\n"), LINE),
        (entry_text("a", "Plan"), "- [A](a.md) — SUPERSEDED by b\n"),
        (entry_text("a", "Plan"), "- ~~[A](a.md) — a hook~~\n"),
        (entry_text("a", "Plan"), "- [~~A~~](a.md) — a hook\n"),
    ],
)
def test_superseded_entries_are_archived(store, text, line):
    plant(store, text, line)
    [finding] = findings(decay, store)
    assert finding.rule == "superseded"
    apply(store, finding.fix.plan)
    assert [entry.name for entry in store.entries(archived=True)] == ["a"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (entry_text("a", "Plan").replace("metadata", "superseded_by: []\nmetadata"), LINE),
        (entry_text("a", "Plan", body="Now.\n\n~~Then.~~ Superseded by the above.\n"), LINE),
        (entry_text("a", "Plan"), "- [A](a.md) — ~~npm~~ pnpm; supersedes b\n"),
        (entry_text("a", "SUPERSEDED: the old plan"), ""),
        (entry_text("a", "Importer: COMPLETE"), ""),
        (entry_text("a", "Importer: COMPLETE", body="- [x] parse\n- [ ] backfill\n"), LINE),
        (entry_text("a", "Plan"), "- [A](a.md) — sign with Ed25519, not ADR-2 (superseded)\n"),
        (entry_text("a", "Plan"), "- [A](a.md) — takes over from the wiki page (superseded)\n"),
        (entry_text("a", "Sign with Ed25519; ignore ADR-2 (superseded)"), LINE),
        (entry_text("a", "Never report COMPLETE", "feedback"), LINE),
    ],
)
def test_what_still_holds_or_is_out_of_sight_is_left(store, text, line):
    plant(store, text, line)
    assert findings(decay, store) == []


def test_complete_but_loaded(store):
    plant(store, entry_text("a", "Importer rewrite (complete)"))
    assert verdicts(decay, store) == [("complete", "warning", "a.md")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Do not merge until 2021-03-05.",
        "Merges are blocked until March 5, 2021.",
        "Until 5 March 2021, use the old endpoint.",
        "**Deadline:** 2021-03-05",
        "The audit is due on Friday 2021-03-05.",
        "The migration must land by 2021-03-05.",
        "This exception expires 2021/03/05.",
        "截止日期：2021-03-05",
    ],
)
def test_a_passed_end_date_is_found_even_in_feedback(store, sentence):
    plant(store, entry_text("a", "A rule", "feedback", sentence))
    assert verdicts(decay, store) == [("expired", "warning", "a.md")]
    [finding] = findings(decay, store)
    assert "2021-03-05" in finding.message
    assert finding.fix is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Decided on 2021-03-05.",
        "The deadline was 2021-03-05, and we met it.",
        "The job failed nightly until 2021-03-05.",
        "Until 2021-03-05 the cache was shared.",
        "Reported by 2021-03-05.",
        "Broken due to 2021-03-05 changes.",
        "Frozen until 2099-03-05.",
        "Deadline: 2021-03-05. New deadline: 2099-03-05.",
        "Deadline: 2021-13-45.",
    ],
)
def test_other_dates_are_no_deadlines(store, sentence):
    plant(store, entry_text("a", "A plan", body=sentence))
    assert findings(decay, store) == []
