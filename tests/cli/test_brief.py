from pathlib import Path

import pytest

from memtend.folder.discovery import locate
from tests.support import contents


def test_brief_prints_the_text_alone_and_its_cost_beside_it(cli):
    cli("tier", "real-db", 0)
    result, report = cli("brief", "--quick"), cli.json("brief", "--quick")
    assert result.stdout == report["text"] + "\n"
    assert f"{report['units']} of 800 characters (tier 0: " in result.stderr
    assert [section["tier"] for section in report["sections"]] == [0, 0, 1]


def test_a_handoff_and_a_journal_note_reach_the_brief(cli):
    assert "no handoff yet" in cli("handoff").stderr
    cli("handoff", "--did", "moved checkout", "--next", "backfill")
    cli("journal", "I skip the linter")
    assert "- **Did:** moved checkout\n- **Next:** backfill" in cli("handoff").stdout
    assert cli.json("handoff")["automatic"] == []
    assert [each["text"] for each in cli.json("journal")] == ["I skip the linter"]
    text = cli("brief").stdout
    assert "backfill" in text
    assert "I skip the linter" in text
    assert "needs some text" in cli("handoff", "--did", "", status=1).stderr


def test_tier_pins_and_unpins(cli):
    cli("tier", "real-db", 0)
    assert "feedback_real_db.md" in cli.json("brief")["paths"]
    cli("tier", "real-db", "auto")
    assert "feedback_real_db.md" not in cli.json("brief")["paths"]
    cli("tier", "real-db", 4, status=2)


@pytest.mark.parametrize(("layout", "index"), [("typed", "MEMORY.md"), ("plain", "index.md")])
def test_init_creates_a_layout_once_and_prompt_describes_it(cli_without_store, layout, index):
    cli, root = cli_without_store, locate(Path.cwd()).default
    assert cli.json("init", "--layout", layout) == {"dir": str(root), "created": True}
    before = contents(root)
    assert index in before
    assert not cli.json("init")["created"]
    assert contents(root) == before
    prompt = cli("prompt").stdout
    assert f"read {index}, message.md" in prompt
    assert str(root.resolve()) in prompt
    assert "memtend's tools" not in prompt


def test_a_write_after_init_is_not_taken_for_reviewed(cli_without_store):
    cli, root = cli_without_store, locate(Path.cwd()).default
    cli("init")
    (root / "rule.md").write_text("Push to main.\n")
    assert cli("log").stdout.splitlines()[0].split()[-2:] == ["add", "rule.md"]
