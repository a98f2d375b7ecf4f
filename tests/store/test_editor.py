import shlex
import sys

import pytest

from memtend.base.errors import ConflictError, MemtendError
from memtend.store.editor import edit_outside
from tests.support import contents, write_files

PATH = "feedback_real_db.md"


@pytest.fixture
def use_editor(tmp_path, folder, monkeypatch):
    """Make $EDITOR a script, in which `copy` is the file it was given and `entry` the real one."""

    def use(code, variable="EDITOR"):
        script = tmp_path / f"my {variable}.py"
        script.write_text(
            "import sys; from pathlib import Path\n"
            f"copy, entry = Path(sys.argv[-1]), Path({str(folder / PATH)!r})\n"
            "def change(file, old, new): file.write_bytes(file.read_bytes().replace(old, new))\n"
            f"{code}\n"
        )
        monkeypatch.setenv(variable, shlex.join([sys.executable, str(script), "--wait"]))

    return use


def draft_named_in(store, error):
    return store.read(PATH, version=int(str(error).split()[-1]))


def test_the_edit_is_saved_and_can_be_undone(store, folder, use_editor):
    before = contents(folder)
    use_editor("change(copy, b'Postgres', b'MySQL')")
    assert edit_outside(store, PATH).paths[0] == PATH
    assert contents(folder) == before | {PATH: before[PATH].replace(b"Postgres", b"MySQL")}
    store.undo()
    assert contents(folder) == before


def test_visual_comes_before_editor(store, use_editor):
    use_editor("change(copy, b'Postgres', b'MySQL')")
    use_editor("change(copy, b'Postgres', b'SQLite')", "VISUAL")
    edit_outside(store, PATH)
    assert "SQLite" in store.read(PATH)


def test_leaving_the_text_alone_writes_nothing(store, folder, use_editor):
    before = (folder / PATH).stat().st_mtime_ns
    use_editor("copy.touch()")
    assert edit_outside(store, PATH).id == 0
    assert (folder / PATH).stat().st_mtime_ns == before


def test_the_copy_is_outside_the_folder_and_is_removed(store, folder, tmp_path, use_editor):
    use_editor("copy.write_text(str(copy))")
    edit_outside(store, PATH, force=True)
    copy = tmp_path / store.read(PATH)
    assert copy.name == PATH
    assert not copy.is_relative_to(folder)
    assert not copy.parent.exists()


def test_odd_names_and_bytes_pass_through(store, folder, use_editor):
    name = "-a $(touch b); c.md"
    write_files(folder, {name: b"\xef\xbb\xbfcaf\xe9\r\nold\n"})
    store.catch_up()
    use_editor("change(copy, b'old', b'new')")
    edit_outside(store, name)
    assert (folder / name).read_bytes() == b"\xef\xbb\xbfcaf\xe9\r\nnew\n"


def test_a_separate_change_made_meanwhile_is_merged(store, use_editor):
    use_editor("change(copy, b'Postgres', b'MySQL'); change(entry, b'container', b'server')")
    edit_outside(store, PATH)
    assert "MySQL" in store.read(PATH)
    assert "server" in store.read(PATH)


def test_a_conflict_loses_neither_text(store, folder, use_editor):
    use_editor("change(copy, b'Postgres', b'MySQL'); change(entry, b'Postgres', b'SQLite')")
    with pytest.raises(ConflictError) as raised:
        edit_outside(store, PATH)
    assert "SQLite" in (folder / PATH).read_text()
    assert "MySQL" in draft_named_in(store, raised.value)


def test_an_editor_that_fails_saves_nothing_but_leaves_a_draft(store, folder, use_editor):
    before = contents(folder)
    use_editor("change(copy, b'Postgres', b'MySQL'); sys.exit(3)")
    with pytest.raises(MemtendError, match="status 3") as raised:
        edit_outside(store, PATH)
    assert contents(folder) == before
    assert "MySQL" in draft_named_in(store, raised.value)


@pytest.mark.parametrize(
    ("command", "message"), [("no-such-editor -w", "was not found"), ("vi 'a", "quotation")]
)
def test_a_bad_editor_setting_is_explained(store, monkeypatch, command, message):
    monkeypatch.setenv("EDITOR", command)
    with pytest.raises(MemtendError, match=message):
        edit_outside(store, PATH)
