"""What memtend does about the rules of Windows, with those rules imitated."""

from pathlib import Path

import pytest

from memtend.base.errors import MemtendError
from memtend.folder import atomic
from tests.support import contents


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(atomic, "_WINDOWS", True)
    monkeypatch.setattr(atomic, "exchange", lambda *_: False)


def write(store, path):
    store.perform("add", lambda draft: draft.write(path, "Text"))


@pytest.mark.parametrize(
    "path", ["ab:c.md", "why?.md", "NUL.md", "com1.v2.md", "aux/a.md", "a./b.md"]
)
def test_a_reserved_name_is_refused(store, folder, path):
    before = contents(folder)
    with pytest.raises(MemtendError, match="Windows allows no file"):
        write(store, path)
    assert contents(folder) == before


@pytest.mark.parametrize("path", ["console.md", "null/a b.md", "v1.con.md"])
def test_a_name_that_only_resembles_one_is_written(store, folder, path):
    write(store, path)
    assert (folder / path).read_bytes() == b"Text"


def test_a_read_only_file_is_refused(store, folder):
    (folder / "user_role.md").chmod(0o444)
    with pytest.raises(MemtendError, match="read-only"):
        write(store, "user_role.md")


def test_a_file_that_is_open_elsewhere_is_written_once_it_is_closed(store, folder, monkeypatch):
    refusals = [PermissionError(), PermissionError()]

    def replace_unless_open(source, target, replace=Path.replace):
        if target.name == "user_role.md" and refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    write(store, "user_role.md")
    assert not refusals
    assert (folder / "user_role.md").read_bytes() == b"Text"
