import os
import re
import shutil
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from memtend.agent.mcp.server import INSTRUCTIONS, Server
from memtend.folder.discovery import locate
from tests.support import REPOSITORY


def test_with_no_store_only_a_write_creates_the_clients_folder(
    connect, fact, tmp_path, monkeypatch
):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    agent, expected = connect(), locate(tmp_path).default
    assert "no memory" in agent.call("search", query="deploys")
    assert "no memory" in agent.refused("prune", entries=["deploy-window"])
    assert not expected.exists()
    agent.call("remember", **fact)
    assert "reference_deploy_window.md" in (expected / "MEMORY.md").read_text(encoding="utf-8")


def test_a_named_folder_goes_before_the_clients_project(connect, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    monkeypatch.setenv("MEMTEND_DIR", str(folder))
    assert "frontend" in connect().call("read", entry="role")
    assert "no memory" in connect(tmp_path / "other").call("read", entry="role")


def test_a_folder_that_was_removed_is_started_again(agent, folder, fact):
    agent.call("read", entry="role")
    shutil.rmtree(folder)
    agent.call("remember", **fact)
    assert (folder / "reference_deploy_window.md").exists()


@pytest.mark.anyio
async def test_parallel_calls_all_land(folder, store):
    async with Client(Server(folder)) as client, anyio.create_task_group() as calls:
        for n in range(6):
            calls.start_soon(client.call_tool, "update", {"entry": "role", "append": f"Note {n}"})
    assert sorted(re.findall(r"Note (\d)", store.read("role"))) == list("012345")


@pytest.mark.anyio
async def test_the_command_serves_over_stdio(folder, fact):
    arguments = ["-m", "memtend", "mcp", "--dir", str(folder)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(command) as client:
        assert (client.server_info.name, client.instructions) == ("memtend", INSTRUCTIONS)
        await client.call_tool("remember", fact)
        result = await client.call_tool("search", {"query": "tuesday"})
    assert result.content[0].text.startswith("reference_deploy_window.md")


@pytest.mark.anyio
async def test_the_manual_lists_every_tool_as_it_is():
    manual = (REPOSITORY / "docs/reference/mcp.md").read_text(encoding="utf-8")
    documented = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \| (reads|adds|changes) \|", manual)
    served = []
    for tool in await Server().list_tools():
        schema, hints = tool.input_schema, tool.annotations
        arguments = ", ".join(
            f"`{name}`" if name in schema.get("required", ()) else f"[`{name}`]"
            for name in schema["properties"]
        )
        writes = "changes" if hints.destructive_hint else "adds"
        served.append((tool.name, arguments or "none", "reads" if hints.read_only_hint else writes))
    assert sorted(documented) == sorted(served)
