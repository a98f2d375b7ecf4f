import os
import threading
from pathlib import Path

import pytest

from memtend.base.errors import MemtendError
from memtend.inbox.inbox import Inbox
from memtend.machine.model import configured_model
from memtend.sweep.verify.run import agree, plan, run
from tests.platforms import needs_fifo
from tests.support import entry_text, write_files
from tests.sweep.verify.conftest import (
    FILES,
    HOLDS,
    STALE,
    answer,
    command,
    configure,
    install,
    sent,
)


def add_many(store, count=12):
    filler = "Plain words that every one of them has. " * 25
    files = {f"n{n:02}.md": entry_text(f"n{n:02}", "a note", body=filler) for n in range(count)}
    write_files(store.root, files)


def test_a_command_gets_the_whole_folder_in_the_project_and_is_not_asked_again(shop, log):
    configure(verify={"command": command(log, STALE, HOLDS)})
    assert configured_model() is None
    result = run(shop, plan(shop))
    [(cwd, question)] = sent(log)
    assert Path(cwd) == shop.project
    assert all(text in question for text in FILES.values())
    assert (result.done, result.proposals, result.error) == (2, [1], "")
    Inbox(shop).accept(1)
    assert plan(shop).questions == []
    assert plan(shop, ["mail"]).paths == ["mail.md"]


def test_the_model_command_serves_if_there_is_no_other(shop, log):
    configure(model={"command": command(log, HOLDS)})
    assert run(shop, plan(shop)).outcomes[0].confirmed


@pytest.mark.parametrize("change", ["entry", "evidence", "doubt"])
def test_an_entry_is_due_again_when_something_changes(shop, change):
    answer(shop, HOLDS, HOLDS | {"path": "ship.md", "evidence": []})
    assert plan(shop).paths == []
    if change == "entry":
        write_files(shop.root, {"mail.md": FILES["mail.md"] + "More.\n"})
    elif change == "evidence":
        write_files(shop.project, {"docs/release.md": "Releases are automatic.\n"})
    else:
        shop.history.decisions.doubt("mail.md")
    assert plan(shop).paths == ["mail.md"]
    answer(shop, HOLDS | {"evidence": []})
    assert plan(shop).paths == []


def test_an_entry_whose_verdict_was_unsound_stays_due(shop, log):
    configure(verify={"command": command(log, STALE | {"evidence": [{"file": "x", "quote": "y"}]})})
    assert "1 unsound verdict dropped" in run(shop, plan(shop)).summary
    assert len(plan(shop).paths) == 2
    configure(verify={"command": command(log, STALE | {"verdict": "odd"}, HOLDS)})
    run(shop, plan(shop))
    assert plan(shop).paths == ["ship.md"]


def test_the_riskiest_go_first(shop):
    bodies = {"a": "Plain.", "b": "Plain.", "c": "The import is pending.", "d": "Plain."}
    write_files(shop.root, {f"{n}.md": entry_text(n, n, body=body) for n, body in bodies.items()})
    shop.history.decisions.doubt("d.md")
    for session in range(9):
        shop.history.usage.note_read(str(session), "b.md")
    paths = plan(shop).paths
    assert (paths[:3], paths[-1]) == (["d.md", "c.md", "b.md"], "a.md")


def test_in_a_large_folder_entries_that_share_rare_words_go_together(shop):
    add_many(shop, 30)
    write_files(shop.root, {"zoo.md": entry_text("zoo", "vendors", body="We left Postbird.\n")})
    configure(verify={"max_input": 8000})
    offer = plan(shop)
    assert sorted(offer.paths) == sorted(entry.path for entry in shop.entries())
    assert len(offer.questions) > 3
    for question in offer.questions:
        assert len(question.text) <= 8000
        if any(due.path == "zoo.md" for due in question.due):
            assert "Postbird sends receipts" in question.text


def test_an_entry_longer_than_a_question_is_cut(shop):
    write_files(shop.root, {"long.md": entry_text("long", "much", body="Word. " * 9000)})
    configure(verify={"max_input": 8000})
    [question] = plan(shop, ["long"]).questions
    assert len(question.text) <= 8000
    assert "The rest is left out" in question.text
    with pytest.raises(MemtendError, match="do not fit"):
        plan(shop, ["long"], request="shorten this")


def test_a_run_keeps_to_its_budget_and_the_next_goes_on(shop, log):
    add_many(shop)
    configure(verify={"command": command(log), "max_input": 7000, "budget": 14_000})
    first = plan(shop)
    run(shop, first)
    assert sum(len(question) for _, question in sent(log)) <= 14_000
    rest = plan(shop)
    assert first.left == len(rest.paths) + rest.left > 0
    assert not set(first.paths) & set(rest.paths)


@needs_fifo
def test_cancelling_ends_the_agent_and_keeps_earlier_answers(shop, log, tmp_path):
    add_many(shop)
    os.mkfifo(fifo := tmp_path / "started")
    hang = f"if len(open({str(log)!r}).readlines()) > 1: f = open({str(fifo)!r}, 'w'); os.read(os.pipe()[0], 1)"  # noqa: E501
    configure(verify={"command": command(log, then=hang), "max_input": 7000})
    offer, cancel, results = plan(shop), threading.Event(), []
    thread = threading.Thread(target=lambda: results.append(run(shop, offer, cancel=cancel)))
    thread.start()
    with fifo.open() as held:
        cancel.set()
        assert held.read() == ""
    thread.join()
    assert (results[0].cancelled, results[0].done) == (True, len(offer.questions[0].due))
    assert len(plan(shop).paths) == len(offer.paths) - results[0].done


@pytest.mark.parametrize(
    ("then", "message"),
    [
        ("sys.exit('no credit left')", "exit status 1: no credit left"),
        ("print('Your quota resets at 5pm'); sys.exit()", "wrong shape: Your quota resets"),
        ("os.read(os.pipe()[0], 1)", "verify.timeout"),
    ],
)
def test_a_failure_is_named_and_changes_nothing(shop, log, then, message):
    timeout = 0.3 if "timeout" in message else 60
    configure(verify={"command": command(log, STALE, then=then), "timeout": timeout})
    assert message in run(shop, plan(shop)).error
    assert (Inbox(shop).edits(), len(plan(shop).paths)) == ([], 2)


def test_a_client_that_was_only_found_gets_nothing_until_the_person_agrees(shop, log, programs):
    assert plan(shop).agent is None
    install(programs / "gemini", log, {"response": '{"verdicts": []}'})
    offer = plan(shop)
    assert "Gemini CLI will be asked about 2 entries" in offer.description
    with pytest.raises(MemtendError, match="not agreed"):
        run(shop, offer)
    assert not sent(log)
    agree(shop, offer.agent)
    install(programs / "claude", log, {})
    assert plan(shop).agent[:1] == ("gemini",)
    assert run(shop, plan(shop)).done == 2


def test_progress_has_the_cost_and_the_run_stops_at_the_limit(shop, log, programs):
    add_many(shop, 20)
    install(
        programs / "claude", log, {"structured_output": {"verdicts": []}, "total_cost_usd": 0.3}
    )
    configure(verify={"command": "claude", "max_input": 7000, "max_cost": 0.5})
    seen = []
    result = run(shop, plan(shop), seen.append)
    assert [each.spent for each in (*seen, result)] == ["", "$0.30", "$0.60"]
    assert "verify.max_cost" in result.summary


def test_a_request_comes_back_as_a_proposal_and_verifies_nothing(shop, log):
    configure(verify={"command": command(log, STALE | {"verdict": "holds"}, HOLDS)})
    run(shop, plan(shop, ["ship"], request="shorten {this}"))
    [(_, question)] = sent(log)
    assert ("shorten {this}" in question, "Postbird" in question) == (True, False)
    assert [each.request for each in Inbox(shop).edits()] == ["shorten {this}"]
    assert (shop.history.decisions.confirmed(), len(plan(shop).paths)) == ({}, 2)
