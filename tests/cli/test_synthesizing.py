import pytest

from tests.learning.test_synthesis import FIRST, PNPM, work
from tests.sessions.transcripts import person, write_transcript


@pytest.fixture
def result(cli, store):
    work(store, FIRST, PNPM)
    return cli.json("synthesize", "--week", FIRST.label)


def test_every_piece_of_evidence_opens_as_the_report_says(cli, result):
    [pattern] = result["patterns"]
    assert (0 < pattern["confidence"] < 1, result["gaps"]) == (True, [])
    assert result["recommendations"][0]["text"] == f"Make it a rule: {pattern['text']}"
    report = cli("synthesize", "--week", FIRST.label).stdout
    shown = cli("recommendations", "show", 1).stdout
    for each in pattern["evidence"]:
        assert all(f"memtend audit show {each['reference']}" in text for text in (report, shown))
        assert each["quote"] in cli("audit", "show", each["reference"]).stdout


def test_decisions_are_taken_all_or_none(cli, result):
    assert "no recommendation 9" in cli("recommendations", "dismiss", 1, 9, status=1).stderr
    assert "open" in cli("recommendations").stdout
    for verb, state in [("accept", "accepted"), ("finish", "done"), ("dismiss", "dismissed")]:
        cli("recommendations", verb, 1)
        assert cli.json("recommendations", "--all")[0]["state"] == state
    assert cli.json("recommendations") == []


def test_a_recommendation_becomes_a_procedure_and_then_a_skill(cli, result, tmp_path):
    assert "procedure first" in cli("recommendations", "skill", 1, status=1).stderr
    assert cli.json("recommendations", "procedure", 1)["paths"][0].startswith("sops/")
    written = cli.json("recommendations", "skill", 1, "--to", tmp_path)["path"]
    assert [written] == [str(file) for file in tmp_path.glob("*/SKILL.md")]


def test_an_empty_store_and_a_bad_week_are_explained(cli):
    assert "A thin week" in cli("synthesize").stdout
    assert "not a week" in cli("synthesize", "--week", "2026-W60", status=2).stderr


def test_a_procedure_takes_what_it_says_out_of_the_inbox(cli, result, tmp_path):
    other = "Always squash the commits before merging."
    said = [person(f"From now on, {result['patterns'][0]['text']}."), person(other)]
    waiting = cli.json("catch", write_transcript(tmp_path / "logs", "monday", tmp_path, said))
    assert len(waiting) == 2
    cli("recommendations", "procedure", 1)
    assert [each["text"] for each in cli.json("inbox")] == [other]
