from contextlib import closing

from memtend.base import workers
from memtend.folder.entry import FileState
from memtend.search import rows
from memtend.search.catalog import Catalog
from tests.benchmarks.harness import generate_files

_ODD = [
    FileState("people/Dan Okafor.md", b"# Dan Okafor\r\n\r\nNever run `git stash`.\r\n"),
    FileState("latin-\udce9.md", b"caf\xe9 \0 parseHeader"),
    FileState("both.md", b"<<<<<<< ours\nred\n=======\nblue\n>>>>>>> theirs\n"),
    FileState("unread.md", None, problem="It cannot be read."),
    FileState("gone.md", None),
]


def contents(file):
    states = [FileState(path, text.encode()) for path, text in generate_files(40)]
    with closing(Catalog(file)) as catalog:
        catalog.update([*_ODD, *states], "mark")
        tables = {table: catalog.rows(f"SELECT * FROM {table}") for table in rows.PARTS}
        assert all(tables.values())
        return tables, catalog.entries(), catalog.matching("database OR header", 0, 50)


def test_the_cache_is_the_same_whichever_process_parsed(tmp_path, monkeypatch):
    alone = contents(tmp_path / "alone.db")
    monkeypatch.setattr(workers, "BATCH_BYTES", 5_000)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.delattr(rows, "parse_entry")
    assert contents(tmp_path / "spread.db") == alone
