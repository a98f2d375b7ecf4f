import os
import subprocess
import sys
import time

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from memtend import MemtendError, NewerFormatError, Sessions
from memtend.base.clock import DAY
from memtend.base.database import database_files
from memtend.base.paths import data_home, session_index_file
from memtend.base.settings import config_path
from memtend.folder.discovery import claude_config_dir, slug
from memtend.sessions import database, importer
from tests.sessions.transcripts import (
    START,
    agent,
    claude_transcript,
    person,
    record,
    tool,
    write_transcript,
)
from tests.support import SHARED, needs_real_data, write_files

TURNS = [person("Why does the walrus importer drop rows?"), agent("It trims the header twice.")]
MORE = [*TURNS, person("Now fix the pelican export as well")]
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


@pytest.fixture
def sessions():
    with Sessions.open() as sessions:
        yield sessions


@pytest.fixture
def write(tmp_path):
    def write(session="s1", turns=TURNS, cwd=tmp_path, **options):
        folder = claude_config_dir() / "projects" / slug(cwd)
        return write_transcript(folder, session, cwd, turns, **options)

    return write


def exported(sessions, session):
    return b"".join(sessions.export(session))


def names(found):
    return [each.session for each in found]


def configure(text):
    write_files(config_path().parent, {"config.toml": f"[sessions]\n{text}\n"})


def test_a_copy_outlives_its_original(sessions, write):
    path = write()
    original = path.read_bytes()
    assert sessions.import_files().sessions == ["s1"]
    path.unlink()
    sessions.import_files()
    assert exported(sessions, "s1") == original
    assert names(sessions.search("walrus")) == ["s1"]
    assert sessions.conversation("s1").turns[1].text == "It trims the header twice."


@given(cuts=st.lists(st.integers(0, 1200), max_size=5), junk=st.binary(max_size=40))
def test_a_file_cut_off_anywhere_ends_up_whole(tmp_path_factory, cuts, junk):
    home = tmp_path_factory.mktemp("cut")
    whole = claude_transcript("s1", home, MORE) + b"\xff" + junk
    path = home / "s1.jsonl"
    with pytest.MonkeyPatch.context() as patch, Sessions.open(home / "data") as sessions:
        patch.setattr(database, "CHUNK_SIZE", 100)
        for cut in [*cuts, len(whole), *cuts]:
            path.write_bytes(whole[:cut])
            sessions.import_files([path])
        assert names(sessions.list()) == ["s1"]
        assert exported(sessions, "s1") == whole
        assert len(sessions.conversation("s1").turns) == 3


def test_growth_adds_only_the_new_bytes_and_keeps_a_title(sessions, write):
    size = write().stat().st_size
    sessions.import_files()
    sessions.set_title("s1", "Narwhal notes")
    write(turns=MORE)
    assert sessions.import_files().sessions == ["s1"]
    assert sessions.database.rows("SELECT start FROM chunks") == [(0,), (size,)]
    assert sessions.search("pelican")[0].title == "Narwhal notes"


def test_unchanged_files_are_not_opened(sessions, write, monkeypatch):
    write().with_name("other.jsonl").write_text("{}\n")
    sessions.import_files()
    monkeypatch.delattr(importer, "open_transcript")
    report = sessions.import_files()
    assert (report.sessions, report.unchanged, report.skipped.total()) == ([], 1, 1)


def test_a_rewritten_file_is_kept_beside_the_first(sessions, write):
    first = write().read_bytes()
    sessions.import_files()
    second = write(turns=[person("Something about a heron")]).read_bytes()
    assert sessions.import_files().sessions == ["s1~2"]
    assert (exported(sessions, "s1"), exported(sessions, "s1~2")) == (first, second)
    write(turns=[person("Something about a heron"), agent("And an egret.")])
    assert sessions.import_files().sessions == ["s1~2"]
    assert names(sessions.search("egret")) == ["s1~2"]


def test_a_copied_or_compressed_file_is_the_same_session(sessions, write, tmp_path):
    data = write().read_bytes()
    frames = zstandard.compress(data[:50]) + zstandard.compress(data[50:])
    (tmp_path / "s1.jsonl.zst").write_bytes(frames)
    assert sessions.import_files([tmp_path]).sessions == ["s1"]
    assert sessions.import_files().sessions == []
    assert exported(sessions, "s1") == data


def test_bad_files_are_counted_and_hide_nothing(sessions, write):
    path = write(turns=[*TURNS, record("from-the-future")])
    path.write_bytes(path.read_bytes() + b'{"type":"us')
    write_files(path.parent, {"a.jsonl": "", "b.jsonl": '{"level":1}\n', "c.jsonl.zst": "plain"})
    (path.parent / "d.jsonl").symlink_to("nowhere")
    report = sessions.import_files()
    assert report.sessions == ["s1"]
    assert (report.skipped["empty"], report.skipped.total(), report.records.total()) == (1, 2, 2)
    assert ["c.jsonl.zst" in report.problems[0], "d.jsonl" in report.problems[1]] == [True, True]


def test_an_interrupted_import_leaves_no_half_session(sessions, write, monkeypatch):
    original = write().read_bytes()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(sessions.register, "put", interrupt)
        with pytest.raises(KeyboardInterrupt):
            sessions.import_files()
    assert not sessions.database.rows("SELECT 1 FROM chunks")
    steps = []
    sessions.import_files(progress=lambda *step: steps.append(step))
    assert (exported(sessions, "s1"), steps) == (original, [(1, 1)])


def test_two_imports_at_once(write):
    originals = {f"s{n}": write(f"s{n}").read_bytes() for n in range(40)}
    command = [sys.executable, "-m", "memtend", "sessions", "import"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    with Sessions.open() as sessions:
        assert {name: exported(sessions, name) for name in names(sessions.list())} == originals


def test_projects_that_share_a_slug_stay_apart(sessions, write, tmp_path):
    spring, autumn = tmp_path / "春天", tmp_path / "秋天"
    assert write("a", cwd=spring).parent == write("b", cwd=autumn).parent
    sessions.import_files()
    assert names(sessions.list(project=spring)) == ["a"]
    assert names(sessions.search("walrus", project=autumn)) == ["b"]


def test_a_worktree_belongs_to_its_repository_also_once_it_is_gone(sessions, write, tmp_path):
    private = "shop/.git/worktrees/w"
    write_files(tmp_path, {f"{private}/commondir": "../..", "w/.git": f"gitdir: ../{private}"})
    write_files(tmp_path, {f"{private}/gitdir": str(tmp_path / "w/.git")})
    write("a", cwd=tmp_path / "w")
    sessions.import_files()
    (tmp_path / "w/.git").unlink()
    (tmp_path / "w").rmdir()
    write("b", cwd=tmp_path / "w")
    write("c", cwd=tmp_path / "shop/gone")
    sessions.import_files()
    assert names(sessions.list(project=tmp_path / "shop")) == ["a", "b", "c"]


def test_filters(sessions, write):
    write("old", [*TURNS, tool("Edit", file="/shop/src/cart.py")])
    write("new", [*TURNS, tool("Edit", file="/shop/src/go_cart.py")], start=START + 9 * DAY)
    sessions.import_files()
    assert names(sessions.list(limit=1)) == names(sessions.list(since=START + DAY)) == ["new"]
    for only_old in ({"until": START + DAY}, {"file": "cart.py"}, {"file": "./src/cart.py"}):
        assert names(sessions.list(**only_old)) == ["old"]
        assert names(sessions.search("walrus", **only_old)) == ["old"]


def test_the_start_of_an_id_will_do(sessions, write):
    write("abc-1")
    write("abc-1", subagent="helper")
    write("abd-2")
    sessions.import_files()
    assert sessions.info("abc").session == "abc-1"
    for reference, message in (("ab", "fits"), ("x", "No kept"), ("", "No kept"), ("%", "No kept")):
        with pytest.raises(MemtendError, match=message):
            sessions.info(reference)


def test_only_export_gives_a_secret(sessions, write):
    write(turns=[person(f"Use {TOKEN} for the walrus"), tool("Bash", command=f"login {TOKEN}")])
    sessions.import_files()
    assert TOKEN not in repr((sessions.list(), sessions.search("walrus")))
    assert TOKEN not in repr(sessions.conversation("s1"))
    index = database_files(session_index_file(data_home()))
    assert {TOKEN.encode() in file.read_bytes() for file in index} == {False}
    assert TOKEN.encode() in exported(sessions, "s1")


def test_an_excluded_project_comes_in_once_it_is_allowed(sessions, write, tmp_path):
    write("a", cwd=tmp_path / "bank/api")
    write("b", cwd=tmp_path / "banking")
    configure(f"exclude = ['{tmp_path / 'bank'}']")
    report = sessions.import_files()
    assert (report.sessions, report.skipped) == (["b"], {"excluded project": 1})
    configure("")
    assert sessions.import_files().sessions == ["a"]


def test_the_retention_erases_old_sessions_and_keeps_them_out(sessions, write):
    write("old", start=time.time() - 35 * DAY)
    write("new", start=time.time() - 2 * DAY)
    assert len(sessions.import_files().sessions) == 2
    configure("retention_days = 30")
    report = sessions.import_files()
    assert (report.expired, report.skipped) == (1, {"past the retention": 1})
    assert names(sessions.search("walrus")) == ["new"]
    configure("")
    assert sessions.import_files().sessions == ["old"]


@pytest.mark.parametrize("line", ["retention_days = -1", "exclude = ['bank']", "exclude = [1]"])
def test_a_bad_setting_stops_the_import(sessions, line):
    configure(line)
    with pytest.raises(MemtendError, match=r"config\.toml: sessions\."):
        sessions.import_files()


def test_a_lost_index_is_filled_again(write):
    write()
    with Sessions.open() as sessions:
        sessions.import_files()
    session_index_file(data_home()).write_bytes(os.urandom(5000))
    with Sessions.open() as sessions:
        assert names(sessions.search("walrus")) == ["s1"]


def test_a_newer_format_is_refused(sessions):
    sessions.database.run("PRAGMA user_version = 99")
    with pytest.raises(NewerFormatError):
        Sessions.open()


def test_asking_whether_it_exists_creates_nothing(tmp_path):
    assert not Sessions.exists(tmp_path / "data")
    assert not (tmp_path / "data").exists()


@needs_real_data
def test_real_transcripts_come_back_byte_for_byte(sessions):
    sessions.import_files([SHARED / "data/transcripts"])
    originals = [path.read_bytes() for path in SHARED.glob("data/transcripts/*/*.json*")]
    assert sorted(exported(sessions, name) for name in names(sessions.list())) == sorted(originals)
