import io
import json
import os
import shutil
import tarfile

import pytest

from memtend.sync.transfer import export_format
from tests.cli.terminal import on_terminal
from tests.machine.support import fill, memory_of, project_at
from tests.sessions.transcripts import agent, person, write_transcript
from tests.support import contents, entry_text, unpack, write_files


@pytest.fixture
def renamed(monkeypatch):
    """The memory that the working directory had under its former name."""
    old = memory_of(shop := project_at("shop"), deploys="Text")
    monkeypatch.chdir(shop.rename(shop.with_name("store")))
    return old


def stranded(cli):
    return [each["dir"] for each in cli.json("stores") if each["stranded"]]


def times(root):
    return {path: (root / path).stat().st_mtime_ns for path in contents(root)}


def tar_of(file, *members):
    """Each member is a name, a text and other fields of its header."""
    with tarfile.open(file, "w:gz") as tar:
        for name, text, fields in members:
            info = tarfile.TarInfo(name)
            for field, value in {"size": len(text), **fields}.items():
                setattr(info, field, value)
            tar.addfile(info, io.BytesIO(text))
    return file


def test_adopt_only_previews_for_a_script_without_yes(cli_without_store, renamed):
    cli = cli_without_store
    result = cli("adopt", renamed)
    assert "deploys.md" in result.stdout
    assert "--yes" in result.stderr
    assert cli.json("adopt", renamed)["changed"] is False
    cli("list", status=1)


def test_a_projects_memory_is_not_adopted_into_the_folder_that_all_share(
    cli_without_store, renamed, scratch_home
):
    cli = cli_without_store
    shared = fill(scratch_home / ".claude-memory", tone="Text")
    before = contents(shared)
    assert cli.json("adopt", renamed, "--global")["dir"] == str(shared)
    assert cli.json("adopt", fill(scratch_home / "notes", old="Text"))["dir"] == str(shared)
    previewed = cli.json("adopt", renamed)["dir"]
    assert cli.paths("list") == ["tone.md"]
    assert cli.json("adopt", renamed, "--yes")["dir"] == previewed
    assert cli.paths("list") == ["deploys.md"]
    assert contents(shared) == before


def test_adopt_asks_on_a_terminal(cli_without_store, renamed):
    for answer, status in (("n\n", 1), ("y\n", 0)):
        with on_terminal("adopt", renamed) as terminal:
            terminal.answer("Go ahead?", answer)
            assert terminal.finish() == status
        cli_without_store("list", status=status)


def test_an_adopted_store_is_stranded_again_only_after_an_undo_or_a_write(
    cli_without_store, renamed
):
    cli = cli_without_store
    assert stranded(cli) == [str(renamed)]
    assert cli.json("adopt", renamed.parent, "--yes")["changed"] is True
    assert cli.json("adopt", renamed, "--yes")["changed"] is False
    assert cli.paths("list") == ["deploys.md"]
    assert stranded(cli) == []
    assert "adopted" in cli("stores").stdout
    assert "memtend adopt" not in cli("status").stdout
    cli("undo")
    assert stranded(cli) == [str(renamed)]
    assert "memtend adopt" in cli("status").stdout
    cli("redo")
    cli("prune", "deploys")
    assert stranded(cli) == []
    write_files(renamed, {"late.md": "Text"})
    os.utime(renamed / "late.md", (2**31, 2**31))
    assert stranded(cli) == [str(renamed)]


def test_the_sessions_of_a_renamed_project_follow_its_memory(
    cli_without_store, tmp_path, monkeypatch
):
    cli = cli_without_store
    old = memory_of(shop := project_at("shop"), deploys="Text")
    write_transcript(old.parent, "abc-1", shop, [person("Keep the quokka"), agent("Noted")])
    cli("sessions", "import")
    assert cli.json("adopt", old, "--yes", "--dir", tmp_path / "copy")["sessions"] == 0
    monkeypatch.chdir(store := shop.rename(shop.with_name("store")))
    assert cli.json("adopt", old, "--yes")["sessions"] == 1
    assert [each["project"] for each in cli.json("sessions", "list")] == [str(store)]


@pytest.mark.parametrize("name", ["out.tar", "out.tar.gz", "out.tar.xz"])
def test_a_round_trip_keeps_bytes_and_ages_and_can_be_repeated(cli, folder, tmp_path, name):
    cli("archive", "latency-board")
    write_files(folder, {"odd.md": b"\xef\xbb\xbfcaf\xe9\r\n", "图/a.png": b"\0\1"})
    copy = tmp_path / "copy"
    cli("export", file := tmp_path / name)
    assert cli.json("import", file, "--dir", copy, "--dry-run")["changed"] is False
    assert not copy.exists()
    assert cli.json("import", file, "--dir", copy)["changed"] is True
    assert cli.json("import", file, "--dir", copy)["changed"] is False
    assert (contents(copy), times(copy)) == (contents(folder), times(folder))


def test_history_and_sessions_reach_another_machine(cli, folder, tmp_path, monkeypatch):
    write_files(folder, {"user_role.md": entry_text("role", "Rewritten")})
    cli("prune", "real-db")
    said = [person("Keep the quokka"), agent("Noted")]
    cli("sessions", "import", transcript := write_transcript(tmp_path, "abc-1", tmp_path, said))
    cli("export", file := tmp_path / "out.tar", "--history", "--sessions", "--project", tmp_path)
    monkeypatch.setenv("MEMTEND_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("MEMTEND_DIR", str(tmp_path / "copy"))
    cli("import", file)
    log = cli.json("log")
    cli("import", file)
    assert cli.json("log") == log
    first = cli.json("log", "role")[-1]["id"]
    assert "new to React" in cli("show", "role", "--version", first).stdout
    cli("restore", "feedback_real_db.md")
    assert "(feedback_real_db.md)" in cli("show", "MEMORY.md").stdout
    assert cli("sessions", "export", "abc-1").stdout_bytes == transcript.read_bytes()


def test_an_export_that_was_unpacked_and_packed_again_keeps_its_history(cli, tmp_path):
    cli("prune", "real-db")
    cli("export", file := tmp_path / "out.tar", "--history")
    unpack(file, tmp_path / "backup")
    again = shutil.make_archive(tmp_path / "again", "tar", tmp_path, "backup")
    cli("import", again, "--dir", tmp_path / "copy")
    cli("restore", "real-db", "--dir", tmp_path / "copy")


def test_odd_names_and_times_travel_with_their_history(cli, folder, tmp_path):
    write_files(folder, {"old.md": "Text", "late.md": "More", "a b/ü'.MD": "Odd"})
    os.utime(folder / "old.md", (-5, -5))
    os.utime(folder / "late.md", (2**33, 2**33))
    cli("export", file := tmp_path / "out.tar", "--history")
    cli("import", file, "--dir", tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(folder)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b'"outside"', b'"someone"'),
        (b'"moved_from":""', b'"moved_from":"../a.md"'),
        (b'"after":1', b'"after":991'),
        (b'"session":""', rb'"session":"\ud800"'),
        (b'"uses"', b""),
    ],
)
def test_a_damaged_history_refuses_the_import(cli, tmp_path, good, bad):
    cli("export", file := tmp_path / "out.tar", "--history")
    with tarfile.open(file) as tar:
        files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
    files[export_format.HISTORY] = files[export_format.HISTORY].replace(good, bad)
    tar_of(file, *((name, data, {}) for name, data in files.items()))
    assert "damaged" in cli("import", file, "--dir", tmp_path / "copy", status=1).stderr
    assert not (tmp_path / "copy").exists()


def test_a_wrong_kind_of_argument_is_told_the_way_out(cli, folder):
    assert "memtend adopt" in cli("import", folder, status=1).stderr
    assert "no file" in cli("import", "missing.tar", status=1).stderr
    assert "memtend import" in cli("adopt", folder / "MEMORY.md", status=1).stderr
    assert "pipe" in cli("export", "-", status=1).stderr


def test_a_plain_export_holds_no_old_text(cli, tmp_path):
    cli("prune", "real-db")
    cli("export", file := tmp_path / "out.tar")
    assert b"Postgres" not in file.read_bytes()


def test_no_export_holds_the_prompt_of_a_turn(cli, store, folder, tmp_path):
    store.catch_up()
    store.history.turns.begin("s1", "Remember the wombat")
    write_files(folder, {"new.md": "Quokka"})
    store.history.credit(store.catch_up(), "s1")
    cli("export", file := tmp_path / "out.tar", "--history", "--sessions")
    assert [prompt.line for prompt in store.history.turns.prompts("s1")] == ["Remember the wombat"]
    assert b"Quokka" in file.read_bytes()
    assert b"wombat" not in file.read_bytes()


def test_a_script_replaces_an_earlier_export_but_no_other_file(cli, folder, tmp_path):
    (file := tmp_path / "out.tar").write_text("My thesis")
    assert "--yes" in cli("export", file, status=1).stderr
    assert file.read_text() == "My thesis"
    cli("export", file, "--yes")
    write_files(folder, {"new.md": "Quokka"})
    cli("export", file)
    assert b"Quokka" in file.read_bytes()
    assert "inside the store" in cli("export", folder / "out.tar", status=1).stderr


@pytest.mark.parametrize("top", [".", "memory", "home/dev/notes"])
def test_a_plain_tar_of_a_folder(cli, folder, tmp_path, top):
    with tarfile.open(file := tmp_path / "plain.tgz", "w:gz") as tar:
        tar.add(folder, top)
    cli("import", file, "--dir", copy := tmp_path / "copy")
    assert contents(copy) == contents(folder)
    cli("undo", "--dir", copy)
    assert not cli.paths("list", "--dir", copy)


def test_a_tar_of_the_clients_folder_for_a_project(cli, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "shop/memory")
    write_files(tmp_path, {"shop/one.jsonl": "{}"})
    file = shutil.make_archive(tmp_path / "shop", "tar", tmp_path, "shop")
    cli("import", file, "--dir", tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(folder)


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        (("../out.md", b"x", {}), "leads out"),
        (("a\\..\\..\\out.md", b"x", {}), "leads out"),
        (("{scratch}/out.md", b"x", {}), "leads out"),
        (("a.md", b"", {"type": tarfile.SYMTYPE, "linkname": "../out.md"}), "link or a device"),
        (("a.md", b"", {"type": tarfile.LNKTYPE, "linkname": "good.md"}), "link or a device"),
        (("a.md", b"", {"type": tarfile.CHRTYPE}), "link or a device"),
        (("a.md", bytes(4 << 20), {}), "tar bomb"),
        (("a.md", b"x", {"pax_headers": {"comment": "x" * (2 << 20)}}), "damaged"),
    ],
    ids=["parent", "backslash", "absolute", "symlink", "hardlink", "device", "bomb", "header"],
)
def test_one_bad_member_refuses_the_whole_tar(cli, folder, tmp_path, monkeypatch, member, cause):
    monkeypatch.setattr(export_format, "HARMLESS_BYTES", 1 << 20)
    name, *rest = member
    members = [("good.md", b"Text", {}), (name.format(scratch=tmp_path), *rest)]
    before = contents(folder)
    assert cause in cli("import", tar_of(tmp_path / "bad.tgz", *members), status=1).stderr
    assert contents(folder) == before
    assert not (tmp_path / "out.md").exists()


def test_a_newer_a_cut_and_a_foreign_file_are_refused(cli, tmp_path):
    manifest = json.dumps({"format": export_format.FORMAT + 1}).encode()
    newer = tar_of(tmp_path / "newer.tgz", (export_format.MANIFEST, manifest, {}))
    assert "Upgrade" in cli("import", newer, status=1).stderr
    cli("export", cut := tmp_path / "cut.tar")
    with tarfile.open(cut) as tar:
        between_members = tar.getmembers()[4].offset
    os.truncate(cut, between_members)
    assert "damaged" in cli("import", cut, status=1).stderr
    cut.write_text("Text")
    assert "not a tar file" in cli("import", cut, status=1).stderr
