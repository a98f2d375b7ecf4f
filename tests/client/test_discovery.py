import json
from pathlib import Path

import pytest

from memtend import Store
from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import locate
from memtend.machine.clients.gemini import gemini_home
from tests.agent.test_hooks import ABOUT_TESTS
from tests.cli.conftest import CommandLine
from tests.folder.setups import SETUPS, lay_out
from tests.support import entry_text, write_files, write_sample


def test_memtend_finds_the_folder_that_the_client_names(claude, tmp_path, monkeypatch):
    for number, (name, setup) in enumerate(SETUPS.items()):
        with monkeypatch.context() as patch:
            start, expected = lay_out(setup, tmp_path / str(number), patch)
            named = Path(claude.opening(start, setup.variables)["memory_paths"]["auto"])
            assert locate(start).default == named == expected, name


@pytest.mark.parametrize("client", ["gemini"])
def test_gemini_reads_the_projects_folder_and_is_seen_to_write_in_its_own(run, tmp_path):
    shop, own = tmp_path / "shop", gemini_home() / "tmp/shop/memory"
    folder = write_sample(locate(shop).default)
    CommandLine()("setup", "gemini", "--local", "--project", shop, "--yes")
    # It reads a project's settings only if that was trusted before the start.
    write_files(gemini_home(), {"trustedFolders.json": json.dumps({str(shop): "TRUST_FOLDER"})})
    habit = entry_text("habit", "A habit", "user", "Likes small diffs.")
    first, *_, last = run(
        shop,
        {"tool": "read_file", "input": {"file_path": str(folder / "reference_latency.md")}},
        {"tool": "write_file", "input": {"file_path": str(own / "habit.md"), "content": habit}},
        "Done.",
        prompt=ABOUT_TESTS,
        flags=["--yolo"],
    )
    assert "mocks hid a bad migration" in first["text"]
    assert "type: reference" in last["tool_results"][0]["text"]
    with Store.open(own) as store:
        assert [each.actor for each in store.history.of_entry("habit.md")] == ["agent"]
    assert "Likes small diffs." in run(shop)[0]["text"]
    assert not recent_failures()
