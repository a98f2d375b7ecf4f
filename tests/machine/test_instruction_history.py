"""Instruction files in a store's history: what gets in, who may write, and what leaves them be."""

import itertools
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from memtend import MemtendError, Store
from memtend.agent.hooks import routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.folder.discovery import claude_config_dir, locate, managed_folder
from memtend.history.feed import recent_turns
from memtend.machine.global_store import open_global
from memtend.machine.instruction_history import follow, follow_file, follow_if_changed
from memtend.store.archive import archive
from tests.agent.events import read_event
from tests.cli.conftest import CommandLine
from tests.platforms import WINDOWS, needs_fork, relative
from tests.safety.faults import survives
from tests.support import contents, save_like_the_agent, unpack, write_files, write_sample

memtend = CommandLine()

RULES = "# Rules\n\n- Use tabs.\n- Run the linter.\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = write_files(tmp_path / "shop", {"CLAUDE.md": RULES})
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def folder(project):
    return write_sample(locate(project).default)


@pytest.fixture
def store(project, folder):
    with Store.open(folder, project=project) as store:
        follow(store)
        yield store


@pytest.fixture
def main(project):
    return (project / "CLAUDE.md").as_posix()


@pytest.fixture
def hook(project, folder):
    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(project), **fields}
        event = read_event(json.dumps(payload).encode(), None)
        return routing.respond(event, Scope()).context

    yield send
    assert not recent_failures()


def followed(store, project):
    paths = (each.path for each in store.history.instruction_files.all())
    return {relative(path, project) for path in paths}


def story(store, path):
    return [(change.actor, change.action) for change in reversed(store.log(str(path)))]


def test_the_first_sight_is_no_news_and_a_rewrite_can_be_reverted(store, main):
    assert story(store, main) == [("outside", "found")]
    assert not store.history.unseen()
    save_like_the_agent(Path(main), "- Use spaces.\n")
    [change] = store.catch_up()
    assert store.history.unseen() == [change]
    store.revert(change.id)
    assert Path(main).read_text() == RULES
    store.undo()
    assert store.read(main) == "- Use spaces.\n"


def test_only_a_file_known_to_have_been_missing_is_new(store, project, main):
    write_files(project, {"docs/old.md": "Old.\n"})
    files = {"CLAUDE.md": "@docs/old.md\n", "CLAUDE.local.md": "Mine.\n"}
    write_files(project, files | {".claude/rules/deep/api.md": "Version it.\n"})
    assert follow_if_changed(store)
    assert story(store, project / "docs/old.md") == [("outside", "found")]
    assert story(store, project / "CLAUDE.local.md") == [("outside", "add")]
    assert story(store, project / ".claude/rules/deep/api.md") == [("outside", "add")]


def promote(store, main):
    def plan(draft):
        draft.admit(main)
        draft.write(main, draft.text(main) + "- Never force push.\n")
        archive(draft, ["no-force-push"])

    store.perform("promote", plan)


def test_one_operation_changes_both_layers_and_is_one_step(store, project, main):
    before = contents(store.root), contents(project)
    promote(store, main)
    assert Path(main).read_text().endswith("force push.\n")
    assert store.entry("no-force-push").archived
    store.undo()
    assert (contents(store.root), contents(project)) == before


@needs_fork
def test_a_kill_leaves_both_layers_changed_or_neither(project, folder, main):
    memtend("list")
    before = contents(folder), contents(project)
    for step in itertools.count():
        finished = survives(lambda: promote(Store.open(), main), step)
        assert Path(main).read_text().startswith(RULES)
        if len(memtend.json("log", main)) > 1:
            break
        assert not finished
        assert (contents(folder), contents(project)) == before, step
    assert step > 5
    memtend("undo")
    assert (contents(folder), contents(project)) == before


def test_a_link_its_mode_and_its_line_ends_stay(project, folder):
    (project / "CLAUDE.md").unlink()
    write_files(project, {"AGENTS.md": "- One.\r\n"})
    (project / "AGENTS.md").chmod(0o640)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    with Store.open() as store:
        follow(store)
        assert followed(store, project) == {"AGENTS.md"}
        store.save(str(project / "CLAUDE.md"), "- Two.\r\n")
        assert store.log(str(project / "CLAUDE.md")) == store.log(str(project / "AGENTS.md"))
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "AGENTS.md").read_bytes() == b"- Two.\r\n"
    assert WINDOWS or (project / "AGENTS.md").stat().st_mode & 0o777 == 0o640


def test_a_link_put_in_its_place_is_neither_read_nor_written(store, project, main, tmp_path):
    write_files(tmp_path, {"key": "a private key"})
    Path(main).unlink()
    Path(main).symlink_to(tmp_path / "key")
    follow(store)
    assert story(store, main)[-1] == ("outside", "delete")
    with pytest.raises(MemtendError, match="symbolic link"):
        store.restore(main)
    assert (tmp_path / "key").read_text() == "a private key"
    assert store.history.blobs.find(b"a private key") is None


def test_imports_that_are_not_markdown_or_come_from_memory_are_left_out(store, project):
    memory = {"MEMORY.md": f"@{relative(project, store.root)}/README.md\n"}
    write_files(store.root, memory)
    index = relative(store.root / "MEMORY.md", claude_config_dir())
    write_files(claude_config_dir(), {"CLAUDE.md": f"@{index} @~/.ssh/config\n"})
    write_files(Path.home(), {".ssh/config": "Host secret\n"})
    files = {"CLAUDE.md": "@.env @docs/a.md\n", ".env": "KEY=1\n", "docs/a.md": "A.\n"}
    write_files(project, files | {"README.md": "Read me.\n"})
    loaded = {file.path.name for file in follow(store)["claude"].files}
    assert {".env", "config", "README.md"} <= loaded
    user = relative(claude_config_dir() / "CLAUDE.md", project)
    assert followed(store, project) == {"CLAUDE.md", "docs/a.md", user}
    for path in (project / ".env", project / "README.md", Path.home() / ".ssh/config"):
        with pytest.raises(MemtendError):
            store.save(str(path), "Overwritten.\n")
    with pytest.raises(MemtendError, match="not a Markdown file that a client loads"):
        follow_file(store, project / ".env")


def test_no_write_leaves_the_folder_unless_the_person_chose_it(store, project, main):
    with pytest.raises(MemtendError, match="inside the folder"):
        store.perform("edit", lambda draft: draft.write(main, "Chosen by text.\n"))
    with Store.open(actor="agent") as agents, pytest.raises(MemtendError, match="for the user"):
        agents.save(main, "By a tool call.\n")
    assert Path(main).read_text() == RULES


def test_a_managed_file_is_kept_but_never_written(store):
    file = write_files(managed_folder(), {"CLAUDE.md": "Policy.\n"}) / "CLAUDE.md"
    follow(store)
    assert store.read(str(file)) == "Policy.\n"
    with pytest.raises(MemtendError, match="organisation"):
        store.save(str(file), "Mine.\n")


@pytest.mark.parametrize(
    "name", ["CLAUDE.local.md", ".claude/rules/a/b.md", "api/CLAUDE.md", "api/.claude/rules/c.md"]
)
def test_the_person_may_name_a_new_file_that_would_load(store, project, name):
    path = follow_file(store, project / name)
    store.save(path, "New.\n")
    assert (project / name).read_text() == "New.\n"
    store.undo()
    assert not (project / name).exists()
    store.redo()
    assert (project / name).exists()


@pytest.mark.parametrize("name", ["NOTES.md", ".claude/settings.json", "../other/CLAUDE.md"])
def test_but_no_other(store, project, name):
    with pytest.raises(MemtendError, match="client loads"):
        follow_file(store, project / name)


def test_a_file_that_no_longer_loads_is_let_go(store, project, main):
    write_files(project, {"CLAUDE.md": "@a.md\n", "a.md": "A.\n"})
    follow(store)
    store.save(main, RULES)
    follow(store, nested=True)
    assert followed(store, project) == {"CLAUDE.md"}
    assert store.read(str(project / "a.md")) == "A.\n"
    with pytest.raises(MemtendError, match="No client loads"):
        store.save(str(project / "a.md"), "B.\n")


def test_the_global_store_follows_nothing(project):
    with open_global(project, create=True) as shared:
        assert follow(shared) == {}


def test_what_is_about_the_folder_leaves_them_out(store, project, main, tmp_path):
    write_files(project, {f".claude/rules/{n}.md": f"Zebra {n}.\n" for n in range(6)})
    follow(store)
    store.history.mark_seen_up_to(store.history.latest)
    moment = time.time()
    for rule in (project / ".claude/rules").iterdir():
        rule.unlink()
    Path(main).write_text("Zebra.\n")
    store.prune("role")
    store.rewind(moment)
    assert contents(project) == {"CLAUDE.md": b"Zebra.\n"}
    assert store.entry("role")
    assert not [change for change in store.log() if os.path.isabs(change.path)]
    assert not store.search("zebra")
    assert not memtend.json("status")["mass_deletion"]
    assert "No entry was deleted" in memtend("restore", "--deleted", status=1).output
    for command in (["archive"], ["prune"], ["retype", "user"], ["rename", "other"]):
        assert "instruction file" in memtend(command[0], main, *command[1:], status=1).output
    memtend("export", tmp_path / "all.tar.gz", "--history")
    unpack(tmp_path / "all.tar.gz", tmp_path / "out")
    exported = b"".join(contents(tmp_path / "out").values())
    assert b"real-db" in exported
    assert b"Zebra" not in exported
    assert b"CLAUDE.md" not in exported
    store.restore(str(project / ".claude/rules/1.md"))
    assert (project / ".claude/rules/1.md").read_text() == "Zebra 1.\n"


def test_a_sync_neither_sends_nor_touches_them(store, project, main, tmp_path):
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    store.save(main, "Zebra.\n")
    memtend("sync", remote)
    sent = subprocess.check_output(["git", "-C", remote, "log", "--all", "-p"], text=True)
    assert "real-db" in sent
    assert "Zebra" not in sent
    assert "CLAUDE" not in sent
    assert contents(project) == {"CLAUDE.md": b"Zebra.\n"}


def test_an_entry_moved_into_a_rule_file_is_not_a_rename(store, project):
    rule = follow_file(store, project / ".claude/rules/role.md")
    Path(rule).parent.mkdir(parents=True)
    (store.root / "user_role.md").rename(rule)
    assert sorted(change.action for change in store.catch_up()) == ["add", "delete"]


def test_the_commands_take_its_path(project, folder, main):
    memtend("list")
    Path(main).write_text("- A secret.\n")
    latest, first = memtend.json("log", Path(main))
    assert (latest["path"], first["action"]) == (main, "found")
    assert memtend("show", main, "--version", first["id"]).stdout == RULES
    assert memtend.json("show", "CLAUDE.md")[0]["text"] == "- A secret.\n"
    memtend("restore", main, "--version", first["id"])
    assert Path(main).read_text() == RULES
    memtend("forget", main, "--yes")
    assert Path(main).read_text() == RULES
    assert [change["action"] for change in memtend.json("log", main)] == ["found"]
    with Store.open() as store:
        assert store.history.blobs.find(b"- A secret.\n") is None


def test_the_persons_edit_is_theirs_in_every_project(store, tmp_path):
    shared = write_files(claude_config_dir(), {"CLAUDE.md": "Be brief.\n"}) / "CLAUDE.md"
    (tmp_path / "blog").mkdir()
    with Store.open(write_sample(tmp_path / "other"), project=tmp_path / "blog") as other:
        follow(store)
        follow(other)
        store.save(str(shared), "Be kidn.\n")
        store.save(str(shared), "Be kind.\n")
        assert story(other, shared)[-1] == ("you", "edit")
        assert not other.history.unseen()
        # What someone else wrote in between does not become the person's word.
        shared.write_text("Be loud.\n")
        store.save(str(shared), "Be loud.\nBe quick.\n")
        assert story(other, shared)[-1] == ("outside", "edit")


def test_the_persons_edit_reaches_the_running_agent_once(hook, main, tmp_path):
    shared = write_files(claude_config_dir(), {"CLAUDE.md": "Be brief.\n"}) / "CLAUDE.md"
    hook("SessionStart")
    with Store.open() as store:
        store.save(main, RULES.replace("tabs", "spaces"))
    (tmp_path / "blog").mkdir()
    with Store.open(write_sample(tmp_path / "other"), project=tmp_path / "blog") as other:
        other.save(follow_file(other, shared), "Be kind.\n")
    told = hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    told += hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    for quote in (main, "Use tabs.", "Use spaces.", "Be kind."):
        assert told.count(quote) == 1, told
    assert "Use spaces." not in hook("UserPromptSubmit", prompt="go on")


def test_an_edit_in_another_editor_is_told_only_if_no_tool_was_running(hook, project, main):
    def told_of(files):
        write_files(project, files)
        # File times come from a coarser clock than the hooks' own.
        for name in files:
            os.utime(project / name, ns=(time.time_ns(),) * 2)
        return hook("UserPromptSubmit", prompt="go on")

    write_files(project, {"GEMINI.md": "Be brief.\n"})
    hook("SessionStart")
    assert told_of({"CLAUDE.md": RULES.replace("tabs", "spaces"), "GEMINI.md": "Be loud.\n"}) == (
        f"memtend: {main} was changed outside this session.\n"
        '  No longer: "Use tabs."\n  Now: "Use spaces."'
    )
    assert told_of({"CLAUDE.md": "An interrupted command may have written this.\n"}) == ""
    Path(main).write_text("And a finished one this.\n")
    hook("Stop", last_assistant_message="Done.")
    assert told_of({}) == ""
    hook("Stop", last_assistant_message="Done.")
    assert 'Now: "Be kind."' in told_of({"CLAUDE.md": "Be kind.\n"})


def test_a_command_is_not_credited_with_an_edit_from_before_the_prompt(hook, main):
    hook("SessionStart")
    Path(main).write_text("The person's.\n")
    hook("UserPromptSubmit", prompt="add a rule")
    Path(main).write_text("The person's.\nThe agent's.\n")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "echo x >> CLAUDE.md"})
    with Store.open() as store:
        assert story(store, main)[1:] == [("outside", "edit"), ("agent", "edit")]


def test_hooks_credit_the_agent_with_its_turn(hook, project, main):
    write_files(project, {"api/CLAUDE.md": "Nested.\n"})
    hook("SessionStart")
    hook("UserPromptSubmit", prompt="tidy the rules")
    for path in (main, project / "api/CLAUDE.md", project / ".claude/rules/new.md"):
        write_files(project, {path: "- Short.\n"})
        call = {"file_path": str(path), "content": "- Short.\n"}
        hook("PostToolUse", tool_name="Write", tool_input=call, tool_response=call)
    with Store.open() as store:
        [turn] = recent_turns(store.history, store.history.unseen())
        assert turn.prompt.line == "tidy the rules"
        changes = [change for item in turn.items for change in item.changes]
        assert [(each.actor, each.action) for each in changes] == [
            ("agent", "add"),
            ("agent", "edit"),
            ("agent", "edit"),
        ]


@pytest.mark.parametrize(
    ("command", "actor"),
    [
        ("echo x >> CLAUDE.md", "agent"),
        ("cd .. && sed -i s/a/b/ 'shop/CLAUDE.md'", "agent"),
        ("perl -pi -e s/a/b/ *.md", "agent"),
        ("cat CLAUDE.md 2>/dev/null | grep x", "outside"),
        ("echo x >> api/CLAUDE.md", "outside"),
    ],
)
def test_a_command_is_credited_if_it_names_the_file_and_may_write(hook, main, command, actor):
    hook("SessionStart")
    Path(main).write_text("Changed.\n")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": command})
    with Store.open() as store:
        assert story(store, main)[-1] == (actor, "edit")


def test_a_worktree_that_is_removed_has_deleted_nothing(store, tmp_path):
    tree = write_files(tmp_path / "tree", {"CLAUDE.md": "Branch rules.\n"})
    follow(store, tree)
    (tree / "CLAUDE.md").unlink()
    tree.rmdir()
    assert not store.catch_up()
