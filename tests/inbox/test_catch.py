"""`memtend catch` and `memtend inbox`, by the rules and with a stub for the model."""

import json
import os
import subprocess
import sys

import pytest

from memtend import Sessions
from memtend.agent.hooks.log import last_run
from memtend.agent.session_upkeep import keep_sessions
from tests.cli.conftest import CommandLine
from tests.inbox.models import StubModel, configure, finding
from tests.sessions.transcripts import agent, person, tool, write_transcript

RULE = "From now on, always run the linter before you commit."
TALK = [person(RULE), agent("Understood."), tool("Bash", command="make lint")]
LATER = [person("From now on, never add emojis to the changelog."), agent("I won't.")]
QUEUE = "Orders are queued in Redis."

cli = CommandLine()


@pytest.fixture(autouse=True)
def project(folder, tmp_path, monkeypatch):
    (project := tmp_path / "shop").mkdir()
    monkeypatch.setenv("MEMTEND_DIR", str(folder))
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def transcript(tmp_path, project):
    return lambda turns=TALK, session="s1", cwd=project: write_transcript(
        tmp_path / "transcripts", session, cwd, turns
    )


@pytest.fixture
def model(tmp_path):
    return StubModel(tmp_path / "model")


def test_a_path_is_caught_whatever_its_project_and_is_not_kept(transcript):
    [found] = cli.json("catch", transcript(cwd="/elsewhere"))
    assert "linter" in found["text"]
    assert (found["session"], found["uuid"], found["time"][:19]) == (
        "s1",
        "s1-0",
        "2026-03-02T09:00:00",
    )
    assert cli.json("catch", transcript()) == cli.json("inbox") == [found]
    assert not Sessions.exists()


@pytest.mark.parametrize(
    ("call", "is_settled"),
    [
        (lambda folder: tool("Write", file=f"{folder}/lint.md"), True),
        (lambda folder: tool("Bash", command=f"echo Lint >> {folder}/MEMORY.md"), True),
        (lambda _: tool("Edit", file="/elsewhere/CLAUDE.md"), True),
        (lambda _: tool("mcp__memtend__remember", name_="lint"), True),
        (lambda folder: tool("Write", file=f"{folder}/lint.md", error="Denied"), False),
        (lambda folder: tool("Bash", command=f"cat {folder}/MEMORY.md 2>/dev/null"), False),
        (lambda folder: tool("Write", file=f"{folder}/message.md"), False),
        (lambda _: tool("Write", file="/shop/docs/memory/heap.md"), False),
    ],
)
def test_a_write_to_memory_settles_its_own_turn(transcript, folder, call, is_settled):
    found = cli.json("catch", transcript([*TALK, call(folder), *LATER]))
    assert sorted("linter" in each["text"] for each in found) == [False] + [True] * (not is_settled)


def test_a_write_that_is_seen_later_withdraws_the_proposal(transcript, folder):
    assert cli.json("catch", transcript())
    cli("catch", transcript([*TALK, tool("Write", file=f"{folder}/lint.md")]))
    assert cli.json("inbox") == []


def test_without_a_path_it_reads_this_projects_kept_sessions(transcript):
    cli("sessions", "import", transcript(), transcript(LATER, "s2", "/elsewhere"))
    assert [found["session"] for found in cli.json("catch")] == ["s1"]
    assert "Read 0 sessions" in cli("catch").stderr
    cli("sessions", "import", transcript(TALK + LATER))
    assert [found["count"] for found in cli.json("catch")] == [1, 1]


def test_it_says_when_all_kept_sessions_are_of_other_projects(transcript, project):
    cli("sessions", "import", transcript(cwd="/elsewhere"))
    assert f"No kept session ran in {project}" in cli("catch").stderr
    cli("sessions", "import", transcript(LATER, "s2"))
    assert "No kept session" not in cli("catch").stderr


def test_other_files_are_reported_and_hide_nothing(transcript):
    folder = transcript().parent
    (folder / "empty.jsonl").touch()
    (folder / "broken.jsonl.zst").write_bytes(b"no")
    result = cli("catch", folder)
    assert "empty.jsonl" in result.stderr
    assert "broken.jsonl.zst" in result.stderr
    assert "linter" in result.stdout
    assert "There is no" in cli("catch", folder / "missing", status=1).stderr


def test_deciding_from_the_command_line(transcript):
    first, second = (found["id"] for found in cli.json("catch", transcript(TALK + LATER)))
    assert "s1#s1-" in cli("inbox", "show", first).stdout
    cli("inbox", "reject", first, 99, status=1)
    assert len(cli.json("inbox", "accept", first, second)["paths"]) == 3
    cli("undo")
    cli("inbox", "reject", first)
    assert [found["id"] for found in cli.json("catch", "--again", transcript(TALK))] == [second]
    cli("inbox", "reopen", first)
    assert len(cli.json("inbox")) == 2


def test_the_sweep_shows_candidates_and_check_does_not(transcript):
    before = cli("check").stdout
    cli("catch", transcript())
    assert cli("check").stdout == before
    assert "candidate" in [each["rule"] for each in cli.json("sweep")]


def test_forgetting_a_session_erases_its_candidates(transcript, store):
    cli("sessions", "import", transcript())
    assert cli.json("catch")
    cli("sessions", "forget", "s1", "--yes")
    assert not [file for file in store.home.iterdir() if b"linter" in file.read_bytes()]
    assert not cli.json("catch", "--again", transcript())


def test_the_model_gives_candidates_and_a_title(transcript, model, project):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    cli("sessions", "import", transcript([*TALK, person(f"Dana Reyes picked Redis. {token}")]))
    model.finds(finding("s1-4", "Dana Reyes chose Redis.", quote="made up"), title="Pick a queue")
    [found] = cli.json("catch")
    [call] = model.calls
    assert found["passage"].startswith("Dana Reyes picked Redis.")
    assert "Dana Reyes" in found["entities"]
    assert cli.json("sessions", "list")[0]["title"] == "Pick a queue"
    assert RULE in call["input"]
    assert token not in call["input"]
    assert "make lint" not in call["input"]
    assert call["guard"]
    assert call["cwd"] != str(project)


@pytest.mark.parametrize(
    ("output", "status", "shown"),
    [
        ("You have hit your limit.", 0, "hit your limit"),
        ("You have hit your limit.", 1, "hit your limit"),
        ("", 0, "no output"),
        ('{"error": "over quota"}', 0, "over quota"),
        ([finding("s1-0", QUEUE), finding("s1-2", QUEUE)], 0, "s1-2"),
        ([finding("invented", QUEUE)], 0, "invented"),
        ([finding("s1-0", QUEUE, kind="rumour")], 0, "kind"),
        ([finding("s1-0", QUEUE, confidence=80)], 0, "confidence"),
    ],
)
def test_a_wrong_answer_is_refused_and_the_session_stays_pending(
    transcript, model, output, status, shown
):
    cli("sessions", "import", transcript())
    model.prints(output, status) if isinstance(output, str) else model.finds(*output)
    result = cli("catch", "--json", status=1)
    assert (json.loads(result.stdout), shown in result.stderr) == ([], True)
    assert shown in cli("doctor", status=1).stdout
    model.finds(finding("s1-0", QUEUE))
    assert [found["text"] for found in cli.json("catch")] == [QUEUE]
    assert "is pending for its failure" in cli("doctor", status=1).stdout


def test_a_model_that_is_down_is_not_asked_for_every_session(transcript, model):
    paths = [transcript(session=f"s{number}") for number in range(5)]
    model.prints("Over quota", 1)
    assert "5 sessions still pending" in cli("catch", *paths, status=1).stderr
    assert len(cli.json("catch", "--rules", *paths)) == 1
    assert len(model.calls) == 3


def test_sessions_that_always_fail_do_not_hold_up_the_rest(transcript, model):
    cli("sessions", "import", *(transcript(session=f"s{number}") for number in range(5)))
    model.finds(finding("s0-0", QUEUE))
    for _ in range(2):
        cli("catch", status=1)
    assert [found["session"] for found in cli.json("inbox")] == ["s0"]


def test_a_slow_or_missing_command_fails_clearly(transcript, tmp_path):
    StubModel(tmp_path / "model", timeout=0.2).prints("", delay=60)
    assert "model.timeout" in cli("catch", transcript(), status=1).stderr
    configure("model", command=[str(tmp_path / "absent")])
    assert "Cannot find" in cli("catch", transcript(), status=1).stderr
    configure("model", command="llm -n")
    assert "model.command must be" in cli("catch", transcript(), status=1).stderr


def test_a_long_session_goes_in_parts_and_then_only_its_new_turns(transcript, tmp_path):
    model = StubModel(tmp_path / "model", max_input=2000)
    turns = [person(f"<{number}> " + '"word" ' * 900) for number in range(8)]
    cli("catch", transcript(turns))
    sent = [call["input"].strip().rpartition("\n\n")[2] for call in model.calls]
    assert max(map(len, sent)) <= 2000
    assert all(f"<{number}>" in "".join(sent) for number in range(8))
    cli("catch", transcript(turns))
    cli("catch", transcript(turns + LATER))
    [call] = model.calls[len(sent) :]
    assert "emojis" in call["input"]
    assert "<5>" not in call["input"]


def test_the_model_is_told_what_was_rejected(transcript, model):
    model.finds(finding("s1-0", QUEUE))
    cli("inbox", "reject", cli.json("catch", transcript())[0]["id"])
    model.finds()
    cli("catch", transcript(LATER, "s2"))
    assert QUEUE in model.calls[-1]["input"]


def test_ollama_is_run_only_when_configured(transcript, tmp_path, monkeypatch):
    model = StubModel(tmp_path / "bin", "ollama", command="")
    monkeypatch.setenv("PATH", str(model.folder), prepend=os.pathsep)
    cli("catch", transcript())
    assert not model.calls
    configure("model", command="ollama", name="small")
    cli("catch", "--again", transcript())
    assert model.calls[0]["arguments"][:4] == ["run", "small", "--format", "json"]


def test_the_background_step_catches_and_retries(transcript, model, store, project):
    model.prints("Over quota", 1)
    keep_sessions(store, str(project), "s1", str(transcript()))
    model.finds(finding("s1-0", QUEUE))
    keep_sessions(store, str(project), "s1", str(transcript()))
    assert [found["text"] for found in cli.json("inbox")] == [QUEUE]


def test_a_hook_does_nothing_inside_a_model_call(project):
    def hook(**variables):
        event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)}
        command = [sys.executable, "-m", "memtend", "hook"]
        environment = os.environ | variables
        return subprocess.check_output(command, input=json.dumps(event).encode(), env=environment)

    assert (hook(MEMTEND_MODEL_CALL="1"), last_run()) == (b"", None)
    assert hook()
