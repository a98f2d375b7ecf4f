"""A rewind goes by the order of the log where the times in it cannot be right."""

import time

import pytest

from tests.support import contents, write_files

HOUR = 3600
YEAR = 365 * 24 * HOUR


@pytest.fixture
def write_at(store, folder):
    """Record a new file, dated so many seconds from now."""
    now = time.time()
    store.catch_up()
    store.history.database.run("UPDATE changes SET time = ?", now - 100 * HOUR)

    def write(name, offset):
        operation = store.save(name, f"Text of {name}\n")
        sql = "UPDATE changes SET time = ? WHERE operation = ?"
        store.history.database.run(sql, now + offset, operation.id)

    return write


@pytest.mark.parametrize(
    ("offsets", "taken_back"),
    [
        ([YEAR, -HOUR], "b"),
        ([YEAR], ""),
        ([YEAR, YEAR + 1, -9 * HOUR, -HOUR], "d"),
        ([-HOUR, -3 * HOUR], "b"),
        ([-3 * HOUR, YEAR, -HOUR], "abc"),
        ([-9 * HOUR, -3 * HOUR, -20 * YEAR, -HOUR], "bcd"),
    ],
)
def test_a_rewind_takes_back_only_what_came_after(store, write_at, offsets, taken_back):
    for name, offset in zip("abcd", offsets, strict=False):
        write_at(f"{name}.md", offset)
    preview = store.rewind_preview(time.time() - 5 * HOUR)
    assert preview == [("remove", f"{name}.md") for name in taken_back]


def test_a_time_from_the_future_does_not_redate_later_writes(store, folder, write_at):
    write_at("ahead.md", YEAR)
    write_files(folder, {"unnoticed.md": "Written before the moment"})
    before, moment = contents(folder), time.time()
    store.prune("real-db")
    store.rewind(moment)
    assert contents(folder) == before
