import os

import pytest

from tests.support import contents, entry_text, save_like_the_agent, write_files

TOKEN = "gh" + "p_" + "a1B2c3D4e5F6" * 3


def test_remember_writes_an_indexed_entry_as_the_agent(agent, store, fact, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    assert agent.call("remember", **fact) == "Saved reference_deploy_window.md."
    assert store.entry("deploy-window").indexed
    assert [(c.actor, c.session) for c in store.log("deploy-window")] == [("agent", "s1")]


def test_a_near_duplicate_is_saved_and_pointed_out(agent, fact):
    agent.call("remember", **fact)
    answer = agent.call("remember", **fact | {"name": "deploy-day"})
    assert "Saved reference_deploy_day.md" in answer
    assert "Near-duplicate: reference_deploy_window.md" in answer


def test_another_value_is_pointed_out_as_differing(agent, fact):
    agent.call("remember", **fact | {"body": "Keep the export files for 14 days."})
    other = {"name": "deploy-day", "body": "Keep the export files for 60 days."}
    answer = agent.call("remember", **fact | other)
    assert "Differs from reference_deploy_window.md: Keep the export files for 14 days." in answer
    assert "Near-duplicate" not in answer


def test_a_name_is_never_given_twice(agent, folder, fact):
    agent.call("remember", **fact)
    before = contents(folder)
    assert agent.call("remember", **fact).startswith("Already saved")
    assert "`update`" in agent.refused("remember", **fact | {"body": "Fridays."})
    assert contents(folder) == before


def test_remember_says_when_the_index_line_will_not_load(agent, folder, fact):
    write_files(folder, {"MEMORY.md": "".join(f"- [{n}]({n}.md)\n" for n in range(250))})
    assert "will not load" in agent.call("remember", **fact)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"type": "note"}, "user, feedback"),
        ({"body": " "}, "Fill in"),
        ({"text": "x"}, "It takes"),
        ({"description": "word " * 200}, "at most 500"),
    ],
)
def test_a_bad_call_says_how_to_fix_it(agent, fact, change, hint):
    assert hint in agent.refused("remember", **fact | change)


def test_every_tool_that_writes_text_refuses_a_secret(agent, folder, fact):
    before = contents(folder)
    for tool, arguments in [
        ("remember", fact | {"body": f"Use {TOKEN}"}),
        ("remember", fact | {"description": TOKEN}),
        ("update", {"entry": "role", "append": TOKEN}),
        ("handoff", {"next": TOKEN}),
        ("journal", {"text": TOKEN}),
    ]:
        message = agent.refused(tool, **arguments)
        assert "GitHub token" in message
        assert TOKEN not in message
    assert contents(folder) == before


def test_a_key_is_refused_when_only_the_description_says_what_it_is(agent, fact):
    key = {"description": "Access key for billing", "body": "bil_" + "7c0e5d19a4b3" * 4}
    assert "API key" in agent.refused("remember", **fact | key)


def test_update_can_take_a_secret_out_but_not_complete_one(agent, folder):
    write_files(folder, {"ci.md": entry_text("ci", "CI", body=f"{TOKEN}\npassword: TBD\n")})
    agent.call("update", entry="ci", append="Rotate it.")
    assert "secret" in agent.refused("update", entry="ci", old_text="TBD", new_text="x9Kq2" * 3)
    agent.call("update", entry="ci", old_text=TOKEN, new_text="In the vault.")
    assert TOKEN not in (folder / "ci.md").read_text()


def test_update_keeps_line_endings_and_a_change_it_has_not_seen(agent, folder):
    def text(body):
        return entry_text("role", "Role", body=body).replace("\n", "\r\n")

    agent.call("read", entry="role")
    save_like_the_agent(folder / "user_role.md", text("Theirs.\nOne\ntwo.\n"))
    agent.call("update", entry="role", old_text="One\ntwo.", new_text='["a"]', append="More.")
    assert contents(folder)["user_role.md"].decode() == text('Theirs.\n["a"]\n\nMore.\n')


@pytest.mark.parametrize(
    "change",
    [
        {"description": "Slow routes"},
        {"old_text": "Dashboard of API response times", "new_text": "Slow routes"},
    ],
)
def test_the_index_line_follows_the_description(agent, store, change):
    agent.call("update", entry="latency-board", **change)
    assert store.entry("latency-board").description == "Slow routes"
    assert "(reference_latency.md) — Slow routes\n" in store.read("MEMORY.md")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({}, "Give old_text"),
        ({"new_text": "Everything."}, "use append"),
        ({"old_text": "Gone since.", "append": "More."}, "Read it again"),
        ({"old_text": "---", "new_text": "+"}, "2 times"),
        ({"old_text": "Explain frontend ideas fully."}, "empty"),
        ({"old_text": "user\n---", "new_text": "user"}, "header"),
        ({"entry": "MEMORY.md", "description": "Index"}, "no description"),
        ({"entry": "self_observation.md", "old_text": "Hasty"}, "append-only"),
    ],
)
def test_update_refuses_what_would_do_damage(agent, folder, arguments, hint):
    before = contents(write_files(folder, {"self_observation.md": "Hasty, twice.\n"}))
    assert hint in agent.refused("update", **{"entry": "role"} | arguments)
    assert contents(folder) == before


def test_retype_names_the_new_path(agent, store):
    assert "now project_latency.md" in agent.call("retype", entry="latency-board", type="project")
    assert store.entry("project_latency.md").type == "project"


def test_prune_is_all_or_nothing_and_can_be_taken_back(agent, folder, store):
    before = contents(folder)
    agent.refused("prune", entries=["real-db", "nonesuch"])
    assert contents(folder) == before
    assert agent.call("prune", entries=["real-db"]) == "Done: prune feedback_real_db.md."
    assert "was deleted" in agent.refused("read", entry="real-db")
    store.restore("real-db")
    assert contents(folder) == before


def test_the_handoff_and_the_journal_reach_the_brief(agent):
    agent.call("handoff", did="Moved checkout", next="Backfill old orders")
    agent.call("journal", text="I skip the linter")
    brief = agent.call("brief")
    assert "Backfill old orders" in brief
    assert "I skip the linter" in brief
    agent.refused("handoff")


def test_remember_writes_cues_under_metadata_and_update_replaces_them(agent, store, folder, fact):
    agent.call("remember", **fact, when=["ship it", "release, today"], commands=["make ship*"])
    file = folder / "reference_deploy_window.md"
    assert '  when: [ship it, "release, today"]\n  commands: [make ship*]\n---' in file.read_text()
    os.utime(file, (1e9, 1e9))
    agent.call("update", entry="deploy-window", commands=[], files=["*.tf"])
    entry = store.entry("deploy-window")
    assert (len(entry.when), entry.commands, entry.files) == (2, (), ("*.tf",))
    assert file.stat().st_mtime == 1e9
    assert "already says" in agent.call("update", entry="deploy-window", files=["*.tf"])


def test_harmful_cues_are_refused(agent, folder, fact):
    before = contents(folder)
    assert "secret" in agent.refused("remember", **fact, commands=[f"gh auth {TOKEN}"])
    assert "every call" in agent.refused("remember", **fact, files=["**"])
    assert "not an entry" in agent.refused("update", entry="MEMORY.md", when=["always"])
    assert contents(folder) == before
