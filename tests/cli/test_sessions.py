import time
import tomllib

import pytest

from memtend import Sessions
from memtend.agent.auto_notes import note_unfinished
from memtend.base.paths import data_home
from memtend.base.settings import config_path
from memtend.folder.discovery import claude_config_dir
from memtend.history.agent_sessions import AgentSession
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import Catch
from tests.cli.terminal import on_terminal
from tests.sessions.transcripts import agent, person, tool, write_transcript
from tests.support import contents, write_files

SAID = "Never deploy the quokkaword service on a Friday afternoon"


@pytest.fixture
def write(tmp_path):
    return lambda session, *turns, **options: write_transcript(
        claude_config_dir() / "projects/shop", session, tmp_path, turns, **options
    )


def test_import_list_search_show_and_export_need_no_store(cli_without_store, write):
    cli = cli_without_store
    path = write("abc-1", person(SAID), agent("Noted \x1b[31m."))
    write_files(claude_config_dir(), {"settings.json": '{"cleanupPeriodDays": 7}'})
    write_files(path.parent, {"empty.jsonl": ""})
    result = cli("sessions", "import")
    assert all(part in result.stdout for part in ("1 session new", "for ever", "after 7 days"))
    assert "empty (1)" in result.stderr
    assert cli.json("sessions", "import") == []
    assert [each["session"] for each in cli.json("sessions", "list")] == ["abc-1"]
    assert cli.json("sessions", "list", "--project", "/elsewhere") == []
    assert cli.json("sessions", "search", "quokkaword")[0]["uuid"] == "abc-1-0"
    assert "Noted ␛[31m." in cli("sessions", "show", "abc").stdout
    assert cli("sessions", "export", "abc").stdout_bytes == path.read_bytes()
    assert cli.json("sessions", "status")["original_size"] == path.stat().st_size


def test_looking_creates_no_archive(cli_without_store):
    assert cli_without_store.json("sessions", "list") == []
    assert cli_without_store.json("sessions", "search", "x") == []
    assert cli_without_store.json("sessions", "status")["sessions"] == 0
    assert not Sessions.exists()


def test_a_missing_path_is_an_error(cli_without_store):
    assert "nowhere" in cli_without_store("sessions", "import", "nowhere", status=1).stderr


def test_forget_leaves_no_trace_and_is_final(cli, store, write):
    write("s1", person(SAID))
    write("s1", person(SAID), subagent="helper")
    write("s2", person("Another matter"))
    cli("sessions", "import")
    store.history.agent_sessions.put(
        AgentSession("s1", time.time(), time.time(), prompts=2, request=SAID)
    )
    note_unfinished(store, "s1")
    Inbox(store).offer([Catch("pattern", SAID, 0.9, time.time(), "s1", "s1-0", SAID, ())])
    with Sessions.open() as sessions:
        packed = sessions.database.value("SELECT data FROM chunks WHERE session = 's1'")

    def holders():
        files = {file.name: file.read_bytes() for file in data_home().rglob("*") if file.is_file()}
        return [name for name, data in files.items() if b"quokkaword" in data or packed in data]

    assert "s1.md" in holders()
    assert "--yes" in cli("sessions", "forget", "s1", status=1).stderr
    assert len(cli.json("sessions", "forget", "s1", "--yes")["copies"]) == 2
    assert holders() == []
    write("s1", person(SAID), agent("It goes on."))
    assert "forgotten (2)" in cli("sessions", "import").stderr
    assert [each["session"] for each in cli.json("sessions", "list")] == ["s2"]


def test_forget_names_a_fork(cli, write):
    write("s1", person(SAID, uuid="first"))
    write("s2", person(SAID, uuid="first"), agent("Another way."))
    cli("sessions", "import")
    assert "session s2, a fork" in cli("sessions", "forget", "s1", "--yes").stdout


def test_forgetting_an_entry_names_the_sessions_that_hold_it(cli, store, write):
    body = 'The "blue" café cluster is restarted by hand every Monday'
    path = store.add(type="project", name="blue", description="Blue", body=body).path
    write("wrote", person("Note it"), tool("Write", file=path, content=store.read(path)))
    write("other", person("What about the blue cluster?"))
    cli("sessions", "import")
    store.prune(path)
    [copy] = cli.json("forget", path, "--yes")["copies"]
    assert copy.startswith("session wrote ")


@pytest.mark.parametrize(
    ("metadata", "uuid"), [({"source": "s1#s1-0"}, "s1-0"), ({"originSessionId": "s1"}, "s1-1")]
)
def test_from_an_entry_to_its_moment(cli, store, write, metadata, uuid):
    path = store.add(type="project", name="friday", description=SAID, metadata=metadata).path
    assert "No kept session" in cli("sessions", "source", "friday", status=1).stderr
    write("s1", person(SAID), tool("Write", file=str(store.root / path)), agent("Saved."))
    cli("sessions", "import")
    assert cli.json("sessions", "source", "friday")["uuid"] == uuid
    assert cli("sessions", "source", "friday").stdout.count("▶") == 1


def test_history_knows_the_source_of_what_the_agent_added(cli, store, write):
    write("s1", person(SAID), agent("Later.", timestamp="2999-01-01T00:00:00Z"))
    store.session = "s1"
    store.add(type="project", name="friday", description=SAID)
    cli("sessions", "import")
    assert cli.json("sessions", "source", "friday")["uuid"] == "s1-0"


def test_yes_alone_does_not_agree_to_keeping(cli_without_store):
    assert "--keep-sessions" in cli_without_store("setup", "claude", "--yes").stdout
    assert not config_path().exists()
    write_files(config_path().parent, {"config.toml": '# mine\n[tui]\ntheme = "dark"\n'})
    cli_without_store("setup", "claude", "--yes", "--keep-sessions")
    text = config_path().read_text(encoding="utf-8")
    assert text.startswith('# mine\n[tui]\ntheme = "dark"\n')
    assert tomllib.loads(text)["sessions"] == {"keep": True}


@pytest.mark.parametrize(("keys", "keep"), [("y\n", True), ("\n", False)])
def test_setup_asks_once_and_says_why(keys, keep):
    with on_terminal("setup", "claude") as terminal:
        terminal.answer("Make this change?", "y\n")
        terminal.answer("Keep transcripts?", keys)
        assert terminal.finish() == 0
        assert "secret" in terminal.text
    assert tomllib.loads(config_path().read_text(encoding="utf-8")) == {"sessions": {"keep": keep}}
    with on_terminal("setup", "claude") as terminal:
        assert terminal.finish() == 0


@pytest.mark.parametrize("trace", ["note", "candidate"])
def test_a_session_that_is_not_kept_can_be_forgotten_too(cli, store, trace, monkeypatch):
    now = time.time()
    if trace == "note":
        store.history.agent_sessions.put(AgentSession("abc-1", now, now).with_request(SAID))
        note_unfinished(store, "abc-1")
    else:
        Inbox(store).offer([Catch("pattern", SAID, 0.8, now, "abc-1", "u", SAID)])
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "abc-1")
    cli("audit", "add", "--summary", "Shipped")
    copies = cli.json("sessions", "forget", "abc-1", "--yes")["copies"]
    assert "audit record" in copies[-1]
    assert not any(b"quokkaword" in data for data in contents(data_home()).values())
    cli("sessions", "forget", "abc-2", "--yes", status=1)
