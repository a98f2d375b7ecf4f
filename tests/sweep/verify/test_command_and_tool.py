import json
import os
import signal
import subprocess
import sys

import anyio
import pytest
from mcp import Client

from memtend.agent.mcp.server import Server
from memtend.inbox.inbox import Inbox
from tests.agent.mcp.conftest import Agent
from tests.cli.conftest import CommandLine
from tests.platforms import needs_fifo
from tests.support import write_files
from tests.sweep.verify.conftest import (
    CLASH,
    FILES,
    HOLDS,
    STALE,
    answer,
    command,
    configure,
    install,
    sent,
)

UNSOUND = HOLDS | {"path": "gone.md"}


@pytest.fixture
def cli(shop, monkeypatch):
    monkeypatch.setenv("MEMTEND_DIR", str(shop.root))
    monkeypatch.chdir(shop.project)
    return CommandLine()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_printed_question_is_answered_in_another_process(cli, shop, tmp_path, encoding):
    question = subprocess.check_output([sys.executable, "-m", "memtend", "verify", "--print"])
    assert b"make ship" in question
    write_files(shop.root, {"mail.md": FILES["mail.md"] + "More.\n"})
    (file := tmp_path / "answer").write_text(json.dumps({"verdicts": [STALE, HOLDS]}), encoding)
    result = cli("verify", "--answer", file, "--json")
    [listed] = json.loads(result.stdout)
    assert (listed["path"], listed["verdict"], listed["proposal"]) == ("ship.md", "stale", 1)
    assert "mail.md has changed" in result.stderr


def test_the_inbox_lists_shows_and_decides_edits(cli, shop):
    answer(shop, STALE | {"why": "A \x1b[2Jscript."}, CLASH)
    listed = [(each["id"], each["kind"], each["paths"]) for each in cli.json("inbox")]
    assert listed == [(1, "edit", ["ship.md"]), (2, "edit", ["ship.md"])]
    shown = cli("inbox", "show", 1).output
    assert "+ Ship with `bin/ship`" in shown
    assert "docs/release.md: “Run bin/ship”" in shown
    assert "\x1b" not in shown + cli("inbox").output
    cli("inbox", "reject", 1)
    cli("inbox", "accept", 2, "--side", 3, status=1)
    assert cli.json("inbox", "accept", 2, "--side", 1)["paths"] == ["mail.md"]
    assert [each["state"] for each in cli.json("inbox", "--all")] == ["rejected", "accepted"]
    cli("inbox", "reopen", 1)
    assert cli.json("inbox", "accept", 1)["paths"] == ["ship.md"]


def test_a_configured_command_needs_no_terminal(cli, log):
    configure(verify={"command": command(log, STALE, HOLDS, UNSOUND)})
    assert "1 proposal, 1 confirmed, 1 unsound verdict dropped" in cli("verify").stderr
    assert [bool(cli.json("show", it)[0]["confirmed"]) for it in ("ship", "mail")] == [False, True]
    assert (cli.json("verify"), len(sent(log))) == ([], 1)


def test_a_failing_command_exits_1(cli, log):
    configure(verify={"command": command(log, then="sys.exit('Limit reached')")})
    assert "Limit reached" in cli("verify", status=1).stderr


def test_a_client_that_was_found_needs_a_yes_and_is_asked_about_once(
    cli, log, programs, monkeypatch
):
    assert "No agent was found" in cli("verify", status=1).stderr
    install(programs / "claude", log, {"result": '{"verdicts": []}'})
    assert "Nothing was sent" in cli("verify", status=1).stderr
    assert not sent(log)
    cli("verify", "--yes")
    cli("verify", "ship", status=1)
    with monkeypatch.context() as terminal:
        for module in ("verify", "output"):
            terminal.setattr(f"memtend.cli.{module}.someone_is_there", lambda: True)
        assert "read the project" in cli("verify", "ship", input="n\n", status=1).stderr
        assert len(sent(log)) == 1
        cli("verify", "ship", input="y\n")
    cli("verify", "ship")
    assert len(sent(log)) == 3


def test_the_running_agent_gets_the_question_and_gives_its_verdicts(shop):
    agent = Agent(Server(shop.root, shop.project))
    assert "Postbird sends receipts" in agent.call("verify")
    reply = agent.call("verify", verdicts=[STALE, HOLDS, UNSOUND])
    assert "1 proposal, 1 confirmed" in reply
    assert "gone.md is no entry" in reply
    assert (len(Inbox(shop).edits()), shop.read("ship.md")) == (1, FILES["ship.md"])
    assert "Nothing is due" in agent.call("verify")

    async def prompt():
        async with Client(agent.server) as client:
            return (await client.get_prompt("verify")).messages[0].content.text

    assert "`verify` tool" in anyio.run(prompt)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@needs_fifo
def test_stopping_the_command_ends_the_agent(cli, log, tmp_path, how):
    os.mkfifo(fifo := tmp_path / "started")
    hang = f"held = open({str(fifo)!r}, 'w'); os.read(os.pipe()[0], 1)"
    configure(verify={"command": command(log, then=hang)})
    with subprocess.Popen(
        [sys.executable, "-m", "memtend", "verify"],
        stderr=subprocess.PIPE,
        text=True,
        # A background job inherits an order to ignore ctrl+c.
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        with fifo.open() as held:
            process.send_signal(how)
            assert held.read() == ""
        assert "It was cancelled" in process.stderr.read()
    assert process.returncode == 1
