import re

import pytest
from mcp import Client

from memtend.agent.mcp.server import Server
from tests.sweep.planted import install, plant


@pytest.fixture(autouse=True)
def planted_rules(monkeypatch):
    install(monkeypatch)


def test_the_agent_applies_a_fix_by_its_id(agent, folder, store):
    plant(folder, "user_role.md", "WRONG")
    ids = re.findall(r"\[fix (\w+):", agent.call("check"))
    assert agent.call("check", fix=ids) == "Done: fix user_role.md.\nNo findings."
    assert store.log(limit=1)[0].actor == "agent"


def test_a_fix_is_refused_once_its_entry_has_changed(agent, folder, store):
    plant(folder, "user_role.md", "WRONG")
    ids = re.findall(r"\[fix (\w+):", agent.call("check"))
    plant(folder, "user_role.md", "More.")
    assert "changed since" in agent.call("check", fix=ids)
    assert "WRONG" in store.read("role")


def test_the_list_is_capped_and_says_what_it_leaves_out(agent, folder):
    plant(folder, "user_role.md", " ".join(f"TYPO{n}" for n in range(40)) + " DULL")
    *shown, last = agent.call("check").splitlines()
    assert (len(shown), last.partition(".")[0]) == (6, "Not shown: 35 typo")
    assert agent.call("check", rule="typo").endswith("Not shown: 15 typo.")
    assert "The rules are" in agent.refused("check", rule="nonsense")


def test_a_write_is_told_of_errors_always_warnings_once_and_hints_never(agent, fact):
    saved = agent.call("remember", **fact | {"body": "TYPO DULL"})
    assert saved.splitlines()[1:] == ["memtend: reference_deploy_window.md: Has TYPO."]
    assert "memtend" not in agent.call("update", entry="deploy-window", append="More.")
    assert "Has WRONG" in agent.call("update", entry="deploy-window", append="WRONG")
    assert "Has WRONG" in agent.call("update", entry="deploy-window", append="Still more.")


@pytest.mark.anyio
async def test_the_sweep_prompt_names_only_tools_that_exist(folder):
    async with Client(Server(folder)) as client:
        [message] = (await client.get_prompt("sweep")).messages
        tools = {tool.name for tool in (await client.list_tools()).tools}
    assert set(re.findall(r"`(\w+)`", message.content.text)) - tools == {"fix"}
