import pytest

from memtend.search.similar import similar_entries

REWORDED = (
    "real-database Integration tests must hit the real database",
    "Use real Postgres in integration tests; a mock hid a bad migration.",
)


def paths(store, title, body):
    store.catch_up()
    return [it.entry.path for it in similar_entries(store.catalog, "", title, body)]


def test_a_rewording_is_found(store):
    assert paths(store, *REWORDED) == ["feedback_real_db.md"]


def test_the_same_body_is_found_under_any_title(store):
    body = "The latency dashboard shows slow requests by route."
    assert paths(store, "grafana Where to look", body) == ["reference_latency.md"]


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("parallel-tests Integration tests run in four shards", "**Why:** CI took an hour."),
        ("postgres", "Postgres"),
        ("", ""),
    ],
)
def test_a_shared_subject_is_not_enough(store, title, body):
    assert paths(store, title, body) == []


def test_the_archive_does_not_count(store):
    store.archive("real-db")
    assert paths(store, *REWORDED) == []
