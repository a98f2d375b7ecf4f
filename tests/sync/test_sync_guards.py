"""What a sync must not send, take in or lose."""

import json
import os
import re
import shutil

import pytest

from memtend.base.errors import MemtendError, NewerFormatError
from memtend.folder.scan import MAX_FILE_BYTES
from memtend.sync.changes import MassDeletionError
from memtend.sync.repository import RemoteError
from memtend.sync.sync import sync
from tests.support import contents, entry_text, write_files, write_sample
from tests.sync.machines import Machine, Remote, add, converge, overtaken_by

DB = "feedback_real_db.md"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def reject_pushes(remote):
    hook = remote.path / "hooks" / "pre-receive"
    write_files(hook.parent, {hook.name: "#!/bin/sh\necho closed for repairs >&2\nexit 1\n"})
    hook.chmod(0o755)
    return hook


def test_a_secret_stays_here_wherever_it_is(pair):
    a, b = pair
    for name in ("live", "stowed"):
        a.write(f"{name}.md", entry_text(name, f"Use {TOKEN}"))
        a.write("MEMORY.md", f"{a.text('MEMORY.md')}- [{name}]({name}.md) — Use {TOKEN[:20]}\n")
    a.store.archive("stowed.md")
    a.write("message.md", f"Log in with {TOKEN}\n")
    a.write(f"{TOKEN}.md", "A secret for a name.\n")
    a.write("wide.md", f"Use {TOKEN}\n".encode("utf-16"))
    a.replace(DB, "Postgres", TOKEN)
    clean = add(a, "clean")
    report = a.sync()
    assert {"live.md", ".archive/stowed.markdown", "message.md", "wide.md", DB} < report.held.keys()
    assert TOKEN not in repr(report.held)
    assert TOKEN[:20] not in a.remote.everything()
    b.sync()
    assert clean in b.text("MEMORY.md")
    assert "Postgres" in b.text(DB)
    a.sync()
    assert TOKEN in a.text(DB)
    assert "live.md" in a.text("MEMORY.md")


def test_an_index_with_a_secret_waits_until_that_is_out(pair):
    a, b = pair
    a.replace("MEMORY.md", "# Memory", f"# Memory\n\nToken: {TOKEN}")
    path = add(a, "alpha")
    assert list(a.sync().held) == ["MEMORY.md"]
    a.replace("MEMORY.md", TOKEN, "in the vault")
    converge(a, b)
    assert path in b.text("MEMORY.md")
    assert TOKEN not in a.remote.everything()


def test_a_push_that_was_rejected_loses_nothing_and_leaves_no_commit_behind(pair):
    a, b = pair
    hook = reject_pushes(a.remote)
    path = add(a, "alpha", "A second thought.\n")
    with pytest.raises(RemoteError, match=r"closed for repairs(.|\n)*Nothing is lost"):
        a.sync()
    hook.unlink()
    a.replace(path, "second", "third")
    converge(a, b)
    assert "third thought" in b.text(path)
    assert "second thought" not in a.remote.everything()


def test_offline_it_says_so_and_catches_up_later(pair):
    a, b = pair
    path = add(a, "alpha")
    away = a.remote.path.rename(a.remote.path.with_name("away"))
    result = a.run("sync")
    assert result.exit_code == 1
    assert f"Cannot reach {a.remote.path}" in result.stderr
    away.rename(a.remote.path)
    converge(a, b)
    assert path in b.files()


def test_a_machine_that_is_overtaken_merges_again(pair):
    a, b = pair
    ours, theirs = add(a, "alpha"), add(b, "beta")
    with overtaken_by(b):
        report = a.sync()
    assert theirs in report.received
    assert ours in report.sent
    converge(a, b)


@pytest.mark.parametrize("mishap", ["rewound", "wiped", "local copy deleted"])
def test_a_repository_that_lost_its_past_deletes_nothing(pair, mishap):
    a, b = pair
    start = a.remote.tip()
    add(a, "alpha")
    converge(a, b)
    files = a.files()
    if mishap == "rewound":
        a.remote.git("update-ref", "refs/heads/memtend/shop", start)
    elif mishap == "wiped":
        a.remote.git("update-ref", "-d", "refs/heads/memtend/shop")
    else:
        shutil.rmtree(b.store.home / "sync.git")
    converge(b, a)
    assert a.files() == files


def test_a_store_that_comes_back_from_another_remote_goes_on_where_it_was(pair, tmp_path):
    a, b = pair
    a.store.prune("user_role.md")
    b.replace(DB, "Postgres", "MySQL")
    b.sync()
    assert a.run("sync", Remote(tmp_path / "stick.git").path).exit_code == 0
    assert not a.sync().conflicts
    converge(a, b)
    assert "user_role.md" not in b.files()
    assert "MySQL" in a.text(DB)


@pytest.mark.parametrize("accident", ["removed", "emptied"])
def test_the_refusal_names_the_command_that_undoes_the_accident(pair, accident):
    a, b = pair
    if accident == "removed":
        shutil.rmtree(b.root)
    else:
        write_files(b.root, dict.fromkeys(b.files(), ""))
    command = re.search("`memtend (restore .*?)`", b.run("sync").stderr)[1]
    assert b.run(*command.split(), "--yes").exit_code == 0
    assert b.files() == a.files()
    assert not b.sync().sent


def test_an_emptied_store_is_sent_only_after_a_yes(pair):
    a, b = pair
    tip, files = a.remote.tip(), b.files()
    for path in files:
        (a.root / path).unlink()
    with pytest.raises(MassDeletionError, match="5 of 5 entries"):
        a.sync()
    assert "--yes" in a.run("sync").stderr
    assert a.remote.tip() == tip
    assert a.run("sync", "--yes").exit_code == 0
    b.store.history.mark_seen([change.id for change in b.store.history.unseen()])
    b.sync()
    assert not b.files()
    b.store.revert(*(change.id for change in b.store.history.unseen()))
    assert b.files() == files


def test_files_left_with_nothing_in_them_count_as_deleted(pair):
    a, _ = pair
    write_files(a.root, dict.fromkeys(a.files(), ""))
    with pytest.raises(MassDeletionError, match="5 of 5 entries"):
        a.sync()


def test_only_the_folders_memory_files_are_sent(pair):
    a, _ = pair
    write_files(a.store.home, {"audit/2026-01-01/main.md": "private words"})
    (a.root / "link.md").symlink_to(a.store.home / "audit/2026-01-01/main.md")
    (a.root / "linked").symlink_to(a.store.home / "audit")
    write_files(a.root, {".env": "private words", "audit/2026-01-01/main.md": "private words"})
    add(a, "alpha")
    a.sync()
    sent = a.remote.git("ls-tree", "-r", "--name-only", a.remote.tip()).split()
    assert len(sent) == 8
    assert "private words" not in a.remote.everything()
    assert str(a.root.parent) not in a.remote.everything()
    assert not (a.root / ".git").exists()


def test_a_folder_that_holds_memtends_own_data_is_refused(pair, monkeypatch):
    a, _ = pair
    monkeypatch.setitem(a.environment, "MEMTEND_HOME", str(a.root / "data"))
    assert "MEMTEND_HOME is inside" in a.run("sync", a.remote.path).stderr


def test_a_hostile_tree_writes_nothing_and_hides_nothing(pair):
    a, b = pair
    files = b.files()
    hostile = {
        "../escape.md": ("100644", "text"),
        ".git/config.md": ("100644", "text"),
        "sub/.GIT/hooks.md": ("100644", "text"),
        "link.md": ("120000", "../../outside"),
        "run.sh": ("100755", "text"),
        "huge.md": ("100644", "x" * (MAX_FILE_BYTES + 1)),
        "bell\a.md": ("100644", "text"),
        "n" * 300 + ".md": ("100644", "text"),
        DB.upper(): ("100644", "text"),
        "user_role.MD/inner.md": ("100644", "text"),
        "linked/inner.md": ("100644", "text"),
    }
    for path, (mode, text) in hostile.items():
        a.remote.plant(f"memory/{path}", mode, text)
    a.remote.plant("memory/fine.md", "100755", "Added by hand.\n")
    (outside := b.root.with_name("outside")).mkdir()
    (b.root / "linked").symlink_to(outside)
    report = b.sync()
    assert report.held.keys() >= hostile.keys()
    assert b.files() == files | {"fine.md": b"Added by hand.\n"}
    assert not os.access(b.root / "fine.md", os.X_OK)
    assert not contents(outside)
    assert not list(b.root.parent.rglob("escape.md"))
    assert "\a" not in b.run("sync").output
    path = add(b, "beta")
    b.sync()
    assert path in a.sync().received


def test_names_that_differ_only_in_case_are_not_both_sent(pair):
    a, _ = pair
    a.write(DB.upper(), "Another text.\n")
    if DB.upper() not in a.files():
        pytest.skip("this disk ignores case")
    assert DB in a.sync().held[DB.upper()]


@pytest.mark.parametrize(
    ("manifest", "error", "words"),
    [
        (json.dumps({"format": 2}), NewerFormatError, "Upgrade memtend"),
        ("[]", MemtendError, "no readable memtend.json"),
    ],
)
def test_a_format_that_is_not_known_is_refused_untouched(pair, manifest, error, words):
    a, _ = pair
    a.remote.plant("memory/new.md", "100644", "Text.\n")
    a.remote.plant("memtend.json", "100644", manifest)
    add(a, "alpha")
    before = a.remote.tip(), a.files()
    with pytest.raises(error, match=words):
        a.sync()
    assert (a.remote.tip(), a.files()) == before


def test_the_users_git_settings_have_no_say(tmp_path):
    remote = Remote(tmp_path / "remote.git")
    a, b = (Machine(tmp_path / name, remote) for name in "ab")
    tools = tmp_path / "tools"
    hooks = ("hooks/pre-push", "hooks/pre-commit")
    write_files(tools, dict.fromkeys(hooks, "#!/bin/sh\nexit 1\n"))
    write_files(tools, {"ignore": "*\n", "attributes": "* text eol=crlf filter=broken\n"})
    for hook in hooks:
        (tools / hook).chmod(0o755)
    settings = f"""
        [core]
        autocrlf = true
        ignoreCase = true
        hooksPath = {tools}/hooks
        excludesFile = {tools}/ignore
        attributesFile = {tools}/attributes
        [filter "broken"]
        clean = false
        required = true
        [init]
        templateDir = {tools}
        [user]
        useConfigOnly = true
        [commit]
        gpgSign = true
        [push]
        gpgSign = true
        pushOption = ci.skip
        [transfer]
        fsckObjects = true
        [safe]
        bareRepository = explicit
        [color]
        ui = always
    """
    for machine in (a, b):
        write_files(machine.root.with_name("home"), {".gitconfig": settings})
        machine.environment["GIT_DIR"] = str(tmp_path / "another.git")
    files = {"crlf.md": b"\xef\xbb\xbfA\r\nB\n", 'café "x".md': b"caf\xe9\n", "empty.md": b""}
    write_files(write_sample(a.root), files)
    converge(a, b)
    assert contents(b.root).items() > files.items()


@pytest.mark.parametrize("remote", ["--upload-pack=touch ran", "-x", "ext::touch ran", "a\nb"])
def test_a_remote_is_never_an_option_or_a_command(store, remote):
    with pytest.raises(MemtendError, match="is not a git remote"):
        sync(store, remote)


@pytest.mark.parametrize("left", [None, "", "\ufeff\r\n"])
def test_a_lost_index_is_asked_about_and_comes_back_by_the_named_command(pair, left):
    a, b = pair
    tip = a.remote.tip()
    kept = add(a, "alpha")
    index = a.text("MEMORY.md")
    (a.root / "MEMORY.md").unlink() if left is None else a.write("MEMORY.md", left)
    command = re.search("`memtend (restore MEMORY.md .*?)`", a.run("sync").stderr)[1]
    assert a.remote.tip() == tip
    assert a.run(*command.split(), "--yes").exit_code == 0
    converge(a, b)
    assert b.text("MEMORY.md") == index
    assert kept in b.files()


def test_a_lost_index_is_sent_after_a_yes(pair):
    a, _ = pair
    a.write("MEMORY.md", "")
    assert a.sync(allow_deletions=True).sent == ["MEMORY.md"]


def test_an_index_that_goes_with_its_only_entry_needs_no_yes(pair):
    a, _ = pair
    a.write("tester/MEMORY.md", "# Tester\n- [Seeds](seeds.md) — fixed seeds\n")
    a.write("tester/seeds.md", entry_text("seeds", "Fixed seeds"))
    a.sync()
    shutil.rmtree(a.root / "tester")
    assert a.sync().sent == ["tester/MEMORY.md", "tester/seeds.md"]


@pytest.mark.parametrize(
    ("part", "junk"),
    [*((part, b"") for part in ("objects/*/*", "refs/*/*", "commit", "blob")), ("**/*", b"[\0")],
)
def test_a_damaged_repository_is_fetched_again_and_forgets_nothing(pair, part, junk):
    a, b = pair
    repository = b.store.home / "sync.git"
    names = {"commit": "memtend/shop", "blob": f"memtend/shop:memory/{DB}"}
    if part in names:
        id = a.remote.git("rev-parse", names[part]).strip()
        part = f"objects/{id[:2]}/{id[2:]}"
    files = [file for file in repository.glob(part) if file.is_file()]
    assert files
    for file in files:
        file.unlink()
        file.write_bytes(junk)
    b.store.prune("user_role.md")
    a.replace(DB, "Postgres", "MySQL")
    a.sync()
    report = b.sync()
    assert "damaged" in report.remark
    assert not report.conflicts
    converge(b, a)
    assert "user_role.md" not in a.files()
    assert "MySQL" in b.text(DB)


def test_a_remote_may_use_either_hash(pair, tmp_path):
    first, second = pair
    usual, newer = first.remote, Remote(tmp_path / "newer.git", "--object-format=sha256")
    for remote, length, path in ((newer, 64, DB), (usual, 40, "user_role.md")):
        first.remote = second.remote = remote
        first.sync()
        second.sync()
        (second.root / path).unlink()
        assert path in second.sync().sent
        assert path in first.sync().received
        assert first.files() == second.files()
        assert (len(remote.tip()), first.conflicts()) == (length, [])
    assert DB not in first.files()
