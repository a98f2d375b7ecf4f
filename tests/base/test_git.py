import pytest

from memtend.base.git import GitError, git
from tests.repository import Repository


def test_arguments_reach_no_shell(tmp_path):
    Repository(tmp_path).add("$(echo a); b.txt")
    assert git(tmp_path, "ls-files", "-z", "$(echo a); b.txt") == "$(echo a); b.txt\0"


def test_a_failure_gives_gits_own_words(tmp_path):
    with pytest.raises(GitError, match=r"git log failed in .*not a git repository"):
        git(tmp_path, "log")


def test_missing_git_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match=r"Cannot run git.*Install"):
        git(tmp_path, "log")


def test_there_is_a_time_limit(tmp_path):
    with pytest.raises(GitError, match="took over 0 s"):
        git(tmp_path, "version", timeout=0)


def test_the_variables_of_a_git_hook_do_not_redirect_it(tmp_path, monkeypatch):
    Repository(tmp_path / "ours").add("ours.txt")
    Repository(tmp_path / "theirs").add("theirs.txt")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "theirs/.git"))
    assert git(tmp_path / "ours", "ls-files") == "ours.txt\n"


def test_it_reaches_no_remote(tmp_path):
    Repository(tmp_path).git("config", "protocol.file.allow", "always")
    with pytest.raises(GitError, match="not allowed"):
        git(tmp_path, "ls-remote", tmp_path.as_uri())
