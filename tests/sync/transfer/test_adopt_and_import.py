"""What adopt and import share: two memories become one, and nothing is overwritten."""

import os
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.cli.root import memtend
from memtend.sync.transfer.adoption import adopt, adopt_preview
from memtend.sync.transfer.exporter import export
from tests.machine.support import fill
from tests.support import contents, entry_text, write_files

LONG_AGO = 1_600_000_000


@pytest.fixture
def old(tmp_path):
    return fill(tmp_path / "old", deploys="Ship on Monday.\n", queue="See [[deploys]].\n")


@pytest.fixture
def new(tmp_path):
    with Store.open(fill(tmp_path / "new", deploys="Ship on Friday.\n")) as store:
        yield store


def test_a_taken_name_gets_a_suffix_that_links_and_the_index_follow(old, new):
    ours, theirs = contents(new.root), contents(old)
    outcomes = {each.path: each.outcome for each in adopt_preview(new, old).arrivals}
    assert outcomes == {"MEMORY.md": "merge", "deploys-2.md": "rename", "queue.md": "add"}
    assert contents(new.root) == ours
    adopt(new, old)
    assert "Friday" in new.read("deploys")
    assert "Monday" in new.read("deploys-2")
    assert "[[deploys-2]]" in new.read("queue")
    assert [entry.indexed for entry in new.entries()] == [True] * 3
    assert contents(old) == theirs
    new.undo()
    assert contents(new.root) == ours


def test_versions_and_deleted_entries_come_along(old, new):
    with Store.open(old) as store:
        store.catch_up()
        write_files(old, {"queue.md": entry_text("queue", "Rewritten")})
        store.prune("deploys")
    adopt(new, old)
    first = new.history.of_entry("queue.md")[-1]
    assert "See [[deploys]]" in new.read("queue", first.id)
    new.restore("deploys-2.md")
    assert "Monday" in new.read("deploys-2.md")
    assert "Friday" in new.read("deploys.md")
    logged = len(new.history.all())
    adopt(new, old)
    assert len(new.history.all()) == logged


def test_ages_are_kept(old, new):
    os.utime(old / "queue.md", (LONG_AGO, LONG_AGO))
    adopt(new, old)
    assert (new.root / "queue.md").stat().st_mtime == LONG_AGO
    assert new.history.heads.get("queue.md").created == LONG_AGO


def test_archives_handoffs_and_attachments_of_both_survive(old, new):
    for root, word in ((old, "theirs"), (new.root, "ours")):
        files = {"message.md": f"Next: {word}\n", "chart.png": word, ".git/config": word}
        write_files(root, files)
        with Store.open(root) as store:
            store.archive("deploys")
    adopt(new, old)
    found = contents(new.root)
    assert b"ours" in found["message.md"]
    assert b"theirs" in found["message.md"]
    assert (found["chart.png"], found["chart-2.png"]) == (b"ours", b"theirs")
    assert [path for path in found if path.startswith(".git")] == [".git/config"]
    assert len(new.entries(archived=True)) == 2
    adopt(new, old)
    assert contents(new.root) == found


def test_an_index_keeps_its_line_ends_and_gains_the_others_prose(old, new):
    write_files(new.root, {"MEMORY.md": "\ufeff# Mine\r\n- [d](deploys.md) — x\r\n"})
    write_files(old, {"MEMORY.md": "# Theirs\nAlways ask first.\n- [q](queue.md) — y\n"})
    adopt(new, old)
    index = (new.root / "MEMORY.md").read_bytes().decode()
    assert index.startswith("\ufeff# Mine\r\n")
    assert index.count("\n") == index.count("\r\n")
    assert "Always ask first." in index
    assert "(queue.md)" in index


def test_nothing_is_written_through_a_link(old, new, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (new.root / "notes").symlink_to(outside)
    write_files(old, {"notes/a.md": "Text"})
    before = contents(new.root)
    with pytest.raises(MemtendError):
        adopt(new, old)
    assert (contents(outside), contents(new.root)) == ({}, before)


def test_a_wrong_folder_is_refused(new, tmp_path):
    source = write_files(tmp_path / "source", {"README.md": "", "a.py": "", "b.py": ""})
    cases = {source: "not look like", new.root: "is this store", tmp_path / "no": "not a folder"}
    for folder, cause in cases.items():
        with pytest.raises(MemtendError, match=cause):
            adopt(new, folder)


_NAMES = st.sampled_from(["a", "b", "a-2", "A"])
_MEMORIES = st.dictionaries(
    _NAMES, st.tuples(st.sampled_from(["red", "blue"]), _NAMES), min_size=1
).map(lambda drawn: {name: f"{word} [x]({to}.md)\n" for name, (word, to) in drawn.items()})


@given(_MEMORIES, _MEMORIES)
def test_ours_is_untouched_theirs_arrives_and_a_repeat_changes_nothing(ours, theirs):
    with tempfile.TemporaryDirectory() as scratch:
        old = fill(Path(scratch, "old"), **theirs)
        with Store.open(fill(Path(scratch, "new"), **ours)) as store:
            before = contents(store.root)
            arrivals = adopt_preview(store, old).arrivals
            adopt(store, old)
            after = contents(store.root)
            assert all(after[path] == before[path] for path in before if path != "MEMORY.md")
            for _, source, path in arrivals:
                word = b"red" if b"red" in (old / source).read_bytes() else b"blue"
                assert source == "MEMORY.md" or word in after[path]
            assert all(entry.indexed for entry in store.entries())
            adopt(store, old)
            assert contents(store.root) == after


@pytest.mark.parametrize("way", ["adopt", "import"])
@pytest.mark.parametrize("ending", ["description: 'How we ship\n---\n", "description: How\n"])
def test_a_namesake_with_a_flawed_header_arrives_as_it_is_and_once(old, new, tmp_path, way, ending):
    text = f"---\nname: deploys\n{ending}\nShip on Monday.\n"
    write_files(old, {"deploys.md": text})
    with Store.open(old) as store:
        file = export(store, tmp_path / "old.tar").file
    for _ in range(2):
        words = [way, str(old if way == "adopt" else file), "--yes", "--dir", str(new.root)]
        assert CliRunner().invoke(memtend, words).exit_code == 0
        assert sorted(contents(new.root)) == ["MEMORY.md", "deploys-2.md", "deploys.md", "queue.md"]
    assert (new.root / "deploys-2.md").read_text() == text
    assert "[[deploys-2]]" in new.read("queue")


@pytest.mark.parametrize("sizes", [[2**30 + 1], [2**30, *[2**30 - 1] * 4]])
def test_an_export_past_the_limits_names_the_largest_file_and_packs_nothing(
    new, tmp_path, monkeypatch, sizes
):
    for number, size in enumerate(sizes):
        with (new.root / f"film-{number}.mov").open("wb") as file:
            file.truncate(size)
    monkeypatch.delattr("tarfile.open")
    with pytest.raises(MemtendError, match=r"film-0\.mov, at 1,024 MB"):
        export(new, tmp_path / "all.tar")
