"""Everything that a release wrote still opens, whole."""

from importlib.metadata import version

import pytest

from memtend import Sessions, Store
from memtend.sweep.runner import run_checks
from tests.formats.fixture import FIXTURES, query
from tests.formats.story import SETTINGS, WEEK, cli
from tests.support import contents, entry_text, write_files

KEPT_SESSIONS = {"monday", "tuesday", "wednesday", "thursday"}


def test_this_release_has_a_fixture():
    file = FIXTURES / f"{version('memtend')}.tar.xz"
    assert file.exists(), "run `python -m tests.formats.fixture`"


def test_an_old_database_ends_up_with_the_tables_of_a_new_one(machine, store_home, monkeypatch):
    def schemas(home):
        with Store.open() as store, Sessions.open():
            files = (home / "stores.db", home / "sessions.db", store.home / "history.db")
            return [set(query(file, "SELECT name, sql FROM sqlite_schema")) for file in files]

    old = schemas(machine / "memtend")
    monkeypatch.setenv("MEMTEND_HOME", str(machine / "new"))
    assert old == schemas(machine / "new"), "append a migration; see docs/reference/formats.md"


def test_the_registry_keeps_ids_projects_and_adoptions(machine, store_home):
    with Store.open() as store:
        assert (store.id, store.project.name) == (store_home.name, "shop")
        assert store.registry.adoptions()[machine / "former"].adopter == store.root
    listed = {each["dir"]: each for each in cli.json("stores")}
    assert listed[str(machine / "former")]["findings"] is not None


def test_a_lost_registry_is_rebuilt_from_the_labels(machine, store_home):
    (machine / "memtend/stores.db").unlink()
    with Store.open() as store:
        assert store.id == store_home.name


def test_history_has_every_version_and_the_undo_stack(machine):
    before = contents(machine / "memory")
    with Store.open() as store:
        assert store.catch_up() == []
        texts = {each.id: store.history.text(each.after) for each in store.log() if each.after}
        assert all(texts.values())
        first = store.log("role")[-1]
        assert "new to React" in store.read("role", first.id)
        assert store.log("payments")[-1].path == "project_checkout.md"
        assert contents(machine / "memory") == before
        store.undo()
        assert store.entry("no-force-push").indexed


@pytest.mark.parametrize("machine", [FIXTURES / "0.1.0.tar.xz"], indirect=True)
def test_what_the_folder_held_at_the_upgrade_is_briefed_as_before(machine):
    """That release left an unseen edit of the user entry, and never saw the second one."""

    def plant(name):
        text = entry_text(name, f"About {name}", "user", f"The body of {name}.")
        write_files(machine / "memory", {f"{name}.md": text})

    plant("earlier")
    assert {"user_role.md", "earlier.md"} <= set(cli.json("brief")["paths"])
    plant("later")
    text = cli.json("brief")["text"]
    assert "later.md (just now, not yet reviewed)" in text
    assert "The body of later" not in text
    assert "The body of earlier" in text


def test_history_has_the_usage_and_the_decisions(machine):
    with Store.open() as store:
        assert store.history.usage.tally("feedback_real_db.md").recalls == 1
        assert store.history.agent_sessions.get("saturday").prompts == 1
        assert store.history.decisions.quiet()
        assert ("not-indexed", "stray.md") not in {
            (each.rule, each.path) for each in run_checks(store).findings
        }
    assert "accepted" in {each["state"] for each in cli.json("inbox", "--all")}
    assert cli.json("recommendations", "show", 1)["state"] == "accepted"


def test_sessions_give_their_bytes_back_and_the_forgotten_stay_so(machine):
    with Sessions.open() as sessions:
        for session in KEPT_SESSIONS:
            original = (machine / f"transcripts/{session}.jsonl").read_bytes()
            assert b"".join(sessions.export(session)) == original
        assert [hit.session for hit in sessions.search("card number")] == ["thursday"]
        sessions.import_files([machine / "transcripts"])
        assert {info.session for info in sessions.list()} == KEPT_SESSIONS


def test_audit_records(machine):
    records = {each["automatic"]: each for each in cli.json("audit", "list")}
    assert (records[True]["session"], records[True]["files"]) == ("monday", ["basket.py"])
    assert records[False]["decisions"] == [
        {"text": "Store prices as cents", "options": ["Floats"], "why": "Rounding"}
    ]
    assert records[False]["notes"] == [{"to": "all", "text": "Refunds are next"}]
    cli("audit", "validate")


def test_a_synthesis_is_written_again_around_the_persons_notes(store_home):
    assert "pnpm" in cli.json("synthesize", "--week", WEEK)["patterns"][0]["text"]
    report = (store_home / f"synthesis/{WEEK}.md").read_text(encoding="utf-8")
    assert report.endswith("A note of my own.\n")
    assert report.count("## Patterns") == 1


def test_handoff_notes_and_the_journal(machine, store_home):
    query(store_home / "history.db", "DELETE FROM visits")  # Or the note could come from there.
    handoff = cli.json("handoff")
    assert "Backfill old orders" in handoff["text"]
    [note] = handoff["automatic"]
    assert note["session"] == "saturday"
    assert "mock the database" in note["text"]
    assert [each["text"] for each in cli.json("journal")] == ["I forget to run the migrations"]


@pytest.mark.parametrize("has_history", [True, False])
def test_an_archived_entry_returns_with_its_line(machine, monkeypatch, has_history):
    if not has_history:
        monkeypatch.setenv("MEMTEND_HOME", str(machine / "new"))
    cli("restore", "latency-board")
    line = "- [Latency board](reference_latency.md) — where to look when the API is slow\n"
    assert line in cli("show", "MEMORY.md").stdout


def test_an_export_imports_on_another_machine(machine, monkeypatch):
    monkeypatch.setenv("MEMTEND_HOME", str(machine / "new"))
    monkeypatch.setenv("MEMTEND_DIR", str(machine / "copy"))
    cli("import", machine / "export.tar")
    assert contents(machine / "copy") == contents(machine / "memory")
    assert (
        "new to React" in cli("show", "role", "--version", cli.json("log", "role")[-1]["id"]).stdout
    )
    assert {each["session"] for each in cli.json("sessions", "list")} == KEPT_SESSIONS
    assert len(cli.json("audit", "list")) == 2


def test_a_sync_goes_on_where_it_left_off(machine):
    cli("prune", "stray")
    result = cli.json("sync")
    assert (result["received"], result["sent"], result["conflicts"]) == ([], ["stray.md"], [])


def test_a_remote_gives_another_machine_the_texts_and_their_ages(machine, monkeypatch):
    monkeypatch.setenv("MEMTEND_HOME", str(machine / "new"))
    cli("sync", machine / "remote.git", "--dir", copy := machine / "copy")
    assert contents(copy) | {"chart.png": b"\x89PNG\0"} == contents(machine / "memory")
    original = (machine / "memory/payments.md").stat().st_mtime
    assert (copy / "payments.md").stat().st_mtime == pytest.approx(original, abs=0.001)


def test_a_set_up_is_recognised_and_taken_out_again(machine):
    cli("setup", "claude", "--remove", "--yes")
    assert (machine / "claude/settings.json").read_bytes() == SETTINGS
    assert not any(b"memtend" in file.read_bytes() for file in machine.glob("claude/*.json"))


def test_the_config_is_still_understood(machine):
    assert cli.json("brief")["budget"] == 5000
    assert "config.toml" not in cli("check").stderr
