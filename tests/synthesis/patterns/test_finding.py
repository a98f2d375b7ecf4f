import random
import shutil
from dataclasses import replace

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
from memtend.synthesis.synthesis import synthesize
from tests.search.model import downloaded_model
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import write_files
from tests.synthesis.fresh_weeks import FIRMWARE
from tests.synthesis.weeks import LAST, SHOP, add_session, build_weeks, material_for, turns_for

MONDAY = LAST.start + 9 * HOUR
ERROR = "ModuleNotFoundError: No module named 'toml'"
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
    work = [tool("Edit", file="a.py"), *turns_for("error", ERROR)]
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
        parts = {"errors": (ERROR,)}
        add_record(store, agent="ops", activity="images", time=MONDAY + day * DAY, **parts)
    assert [(it.kind, len(it.evidence)) for it in found(store)] == [("error", 3)]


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


def test_errors_come_first_and_habits_are_no_patterns(store):
    steps = [tool("Bash", command=f"make {it}") for it in ("gen", "dist", "upload")]
    for day in range(4):
        said = [person(RULE), *turns_for("error", ERROR) * (day > 0)]
        add_session(store, f"s{day}", MONDAY + day * DAY, *steps, *said)
        parts = {"session": f"s{day}", "decisions": (Decision("Pin the image by digest"),)}
        add_record(store, agent="ops", activity="images", time=MONDAY + day * DAY, **parts)
    synthesis = synthesize(store, LAST)
    for listed in (synthesis.patterns, synthesis.recommendations):
        assert [it.kind for it in listed] == ["error", "correction"]


@pytest.mark.parametrize(
    "wordings",
    [
        "ask before deleting files|don't delete files without asking me"
        "|you deleted a file again without asking",
        "always run the tests before committing|you committed without running the tests"
        "|run tests first, then commit",
        "don't mock the database|use the real database in tests, no mocks"
        "|why is the db mocked again?",
        "no emojis in commit messages|stop putting emojis in the commits"
        "|please leave emojis out of commit messages",
    ],
)
def test_one_correction_in_three_wordings_is_one_pattern(store, wordings):
    [pattern] = in_sessions(store, "correction", wordings.split("|"))
    assert [it.quote for it in pattern.evidence] == wordings.split("|")
    assert evidence_for(pattern, material_for(store)) == [*pattern.evidence]


@pytest.mark.parametrize(
    "third",
    [
        "you forgot to restart Redis on node 2",
        "you restarted Kafka on node 2 again",
        "stop restarting Redis on node 3",
    ],
)
def test_another_negation_name_or_number_is_another_correction(store, third):
    wordings = ["never restart Redis on node 2", "why did you restart Redis on node 2?"]
    assert in_sessions(store, "correction", [*wordings, third]) == []
    assert in_sessions(store, "correction", wordings[:1], MONDAY + 3 * DAY)


def test_secrets_are_masked(store):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    [pattern] = in_sessions(store, "correction", [f"never log in with {token}"] * 3)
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


def test_words_that_meet_by_chance_in_a_busy_week_are_no_pattern(store):
    chance = random.Random(0)
    words = [f"{a}{b}x" for a in ("zor", "quil", "vem", "tak") for b in "abcdfghjklmnopqrtuvw"]
    for number in range(300):
        texts = ["Never put {} and {} under {} in {}".format(*chance.sample(words, 4))]
        texts += ["Always sign the release tags"] * (number < 3)
        parts = {"time": MONDAY + number, "actions": [f"Correction: {it}" for it in texts]}
        add_record(store, agent="main", activity=f"job {number}", **parts)
    assert [it.text for it in found(store)] == ["Always sign the release tags"]
