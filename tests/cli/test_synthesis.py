import pytest

from tests.sessions.transcripts import person, write_transcript
from tests.support import write_files
from tests.synthesis.test_synthesis import FIRST, PNPM, work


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


def patterns_of(cli, store, *accounts):
    """Each account is the summary and the actions of one day's hand-written record."""
    for day, (summary, actions) in enumerate(accounts, 2):
        listed = "".join(f"- {action}\n" for action in actions)
        text = f"## What happened\n{summary}\n\n## Actions\n{listed}"
        write_files(store.root, {f"audit/2026-03-0{day}/builder-work.md": text})
    patterns = cli.json("synthesize", "--week", "2026-03-02")["patterns"]
    assert all(len(each["evidence"]) == len(accounts) for each in patterns)
    return {each["kind"]: each for each in patterns}


def test_what_an_agent_tells_in_its_own_words_makes_patterns(cli, store):
    found = patterns_of(
        cli,
        store,
        (
            "Renamed the logo. Tests failed with ECONNREFUSED because Postgres was not running.",
            ["User corrected me: use pnpm, not npm"],
        ),
        (
            "Tuned the cache.\nWas told again to use pnpm instead of npm",
            ["pytest hit ECONNREFUSED; Postgres was not running"],
        ),
        (
            "Fixed a typo.",
            ["ECONNREFUSED, as Postgres was not running", "Correction: pnpm, never npm"],
        ),
        (
            "The user said not to use npm; use pnpm",
            ["Got ECONNREFUSED since Postgres was not running"],
        ),
    )
    assert "ECONNREFUSED" in found["error"]["text"]
    assert "pnpm" in found["correction"]["text"].lower()


def test_a_mere_mention_of_an_error_makes_none(cli, store):
    actions = [
        "Added a test for the KeyError in the invoice parser",
        "Raised the upload timeout",
    ]
    assert patterns_of(cli, store, *[("No tests failed.", actions)] * 3) == {}
