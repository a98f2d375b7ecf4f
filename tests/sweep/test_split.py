from functools import partial

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.sweep.split import split, split_points
from tests.support import contents, entry_text, write_files

BODY = """# Running the shop

Two machines serve it. See [below](#log-rotation).

## Backups

A dump is taken at midnight, as [the runbook][book] says.

```sh
# Not a heading

pg_dump shop
```

## Why

A disk failed once.

## Log rotation

Logs are kept for nine days.

[book]: https://example.org/runbook
"""
SHOP = "project_shop.md"


@pytest.fixture
def folder(tmp_path):
    links = f"[a]({SHOP}#log-rotation), [[shop#Backups]], [b]({SHOP})\n"
    files = {
        "MEMORY.md": f"- [Shop]({SHOP}) — running it\n",
        SHOP: entry_text("shop", "Running the shop", body=BODY),
        "other.md": entry_text("other", "Links to the shop", body=links),
    }
    return write_files(tmp_path / "memory", files)


def cut(store, reference=SHOP, at=()):
    return store.perform("split", partial(split, reference=reference, at=at))


def line_of(store, words):
    return store.read(SHOP).split("\n").index(words) + 1


def test_each_section_becomes_a_listed_entry_in_one_step(store, folder):
    before = contents(folder)
    cut(store)
    backups, logs = store.entry("project_backups.md"), store.entry("project_log_rotation.md")
    assert (logs.name, logs.type, logs.indexed) == ("Log rotation", "project", True)
    assert logs.description == "Logs are kept for nine days."
    for words in ("pg_dump shop", "A disk failed once.", "[book]: https"):
        assert words in store.read(backups.path)
    texts = "".join(store.read(path) for path in (SHOP, backups.path, logs.path))
    assert all(line in texts for line in BODY.replace("(#", f"({logs.path}#").splitlines())
    assert "nine days" not in store.read(SHOP)
    assert f"[Backups]({backups.path})" in store.read(SHOP)
    store.undo()
    assert contents(folder) == before


def test_a_link_to_a_heading_follows_it(store):
    cut(store)
    assert store.read("other.md").endswith(
        f"[a](project_log_rotation.md#log-rotation), [[project_backups#Backups]], [b]({SHOP})\n"
    )


def test_given_lines_take_the_place_of_headings(store):
    cut(store, at=[line_of(store, "Logs are kept for nine days.")])
    assert store.entry("project_logs_are_kept_for_nine_days.md").indexed
    assert "pg_dump" in store.read(SHOP)


def test_a_plain_file_stays_plain_and_keeps_its_line_endings(tmp_path):
    files = {"notes.md": "\ufeff## Tea\r\nGreen.\r\n\r\n## Notes\r\nIn pencil."}
    with Store.open(write_files(tmp_path / "plain", files)) as store:
        cut(store, "notes.md")
        [part] = {entry.path for entry in store.entries()} - {"notes.md"}
        assert store.read(part) == "## Notes\r\nIn pencil.\r\n"
        assert store.read("notes.md").startswith("\ufeff## Tea\r\nGreen.\r\n\r\nSee also")
        assert not (store.root / "MEMORY.md").exists()


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        (2, "not in the body"),
        (999, "not in the body"),
        ("pg_dump shop", "inside a block of code"),
        ("# Running the shop", "empty entry"),
    ],
)
def test_a_bad_line_is_refused(store, folder, where, cause):
    before = contents(folder)
    with pytest.raises(MemtendError, match=cause):
        cut(store, at=[line_of(store, where) if isinstance(where, str) else where])
    assert contents(folder) == before


def test_a_title_and_a_reason_divide_nothing(store):
    assert split_points("# Rule\n\nDo it.\n\n## Why\n\nSo.\n\n## How to apply\n\nThus.\n") == []
    with pytest.raises(MemtendError, match="no headings"):
        cut(store, "other.md")
