import os
import time

import time_machine

from memtend import Store
from memtend.base.clock import DAY
from memtend.sweep.stats import gather_stats
from tests.support import entry_text, write_files


def test_growth_counts_entries_by_type_since_the_oldest(store, folder):
    long_ago = time.time() - 100 * DAY
    os.utime(folder / "feedback_real_db.md", (long_ago, long_ago))
    write_files(folder, {"odd.md": entry_text("odd", "Of no known type", "recipe")})
    store.catch_up()
    growth = gather_stats(store, points=4, ranks=3).growth
    assert growth["feedback"] == [1, 1, 1, 2]
    assert growth["other"] == [0, 0, 0, 1]


def test_the_budget_follows_the_versions_of_the_index(store):
    store.save("MEMORY.md", "- a\n" * 50)
    with time_machine.travel(time.time() + 4 * DAY):
        store.save("MEMORY.md", "- a\n" * 100)
        budget = gather_stats(store, points=7, ranks=3).budget
    assert (budget[0], budget[-3], budget[-1]) == (None, 0.25, 0.5)


def test_use_is_ranked_only_once_some_is_recorded(store):
    store.catch_up()
    assert gather_stats(store, points=1, ranks=3).least_used == []
    for path in ("user_role.md", "user_role.md", "project_checkout.md"):
        store.history.usage.note_read("session", path)
    stats = gather_stats(store, points=1, ranks=3)
    assert [use[:2] for use in stats.most_used] == [("user_role.md", 2), ("project_checkout.md", 1)]
    assert [use.times for use in stats.least_used] == [0, 0, 0]


def test_an_empty_store_has_nothing_to_chart(tmp_path):
    with Store.create(tmp_path / "empty") as store:
        assert gather_stats(store, points=3, ranks=3).growth == {}
