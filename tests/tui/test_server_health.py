import pytest

from memtend.agent.hooks import server_health
from memtend.agent.setup.items import items_for
from memtend.agent.setup.launcher import this_install
from memtend.agent.setup.plan import apply_edits, plan_install
from memtend.folder.discovery import claude_config_dir
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


async def test_a_silent_server_is_named_and_a_lock_gets_a_hook_of_its_own(store):
    apply_edits(plan_install(items_for("claude", this_install("claude"))))
    server_health.note_silence()
    async with drive(store) as ui:
        await ui.sees("MCP server did not answer")
        await ui.press(".", "K")
        await ui.sees("A hook in")
    assert "--only-stop" in (claude_config_dir() / "settings.json").read_text()
