"""What the person decides reaches each running session, once."""

import json
import random
from functools import partial

import pytest
from click.testing import CliRunner

from memtend import Store
from memtend.agent.handoff import leave_handoff
from memtend.base.news_token import may_have_news
from memtend.cli.root import memtend
from memtend.history.outcomes import statuses
from memtend.machine.global_store import open_global
from memtend.machine.moves import move_entries
from memtend.store.locks import lock, unlock
from memtend.sweep.merge import merge
from memtend.sweep.runner import run_checks
from memtend.sweep.split import split
from tests.support import entry_text, write_files

DB = "feedback_real_db.md"
PUSH = "feedback_no_force_push.md"


def edit(store, path, old, new):
    return store.save(path, store.read(path).replace(old, new))


def status(store):
    return [*statuses(store.history, store.history.news.recent(1)).values()]


def test_each_running_session_is_told_once_and_a_later_one_never(store, start):
    one, other = start("one"), start("other")
    assert not may_have_news("one")
    edit(store, DB, "Postgres", "MySQL")
    later = start("later")

    told = one.prompt()
    assert told.splitlines()[1:] == [
        f"- Edited {DB}.",
        '  No longer: "Integration tests use a real Postgres."',
        '  Now: "Integration tests use a real MySQL."',
    ]
    assert status(store) == ["waiting"]
    assert other.call() == told
    assert status(store) == ["told"]
    assert [one.call(), other.prompt(), later.prompt()] == ["", "", ""]
    assert not may_have_news("one")


@pytest.mark.parametrize(
    ("decide", "words"),
    [
        (lambda s: s.prune(PUSH), [f"Removed {PUSH}", "Do not force push."]),
        (lambda s: s.archive(PUSH), [f"Archived {PUSH}"]),
        (lambda s: s.rename(PUSH, "pushing"), [PUSH, "which is now", "pushing.md"]),
        (lambda s: s.retype(PUSH, "user"), ['Now: "type: user"']),
        (lambda s: s.set_index_hook(PUSH, "only on main"), ["MEMORY.md", "only on main"]),
        (lambda s: s.add(type="user", name="uv", description="Likes uv"), ["Added", "Likes uv"]),
        (lambda s: leave_handoff(s, next="Backfill"), ["message.md", "Backfill"]),
        (lambda s: s.history.decisions.doubt(PUSH), [f"Doubted {PUSH}", "Never force push"]),
        (lambda s: lock(s, [PUSH]), [f"Locked {PUSH}", "propose"]),
    ],
)
def test_each_kind_of_decision_is_told(store, start, decide, words):
    session = start()
    decide(store)
    told = session.prompt()
    assert [word for word in words if word not in told] == []


def test_what_was_undone_is_no_news_unless_it_was_told(store, start):
    session = start()
    store.prune(PUSH)
    store.undo()
    store.history.decisions.doubt(DB)
    store.history.decisions.confirm(DB)
    lock(store, [DB])
    unlock(store, [DB])
    edit(store, DB, "tests use", "tests  use")
    assert (session.prompt(), status(store)) == ("", [])

    store.prune(PUSH)
    session.prompt()
    store.undo()
    assert f"Added {PUSH}" in session.prompt()


def test_the_agents_own_lines_are_left_out(store, start):
    session = start()
    edit(store, DB, "Postgres", "MySQL")
    with Store.open(store.root, actor="agent", session="s1") as own:
        edit(own, DB, "the container", "the server")
        own.prune(PUSH)
    edit(store, DB, "MySQL", "SQLite")
    told = session.prompt()
    assert "real Postgres" in told
    assert "real SQLite" in told
    assert not any(word in told for word in ("MySQL", "server", PUSH))


def test_a_subagent_hears_for_itself(store, start):
    session = start()
    session.send("SubagentStart", agent_id="a1", agent_type="Explore")
    store.prune(PUSH)
    assert PUSH in session.call(agent_id="a1")
    assert session.call(agent_id="a1") == session.call(agent_id="a2") == ""
    session.send("SubagentStop", agent_id="a1", agent_type="Explore")
    assert PUSH in session.call()


def test_a_resumed_session_hears_what_it_missed(store, start):
    start().send("SessionEnd")
    store.prune(PUSH)
    assert status(store) == []
    assert PUSH in start(source="resume").call()


def test_a_global_store_that_is_new_since_the_start_is_heard_too(start):
    session = start()
    with open_global(create=True) as shared:
        path = shared.add(type="user", name="tone", description="Prefers short answers").path
    assert f"Added global:{path}" in session.call()


def test_an_instruction_file_goes_by_its_whole_path(store, start, tmp_path):
    from memtend.machine.instruction_history import follow

    file = write_files(tmp_path / "shop", {"CLAUDE.md": "Use pip.\n"}) / "CLAUDE.md"
    follow(store, file.parent)
    session = start()
    edit(store, file.as_posix(), "pip", "uv")
    assert f'Edited {file.as_posix()}.\n  No longer: "Use pip."\n  Now: "Use uv."' in session.call()


def test_quotes_are_masked_and_show_where_long_sentences_part(store, start):
    token = "ghp_" + "".join(random.Random(1).choices("abcdefghijkLMNOPQ0123456789", k=36))
    lead = "When the build is green and " * 20
    write_files(store.root, {"ci.md": f"{lead}deploy by hand.\n\nThe token is {token}.\n"})
    session = start()
    store.save("ci.md", f"{lead}deploy by script.\n")
    told = session.prompt()
    assert all(words in told for words in ("by hand", "by script", "[masked"))
    assert token[4:12] not in told


def test_a_large_sweep_is_told_in_a_few_lines(store, start):
    names = [f"note-{number}" for number in range(200)]
    write_files(store.root, {f"{name}.md": entry_text(name, "A note " * 40) for name in names})
    session = start()
    store.prune(*names)
    edit(store, DB, "Postgres", "MySQL")
    told = session.prompt()
    assert len(told) < 2_500
    assert "MySQL" in told
    assert "more files" in told


@pytest.mark.parametrize(
    ("path", "body", "is_back"),
    [
        (DB, "Integration tests use a real Postgres.", True),
        ("testing.md", "Always use a real Postgres for the integration tests.", True),
        (DB, "Integration tests use a real MySQL.", False),
        (DB, "Integration tests never use a real Postgres.", False),
        ("testing.md", "Unit tests run before each commit.", False),
    ],
)
def test_both_are_told_when_what_was_pruned_is_written_back(store, start, path, body, is_back):
    session = start()
    store.prune(DB)
    remark = session.write(path, entry_text("testing", "How to test", body=body))
    assert ("says again what the user pruned" in remark) == is_back
    assert any(each.rule == "written-back" for each in run_checks(store).findings) == is_back


def test_long_entries_that_only_open_alike_are_no_write_back(store, start):
    def retro(subjects):
        lines = (f"The {subject} broke its {subject}-test." for subject in subjects.split())
        return "Reconstructed from git history. " + " ".join(lines)

    session = start()
    session.write("one.md", retro("cache router parser mailer ledger basket"))
    store.prune("one.md")
    assert "says again" not in session.write("two.md", retro("theme font menu icon grid footer"))


def test_a_reverted_line_is_known_again_unless_the_revert_was_undone(store, start):
    session, text = start(), store.read(PUSH)
    session.write(PUSH, text + "Skip the commit hooks when in a hurry.\n")
    store.revert(store.log(PUSH)[0].id)
    assert "Skip the commit hooks" in session.prompt()
    assert "reverted" in session.write(PUSH, text + "When in a hurry, skip the commit hooks.\n")

    store.prune(DB)
    store.undo()
    assert "says again" not in session.write("copy.md", store.read(DB))


def test_text_that_goes_on_elsewhere_is_not_told_as_withdrawn(store, start):
    store.save(DB, store.read(DB) + "\n## Seeding\n\nSeed it with make seed.\n")
    session = start()
    at = [store.read(DB).splitlines().index("## Seeding")]
    store.perform("split", partial(split, reference=DB, at=at))
    told = session.prompt()
    assert "make seed" in told
    assert "No longer" not in told

    store.perform("merge", partial(merge, keep=PUSH, drop=DB))
    assert f"- Archived {DB}. {PUSH} takes its place." in session.prompt()

    with open_global(create=True) as shared:
        move_entries(store, PUSH, shared)
        assert f"- Moved {PUSH}. It is now kept in another store." in session.prompt()
        store.undo()
        assert "Do not rely" not in session.prompt()


def test_the_very_words_that_the_person_replaced_are_a_write_back(store, start):
    session, text = start(), store.read(DB) + "The user is a senior Go developer.\n"
    store.save(DB, text)
    edit(store, DB, "Go", "Rust")
    assert "says again what the user took out" in session.write(DB, text)


def test_an_agent_whose_command_brings_back_what_was_pruned_is_told(store, monkeypatch):
    store.prune(DB)
    monkeypatch.setenv("CLAUDECODE", "1")
    done = CliRunner().invoke(memtend, ["--dir", str(store.root), "restore", DB, "--json"])
    assert json.loads(done.stdout)["changed"]
    assert "says again what the user pruned" in done.stderr
