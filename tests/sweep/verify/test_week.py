import json
import time

import pytest

from memtend import Sessions
from memtend.audit.writer import add_record
from memtend.base.clock import HOUR
from memtend.base.settings import config_path
from memtend.synthesis.week import Week
from tests.cli.conftest import CommandLine
from tests.sessions.transcripts import agent, person, tool
from tests.support import contents
from tests.sweep.verify.conftest import command as logging_agent
from tests.sweep.verify.conftest import configure, sent
from tests.synthesis.weeks import add_session

WEEK = Week.of(time.time()).previous
TOKEN = "ghp_" + "q7W2e9R4t6Y1" * 3
REMARK = "the warehouse only takes pallets before noon"
MEMORY = {
    "kind": "learning",
    "text": "Pallets must reach the warehouse by noon.",
    "confidence": 0.99,
    "uuid": "talk-1",
    "quote": "only takes pallets before noon",
}


@pytest.fixture
def cli(shop, monkeypatch):
    monkeypatch.setenv("MEMTEND_DIR", str(shop.root))
    monkeypatch.chdir(shop.project)
    turns = [person(f"{REMARK}, log in with {TOKEN}"), tool("Bash", command="cat a-private-file")]
    add_session(shop, "talk", WEEK.start + HOUR, *turns, agent("I see."))
    return CommandLine()


@pytest.fixture
def advice(shop):
    summary = "Waited twenty minutes for the label printer."
    record = add_record(shop, session="talk", time=WEEK.start + HOUR, summary=summary)
    evidence = [{"reference": record.reference, "quote": "minutes for the label printer"}]
    return {"text": "Fake the label printer in tests.", "evidence": evidence}


def use_agent(log, answer):
    then = f"print({json.dumps(answer)!r})"
    configure(verify={"command": logging_agent(log, then=then)}, catch={"auto_accept": 0.5})


def verify(cli, *arguments, **options):
    return cli("verify", "--week", "last", *arguments, **options)


def give(cli, tmp_path, status=0, **answer):
    (file := tmp_path / "answer").write_text(f"Here it is:\n```json\n{json.dumps(answer)}\n```")
    return verify(cli, "--answer", file, "--json", status=status)


def test_no_session_goes_without_a_request_and_a_yes(cli, tmp_path, advice):
    use_agent(log := tmp_path / "log", {"memories": [MEMORY]})
    for flag in ("--sessions", "--advise"):
        offer = verify(cli, flag, status=1).stderr
        assert "session" in offer
        assert "Nothing was sent" in offer
    assert sent(log) == []
    cli("verify", "--yes")
    [(_, question)] = sent(log)
    assert "pallets" not in question
    assert "printer" not in question


def test_one_run_reads_the_sessions_advises_and_verifies(cli, shop, tmp_path, advice):
    before = contents(shop.root)
    use_agent(log := tmp_path / "log", {"memories": [MEMORY], "recommendations": [advice]})
    listed = json.loads(verify(cli, "--sessions", "--advise", "--yes", "--json").stdout)
    [(_, week), (_, entries)] = sent(log)
    assert all(part in week for part in (REMARK, "label printer", "What cost time", "mail.md"))
    assert not any(part in week for part in (TOKEN[:12], "a-private-file"))
    assert REMARK not in entries
    [waiting], [advised] = cli.json("inbox"), cli.json("recommendations")
    assert [(it["verdict"], it["proposal"], it["recommendation"]) for it in listed] == [
        ("advice", None, advised["id"]),
        ("unwritten", waiting["id"], None),
    ]
    assert (waiting["session"], waiting["passage"]) == ("talk", MEMORY["quote"])
    assert (advised["by_model"], len(advised["evidence"])) == (True, 1)
    assert contents(shop.root) == before
    assert "Nothing is due" in verify(cli, "--sessions", "--yes").stderr


def test_a_failed_agent_leaves_the_sessions_unread(cli, tmp_path):
    configure(verify={"command": logging_agent(tmp_path / "log", then="sys.exit('No quota')")})
    assert "No quota" in verify(cli, "--sessions", "--yes", status=1).stderr
    assert REMARK in verify(cli, "--sessions", "--print").stdout


def test_printed_questions_keep_to_their_size_and_go_on_after_each_answer(cli, shop, tmp_path):
    turns = [person(f"Crate {n} holds {'straw ' * 100}") for n in range(12)]
    add_session(shop, "long", WEEK.start + 2 * HOUR, *turns)
    configure(verify={"max_input": 5_000})
    questions = []
    for _ in range(12):
        if question := verify(cli, "--sessions", "--print").stdout:
            questions.append(question)
            give(cli, tmp_path, memories=[])
    assert all(len(it) <= 5_001 for it in questions)
    assert ["".join(questions).count(f"Crate {n} ") for n in range(12)] == [1] * 12


def test_what_is_not_borne_out_is_dropped_and_the_rest_stands(cli, tmp_path, advice):
    [cited] = advice["evidence"]
    wrong = [
        {"quote": "takes crates after dark"},
        {"quote": " "},
        {"uuid": "talk-0"},
        {"kind": "x"},
    ]
    from_a_tool = {"uuid": "talk-2", "quote": "a-private-file"}
    unfounded = [[], [cited | {"quote": "hours for the oven"}], [cited | {"reference": "../a"}]]
    result = give(
        cli,
        tmp_path,
        memories=[*(MEMORY | it for it in (*wrong, from_a_tool)), None, MEMORY],
        recommendations=[*(advice | {"evidence": it} for it in unfounded), advice],
    )
    assert [it["why"] for it in json.loads(result.stdout)] == [advice["text"], MEMORY["text"]]
    assert result.stderr.count("Dropped") == 9
    assert "wrong shape" in give(cli, tmp_path, status=1, memories="none").stderr


def test_a_mention_of_a_file_is_disarmed_and_can_still_be_quoted(cli, shop, tmp_path):
    add_session(shop, "at", WEEK.start + 2 * HOUR, person("Rates are kept in\n@docs/rates.csv"))
    question = verify(cli, "--sessions", "--print").stdout
    assert "@docs" not in question
    copied = question[question.index("docs/rates.csv") - 1 :][:15]
    give(cli, tmp_path, memories=[MEMORY | {"uuid": "at-1", "quote": copied}])
    assert [it["passage"] for it in cli.json("inbox")] == ["@docs/rates.csv"]


def test_dismissed_advice_does_not_return(cli, tmp_path, advice):
    give(cli, tmp_path, recommendations=[advice])
    cli("recommendations", "dismiss", cli.json("recommendations")[0]["id"])
    assert f"dismissed: {advice['text']}" in verify(cli, "--advise", "--print").stdout
    give(cli, tmp_path, recommendations=[advice | {"text": "Stop waiting for hardware."}])
    assert cli.json("recommendations") == []


def test_advice_goes_with_the_session_that_it_quotes(cli, shop, tmp_path, advice):
    give(cli, tmp_path, recommendations=[advice])
    with Sessions.open() as sessions:
        sessions.forget("talk")
    assert cli.json("recommendations") == []
    assert not any("printer" in it.read_text() for it in shop.home.glob("synthesis/*"))


def test_the_standing_questions_are_the_persons_to_edit(cli):
    assert REMARK not in verify(cli, "--advise", "--print").stdout
    file = config_path().with_name("adviser.md")
    assert "What cost time" in file.read_text()
    file.write_text("Is {this} worth a café?\r\n", encoding="utf-8-sig")
    question = verify(cli, "--advise", "--print").stdout
    assert "\nIs {this} worth a café?\n" in question
    assert "What cost time" not in question
