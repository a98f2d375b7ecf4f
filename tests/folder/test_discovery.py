import json
import sys
from pathlib import Path

import pytest

from memtend.folder.discovery import (
    claude_config_dir,
    is_memory_off,
    locate,
    project_root,
    repository_root,
    slug,
)
from tests.folder.setups import SETUPS, git, lay_out
from tests.support import write_files


@pytest.fixture
def repository(tmp_path):
    root = write_files(tmp_path.resolve() / "shop", {"src/app.py": ""})
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


def test_slugs_count_utf16_units():
    assert slug("/home/dev/My_app.v2") == "-home-dev-My-app-v2"
    assert slug("/春😀") == "----"
    assert slug("a" * 200) == "a" * 200


@pytest.mark.parametrize(
    ("ending", "digest"), [("", "b6ymvl"), ("/春😀", "97hy3s"), ("/shop", "ceeylm")]
)
def test_a_long_slug_is_cut_and_gets_a_hash(ending, digest):
    assert slug("/" + "a" * 200 + ending) == f"-{'a' * 199}-{digest}"


def test_outside_git_the_project_is_the_working_directory(tmp_path):
    assert (project_root(tmp_path), repository_root(tmp_path)) == (tmp_path.resolve(), None)


def test_a_subfolder_or_symlink_belongs_to_its_repository(repository, tmp_path):
    (tmp_path / "link").symlink_to(repository / "src")
    assert project_root(repository / "src") == project_root(tmp_path / "link") == repository


def test_a_worktree_shares_the_memory_of_the_main_checkout(repository):
    worktree = repository.with_name("feature")
    git(repository, "worktree", "add", worktree)
    assert project_root(worktree / "src") == repository
    assert repository_root(worktree / "src") == worktree


def test_a_worktree_of_a_bare_repository_belongs_to_the_bare_folder(repository):
    bare, worktree = repository.with_name("shop.git"), repository.with_name("feature")
    git(repository, "clone", "--bare", ".", bare)
    git(bare, "worktree", "add", worktree)
    assert project_root(worktree) == bare


def test_a_submodule_is_its_own_project(repository):
    git(repository, "submodule", "add", repository, "vendor")
    assert project_root(repository / "vendor/src") == repository / "vendor"


@pytest.mark.parametrize("content", [b"", b"gitdir: /gone\n", b"\0\xff"])
def test_a_broken_git_file_leaves_the_checkout_as_the_project(tmp_path, content):
    assert project_root(write_files(tmp_path, {".git": content})) == tmp_path.resolve()


def test_the_projects_folder_comes_before_the_shared_one(repository):
    default = claude_config_dir() / "projects" / slug(repository) / "memory"
    shared = Path.home() / ".claude-memory"
    assert locate(repository / "src") == (None, repository, [default, shared], default)
    for folder in (shared, default):
        folder.mkdir(parents=True)
        assert locate(repository).folder == folder


def test_a_project_name_counts_only_with_a_config_folder(repository, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "named")
    assert locate(repository).default == claude_config_dir() / "projects/named/memory"
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    expected = Path.home() / ".claude/projects" / slug(repository) / "memory"
    assert locate(repository).default == expected


def choose(settings, folder):
    text = "\ufeff" + json.dumps({"autoMemoryDirectory": folder})
    write_files(settings.parent, {settings.name: text})


def test_local_settings_outrank_the_projects_which_outrank_the_users(repository):
    for settings, name in [
        (claude_config_dir() / "settings.json", "user"),
        (repository / ".claude/settings.json", "project"),
        (repository / ".claude/settings.local.json", "local"),
    ]:
        choose(settings, f"~/{name}")
        assert locate(repository).default == Path.home() / name


@pytest.mark.parametrize(
    "content",
    ["{", "[]", b"\xff", '{"autoMemoryDirectory": 1}'],
)
def test_unusable_settings_are_passed_over(tmp_path, content):
    choose(claude_config_dir() / "settings.json", str(tmp_path / "chosen"))
    write_files(tmp_path, {".claude/settings.local.json": content})
    assert locate(tmp_path).default == tmp_path / "chosen"


@pytest.mark.parametrize("name", SETUPS)
def test_the_folder_is_the_clients(name, tmp_path, monkeypatch):
    start, expected = lay_out(SETUPS[name], tmp_path, monkeypatch)
    assert (locate(start).default, is_memory_off(start)) == (expected, False)


def test_the_tops_local_settings_do_not_reach_down_on_windows_or_from_home(repository, monkeypatch):
    choose(repository / ".claude/settings.local.json", str(repository / "notes"))
    assert locate(repository / "src").default == repository / "notes"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert locate(repository / "src").default.name == "memory"
    monkeypatch.setenv("HOME", str(repository))
    assert locate(repository / "src").default.name == "memory"


def test_on_macos_composed_accents_come_first(tmp_path, monkeypatch):
    project = write_files(tmp_path.resolve() / "cafe\u0301", {"a": ""})
    composed, stored = (
        claude_config_dir() / "projects" / slug(path) / "memory"
        for path in (project.with_name("caf\xe9"), project)
    )
    monkeypatch.setattr(sys, "platform", "linux")
    assert locate(project).default == stored
    monkeypatch.setattr(sys, "platform", "darwin")
    assert locate(project).default == composed
    for folder in (stored, composed):
        folder.mkdir(parents=True)
        assert locate(project).folder == folder
