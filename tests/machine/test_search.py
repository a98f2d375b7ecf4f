import sqlite3
from contextlib import closing

from memtend.machine.places import open_place
from memtend.machine.search import Jump, search
from memtend.machine.stores import find_places, summaries
from memtend.sweep.runner import check_everywhere
from tests.machine.support import fill, memory_of, project_at
from tests.support import write_files


def where(found):
    return [(place.label, hit.path) for place, hit in found]


def test_a_copy_in_another_store_is_a_hit_of_its_own():
    for name in ("blog", "shop"):
        memory_of(project_at(name), deploys="Text", other="Text")
    found = Jump(find_places()).find("deplys")
    assert where(found) == [("blog", "deploys.md"), ("shop", "deploys.md")]


def test_a_small_store_with_the_best_fit_comes_first():
    filler = {f"note{number}": "Nothing much" for number in range(30)}
    memory_of(project_at("big"), partial="The database is slow", **filler)
    memory_of(project_at("small"), whole="Roll back the database migration")
    found = search(find_places(), "database migration")
    assert where(found) == [("small", "whole.md"), ("big", "partial.md")]
    assert search(find_places(), '" * (') == []


def test_a_role_inside_a_store_gives_each_hit_and_finding_once():
    memory = memory_of(project_at("shop"), late="Many words and then, at last, a kumquat")
    role = fill(memory / "planner", **{f"kumquat{n}": "kumquat" for n in range(3)})
    write_files(role, {"stray.md": "---\nname: [\n"})
    places = find_places()
    assert len(Jump(places).find("kumquat")) == 3
    assert len(search(places, "kumquat")) == 4
    assert where(search(places[:1], "kumquat", limit=1)) == [("shop", "late.md")]
    reports = dict(check_everywhere(places))
    flagged = [(p.label, f.path) for p, report in reports.items() for f in report.findings]
    assert {each for each in flagged if "stray" in each[1]} == {("shop › planner", "stray.md")}
    assert [s.findings for s in summaries()] == [len(each.findings) for each in reports.values()]


def test_a_store_that_cannot_be_opened_is_named_and_passed_over():
    for name in ("blog", "shop"):
        memory_of(project_at(name), deploys="Text")
    places = find_places()
    with open_place(places[0]) as store:
        history = store.home / "history.db"
    with closing(sqlite3.connect(history)) as database:
        database.execute("PRAGMA user_version = 999")
    failures = {}
    assert where(search(places, "text", on_failure=failures.__setitem__)) == [
        ("shop", "deploys.md")
    ]
    assert "Upgrade memtend" in failures[places[0]]


def test_a_store_of_no_project_does_not_adopt_the_working_directory(scratch_home):
    root = fill(scratch_home / ".ai-memory", one="Text")
    [(place, _)] = check_everywhere(find_places())
    with open_place(place) as store:
        assert store.registry.find(root).project is None
