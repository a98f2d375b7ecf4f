import random
import shutil
from dataclasses import replace
from itertools import permutations

import pytest

from memtend import Sessions
from memtend.audit.automatic import record_session
from memtend.audit.record import Decision
from memtend.audit.trail import read_record
from memtend.audit.writer import add_record
from memtend.base.clock import DAY, HOUR
from memtend.inbox.catcher import Catcher
from memtend.search.semantic.status import NETWORK, model_folder
from memtend.synthesis.patterns import evidence_for, find_patterns, same_pattern
from memtend.synthesis.repeats import confidence
from tests.search.model import downloaded_model
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import write_files
from tests.synthesis.fresh_weeks import FIRMWARE
from tests.synthesis.weeks import LAST, SHOP, add_session, build_weeks, material_for, turns_for

MONDAY = LAST.start + 9 * HOUR
RULE = "never commit the lockfile"


def found(store, week=LAST):
    return find_patterns(material_for(store, week), week)


def in_sessions(store, kind, wordings, start=MONDAY):
    for day, wording in enumerate(wordings):
        add_session(store, f"s{start:.0f}-{day}", start + day * DAY, *turns_for(kind, wording))
    return found(store)


@pytest.mark.parametrize(("seed", "transcripts"), [(0, True), (1, False), (2, True)])
def test_every_planted_pattern_is_found_and_nothing_else(store, seed, transcripts):
    planted = build_weeks(store, seed=seed, transcripts=transcripts)
    patterns = found(store)
    assert len(patterns) == len(SHOP.planted)
    for kind, word, _ in SHOP.planted:
        [pattern] = [it for it in patterns if word in it.text]
        assert pattern.kind == kind
        assert sorted(it.session for it in pattern.evidence) == sorted(planted[word])


def test_in_other_words_nothing_is_made_up(store):
    planted = build_weeks(store, FIRMWARE)
    words = [next(word for word in planted if word in it.text) for it in found(store)]
    # One saying of that rule shares a single word with the others.
    assert sorted({*words, "unwrap"}) == sorted(planted)
    assert len(words) == len(set(words))


def test_evidence_can_be_opened(store):
    build_weeks(store)
    with Sessions.open() as sessions:
        for evidence in (it for pattern in found(store) for it in pattern.evidence):
            if evidence.source == "audit":
                assert evidence.quote in read_record(store, evidence.reference)
            else:
                session, uuid = evidence.reference.split("#")
                assert uuid in {turn.uuid for turn in sessions.conversation(session).turns}


def test_a_session_counts_once_with_its_subagents_forks_and_record(store):
    work = [tool("Edit", file="a.py"), *turns_for("commands", ["make gen", "make lint"])]
    add_session(store, "one", MONDAY, *work)
    for number in "ab":
        add_session(store, "one", MONDAY + HOUR, *work, subagent=number)
    original = write_transcript(store.home, "one", store.project, [person("Go on"), *work], MONDAY)
    fork = store.home / "fork.jsonl"
    fork.write_text(original.read_text().replace('"sessionId":"one"', '"sessionId":"fork"'))
    add_session(store, "two", MONDAY + DAY, *work)
    with Sessions.open() as sessions:
        sessions.import_files([fork])
        assert len(sessions.list()) == 5
        for info in sessions.list():
            record_session(store, sessions.conversation(info.session))
    assert len({activity.occasion for activity in material_for(store).activities}) == 2
    assert found(store) == []
    add_session(store, "three", MONDAY + 2 * DAY, *work)
    assert [len(it.evidence) for it in found(store)] == [3]


def test_records_without_a_session_count_one_by_one(store):
    for day in range(3):
        parts = {"decisions": (Decision("Pin the base image by digest"),)}
        add_record(store, agent="ops", activity="images", time=MONDAY + day * DAY, **parts)
    assert [(it.kind, len(it.evidence)) for it in found(store)] == [("decision", 3)]


def test_what_was_caught_counts_when_no_transcript_is_kept(store, tmp_path):
    for day in range(3):
        turns = [person(f"From now on {RULE}.")]
        write_transcript(tmp_path / "logs", f"s{day}", store.project, turns, MONDAY + day * DAY)
    Catcher(store).catch_files([tmp_path / "logs"])
    assert [[it.session for it in each.evidence] for each in found(store)] == [["s0", "s1", "s2"]]


def test_a_pattern_belongs_to_the_weeks_in_which_it_occurs(store):
    assert in_sessions(store, "correction", [RULE] * 3, LAST.previous.start) == []
    [earlier] = found(store, LAST.previous)
    [later] = in_sessions(store, "correction", ["ugh, don't commit the lockfile"])
    assert len(later.evidence) == 4
    assert same_pattern(replace(earlier, evidence=()), later)
    assert not same_pattern(later, replace(later, text="Always commit the lockfile", evidence=()))
    assert evidence_for(replace(earlier, evidence=()), material_for(store)) == [*later.evidence]


def test_opposite_instructions_are_two_patterns(store):
    patterns = in_sessions(
        store, "correction", ["use tabs, not spaces", "use spaces, not tabs"] * 3
    )
    assert sorted(it.text for it in patterns) == ["Use spaces, not tabs", "Use tabs, not spaces"]


def test_a_pasted_opening_prompt_is_not_a_correction(store):
    task = "Build a timer. It has two states. Don't use any frameworks. Keep the layout centred."
    for day in range(3):
        add_session(store, f"s{day}", MONDAY + day * DAY, task=task)
    assert found(store) == []


def test_the_longest_sequence_is_given_once_and_known_again(store):
    steps = ["npm run codegen", "npm run build", "helm package chart", "helm push chart.tgz"]
    [pattern] = in_sessions(store, "commands", [steps] * 3 + [steps[:2]])
    assert pattern.steps == tuple(steps)
    assert same_pattern(pattern, replace(pattern, text="", steps=pattern.steps[:3]))
    assert not same_pattern(pattern, replace(pattern, text="", steps=pattern.steps[::-1]))
    assert len(evidence_for(pattern, material_for(store))) == 3


def test_secrets_are_masked(store):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    [pattern] = in_sessions(store, "commands", [[f"TOKEN={token} make login", "make sync"]] * 3)
    assert token not in repr(pattern)


def test_a_bad_record_is_named_and_hides_nothing(store):
    write_files(store.home, {"audit/2026-03-17/x-y.md": "---\nformat: 99\n---\n"})
    assert len(in_sessions(store, "correction", [RULE] * 3)) == 1
    assert ["x-y.md" in it for it in material_for(store).skipped] == [True]


def test_confidence_follows_the_documented_examples():
    assert [confidence(3, 1, 1), confidence(3, 3, 1), confidence(6, 5, 0.6)] == [0.6, 0.7, 0.84]


def test_a_broken_model_leaves_the_words(store):
    write_files(model_folder(), {NETWORK: "not a model"})
    assert len(in_sessions(store, "correction", [RULE] * 3)) == 1


def test_the_model_joins_paraphrases_but_not_opposites(store):
    model = downloaded_model() or pytest.skip("the model cannot be downloaded")
    wordings = [
        "always keep your replies short",
        "make sure your responses are brief",
        "your answers should be short and concise",
        "never keep your replies short",
    ]
    assert in_sessions(store, "correction", wordings) == []
    shutil.copytree(model, model_folder())
    assert [[it.quote for it in each.evidence] for each in found(store)] == [wordings[:3]]


def test_checks_that_are_run_in_any_order_are_no_sequence(store):
    orders = [list(it) for it in permutations(["ruff check", "mypy", "make docs"])]
    assert in_sessions(store, "commands", orders) == []


def test_words_that_meet_by_chance_in_a_busy_week_are_no_pattern(store):
    chance = random.Random(0)
    words = [f"{a}{b}x" for a in ("zor", "quil", "vem", "tak") for b in "abcdfghjklmnopqrtuvw"]
    for number in range(300):
        texts = ["Put {} and {} under {} in {}".format(*chance.sample(words, 4))]
        texts += ["Sign the release tags"] * (number < 3)
        parts = {"time": MONDAY + number, "decisions": tuple(map(Decision, texts))}
        add_record(store, agent="main", activity=f"job {number}", **parts)
    assert [it.text for it in found(store)] == ["Sign the release tags"]
