import json
import shutil
import tempfile

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.folder.discovery import claude_config_dir, claude_state_file
from memtend.machine.places import open_place
from memtend.machine.role_stores import roles_of
from memtend.machine.stores import add_place, find_places, remove_place, summaries
from memtend.sweep.runner import run_checks
from tests.machine.support import (
    client_folder,
    configure_memory,
    fill,
    memory_of,
    project_at,
    record_projects,
    record_session,
)
from tests.support import contents, write_files


def labels():
    return [place.label for place in find_places()]


def by_label():
    return {summary.place.label: summary for summary in summaries()}


def register(project):
    Store.open(project=project).close()


@pytest.mark.parametrize("record", [record_session, record_projects, register])
def test_a_project_that_is_gone_keeps_its_recorded_name(record):
    project = project_at("code/My_app.v2")
    memory_of(project, one="Text")
    record(project)
    project.rmdir()
    [place] = find_places()
    assert (place.label, place.project, place.stranded) == ("My_app.v2", project, True)


@pytest.mark.parametrize("path", ["my-code/shop_api.v2", ".hidden/a b", "code/春天", "code/🎉"])
def test_without_a_record_the_slug_is_followed_through_the_folders(path):
    project_at("my/code")
    project = project_at(path)
    memory_of(project, one="Text")
    [place] = find_places()
    assert (place.label, place.project, place.stranded) == (project.name, project, False)


def test_a_guessed_name_is_not_given_as_the_projects_path():
    memory_of(project_at("code") / "old_shop", one="Text")
    [place] = find_places()
    assert (place.label, place.project, place.stranded) == ("old-shop", None, True)


def test_projects_of_one_name_are_told_apart():
    for path in ("work/api", "play/api"):
        memory_of(project_at(path), one="Text")
    assert labels() == ["play/api", "work/api"]


def test_every_kind_of_store(scratch_home):
    shop, blog = project_at("shop"), project_at("blog")
    memory = memory_of(shop, one="Text")
    record_projects(blog)
    configure_memory(blog, scratch_home / "notes")
    for root in (
        scratch_home / "notes",
        scratch_home / ".claude-memory",
        memory / "planner",
        memory / "archive",
        shop / ".claude/agent-memory/reviewer",
        shop / ".claude/agent-memory-local/reviewer",
        claude_config_dir() / "agent-memory/writer",
        scratch_home / ".codex/memories",
        scratch_home / ".gemini/tmp/shop-1/memory",
    ):
        fill(root, two="Text")
    write_files(memory, {"topic/no_index.md": "Text"})
    write_files(
        scratch_home,
        {
            ".gemini/projects.json": json.dumps({"projects": {str(shop): "shop-1"}}),
            ".ai-memory/index.md": "",
            ".ai-memory/contexts/work/index.md": "",
            ".ai-memory/next-context/shop.md": "Next",
        },
    )
    assert {label: summary.entries for label, summary in by_label().items()} == {
        "all projects › writer": 1,
        "blog": 1,
        "Codex": 1,
        "global": 1,
        "shop": 3,
        "shop (Gemini)": 1,
        "shop › planner": 1,
        "shop › reviewer": 1,
        "shop › reviewer (local)": 1,
        "~/.ai-memory": 1,
        "~/.ai-memory › work": 0,
    }
    with Store.open(project=shop) as store:
        assert [role.role for role in roles_of(store)] == ["planner", "reviewer", "reviewer"]


def test_listing_changes_nothing(scratch_home):
    memory_of(project_at("shop"), one="Text")
    fill(scratch_home / ".ai-memory", two="Text")

    def state():
        files = [*scratch_home.rglob("*"), *claude_config_dir().rglob("*")]
        return {file: file.stat().st_mtime_ns for file in files}

    before = state()
    assert len(summaries()) == 2
    assert state() == before


@pytest.mark.parametrize(
    "junk", [b"\xff{", b"[]", b'{"projects": 3}', b'{"projects":{"/\\u0000":1}}']
)
def test_what_is_broken_hides_nothing_else(junk):
    broken = memory_of(project_at("broken"), one="Text")
    memory_of(project_at("shop"), one="Text")
    claude_state_file().write_bytes(junk)
    write_files(broken.parent, {"a.jsonl": junk, "b.jsonl/file": "", "c.jsonl": '{"cwd":"\\q"}'})
    (broken / "MEMORY.md").write_bytes(b"x" * 11_000_000)
    found = by_label()
    assert "larger than" in found["broken"].problem
    assert (found["shop"].entries, found["shop"].problem) == (1, "")


def test_vanished_and_empty_stranded_folders_are_left_out(folder):
    Store.open(folder).close()
    assert len(find_places()) == 1
    shutil.rmtree(folder)
    (client_folder(project_at("code") / "gone") / "memory").mkdir(parents=True)
    assert find_places() == []


def test_a_temporary_folder_is_listed_only_once_added(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder.parent))
    Store.open(folder).close()
    assert find_places() == []
    assert [add_place(folder)] == find_places()


def test_a_removed_folder_stays_off_the_list_and_keeps_its_files(folder):
    before = contents(folder)
    add_place(folder)
    remove_place(folder)
    Store.open(folder).close()
    assert (find_places(), contents(folder)) == ([], before)
    with pytest.raises(MemtendError, match="not on the list"):
        remove_place(folder)
    with pytest.raises(MemtendError, match="folder of your own"):
        remove_place(memory_of(project_at("shop"), one="Text"))


def test_a_summary_agrees_with_the_store_and_remembers_its_last_check(store):
    write_files(store.root, {"unlisted.md": "Text"})
    [summary] = summaries()
    status = store.status()
    assert summary[1:3] == (status.entries, status.index.fraction)
    assert summary.last_activity == pytest.approx((store.root / "unlisted.md").stat().st_mtime)
    assert summary.findings is None
    found = [each for each in run_checks(store).findings if each.route == "card"]
    run_checks(store, only=["user_role.md"])
    assert summaries()[0].findings == len(found) > 0


def test_codex_memory_is_read_only_however_it_is_opened(scratch_home):
    root = fill(scratch_home / ".codex/memories", one="Text")
    (scratch_home / "link").symlink_to(root)
    before = contents(root)
    for store in (open_place(find_places()[0]), Store.open(scratch_home / "link")):
        with store:
            assert store.search("text")[0].path == "one.md"
            for write in (store.prune, store.forget):
                with pytest.raises(MemtendError, match="read-only: Codex generates it"):
                    write("one")
    with pytest.raises(MemtendError, match="read-only"):
        Store.create(root / "skills")
    assert contents(root) == before
