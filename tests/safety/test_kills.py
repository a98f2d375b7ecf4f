"""SIGKILL before each write step of each command that changes files."""

import itertools
import json
import tarfile
from pathlib import Path

import pytest

from memtend import Sessions, Store
from memtend.history.reports import NOTES_MARK, report_file
from memtend.synthesis.recommendations import recommendations
from tests.platforms import needs_fork
from tests.safety.faults import survives
from tests.safety.scenes import LONG, SCENES, invoke, run, write_transcripts
from tests.support import contents, save_like_the_agent, write_files
from tests.synthesis.test_synthesis import FIRST, PNPM, work

pytestmark = needs_fork

# These have so many steps that the quick run takes only every nth.
STRIDES = {"sync": 4, "import": 3, "adopt": 2, "copy": 2}


def after_each_kill(machine, quick_stride=1):
    """Yields once for each step, with the machine as the kill left it, and last with no kill."""
    for step in itertools.count(step=1 if LONG else quick_stride):
        machine.put_back()
        finished = survives(machine.act, step)
        yield step
        if finished:
            assert step > 0
            return


@pytest.mark.parametrize("scene", SCENES)
def test_the_next_open_finds_it_done_or_not_done(machine_for, scene):
    machine = machine_for(SCENES[scene])
    before, after = machine.both_ends()
    for step in after_each_kill(machine, STRIDES.get(scene, 1)):
        assert (machine.folder / "MEMORY.md").read_bytes()
        found = machine.state()
        assert found in (before, after), step
        if "forget" in scene and found == after:
            assert not machine.holds(b"real_db"), step
            assert not machine.holds(b"Postgres"), step
    assert found == after


@pytest.mark.parametrize("scene", ["archive", "forget", "move"] if LONG else ["index"])
def test_so_does_the_open_after_a_kill_during_recovery(machine_for, scene):
    machine = machine_for(SCENES[scene])
    before, after = machine.both_ends()
    for first in after_each_kill(machine):
        for second in itertools.count():
            recovered = survives(machine.state, second)
            assert machine.state() in (before, after), (first, second)
            if recovered:
                break
            machine.put_back()
            survives(machine.act, first)


def test_recovery_keeps_what_the_agent_wrote_after_the_kill(machine_for):
    machine = machine_for(SCENES["archive"])
    index, before = machine.folder / "MEMORY.md", contents(machine.folder)
    next(step for step in after_each_kill(machine) if "real_db" not in index.read_text())
    save_like_the_agent(index, index.read_text() + "- A later line\n")
    run("status")
    later = {"MEMORY.md": before["MEMORY.md"] + b"- A later line\n"}
    assert contents(machine.folder) == before | later


def _picture():
    write_files(Path("other"), {"pictures/plan.png": b"Not in history"})


@pytest.mark.parametrize("scene", ["adopt", "import"])
def test_running_a_merge_again_brings_the_pictures_and_nothing_twice(machine_for, scene):
    machine = machine_for([_picture, *SCENES[scene]])
    _, after = machine.both_ends()
    assert "pictures/plan.png" in after[0]["files"]
    for step in after_each_kill(machine, 7):
        machine.act()
        assert machine.state() == after, step


def test_syncing_again_brings_both_sides_level(machine_for):
    machine = machine_for(SCENES["sync"])
    _, after = machine.both_ends()
    for step in after_each_kill(machine, 11):
        machine.act()
        run("--dir other sync")
        assert [found["files"] for found in machine.state()] == [after[0]["files"]] * 2, step


def _sessions():
    with Sessions.open() as sessions:
        kept = {info.session: b"".join(sessions.export(info.session)) for info in sessions.list()}
        assert {hit.session for hit in sessions.search("walrus")} == kept.keys()
    return kept


def test_each_session_is_imported_whole_and_running_again_finishes(machine_for):
    machine = machine_for([write_transcripts, "sessions import talks"])
    whole = {Path(name).stem: data for name, data in contents(Path("talks")).items()}
    for step in after_each_kill(machine):
        assert _sessions().items() <= whole.items(), step
        machine.act()
        assert _sessions() == whole, step


def test_a_session_is_kept_whole_or_forgotten_for_good(machine_for):
    steps = [write_transcripts, "sessions import talks", "sessions forget first --yes"]
    machine = machine_for(steps)
    before = _sessions()
    assert machine.holds(b"uokka")
    for step in after_each_kill(machine):
        run("sessions import talks")
        if (found := _sessions()) != before:
            assert found == {"second": before["second"]}, step
            assert not machine.holds(b"uokka"), step
    assert found != before


def _exported():
    with tarfile.open("out.tar") as tar:
        return tar.getnames()


def test_an_export_replaces_the_earlier_one_whole_or_not_at_all(machine_for):
    machine = machine_for(["export out.tar", "prune real-db", "export out.tar --history"])
    store, earlier = machine.state(), Path("out.tar").read_bytes()
    machine.act()
    whole = _exported()
    for step in after_each_kill(machine):
        assert Path("out.tar").read_bytes() == earlier or _exported() == whole, step
        assert machine.state() == store, step
    assert Path("out.tar").read_bytes() != earlier


def _actions_recorded():
    run("audit validate")
    return [record["actions"] for record in json.loads(run("audit list --json").stdout)]


@pytest.mark.parametrize("earlier", [[], ["first"]], ids=["new record", "continued"])
def test_an_audit_record_gains_all_of_an_addition_or_none(machine_for, earlier):
    def add(*actions):
        return "audit add --summary Work " + " ".join(f"--action {each}" for each in actions)

    machine = machine_for([*map(add, earlier), add("second", "third")])
    before, after = _actions_recorded(), [[*earlier, "second", "third"]]
    for step in after_each_kill(machine):
        if (found := _actions_recorded()) != after:
            assert found == before, step
            machine.act()
            assert _actions_recorded() == after, step
    assert found == after


def _a_report_with_notes_and_then_more_work():
    run(f"synthesize --week {FIRST.label}")
    with Store.open() as store:
        report = report_file(store.home, FIRST.label)
        report.write_bytes(report.read_bytes() + b"My own note.\n")
        work(store, FIRST, PNPM)


def _synthesis():
    with Store.open() as store:
        report = report_file(store.home, FIRST.label).read_text("utf-8")
        return report, [advice.text for advice in recommendations(store)]


def test_a_synthesis_keeps_the_notes_and_running_again_finishes(machine_for):
    steps = [_a_report_with_notes_and_then_more_work, f"synthesize --week {FIRST.label}"]
    machine = machine_for(steps)
    before = _synthesis()
    machine.act()
    after = _synthesis()
    assert before[1] != after[1]
    for step in after_each_kill(machine):
        report, advice = _synthesis()
        assert report.endswith(f"{NOTES_MARK}\nMy own note.\n"), step
        # The report is written just before the recommendations are committed.
        assert (report, advice) in (before, (after[0], before[1]), after), step
        machine.act()
        assert _synthesis() == after, step


def _settings():
    settings = {"settings.json": '{"model": "opus"}', ".claude.json": '{"theme": "dark"}'}
    write_files(Path("claude"), settings)


@pytest.mark.parametrize(
    ("folder", "steps"),
    [
        ("claude", [_settings, "setup claude --yes"]),
        ("claude", [_settings, "setup claude --yes", "setup claude --yes --remove"]),
        ("new", ["--dir new init --layout plain"]),
        ("skills", ["recommendations skill real-db --to skills"]),
    ],
    ids=["setup", "remove", "init", "skill"],
)
def test_outside_a_store_each_file_is_whole_and_running_again_finishes(machine_for, folder, steps):
    def files():
        return {p: data for p, data in contents(Path(folder)).items() if not p.endswith(".bak")}

    machine = machine_for(steps)
    before = contents(Path(folder))
    machine.act()
    after = files()
    for step in after_each_kill(machine):
        for path, data in contents(Path(folder)).items():
            assert path.endswith(".tmp") or data in [*before.values(), *after.values()], step
        assert before.keys() & after.keys() <= files().keys()
        invoke(machine.command)
        assert files() == after, step
