import pytest

from memtend.agent.brief.compose import current_brief
from memtend.agent.doctor.diagnosis import diagnose
from memtend.machine import role_stores
from memtend.machine.roles import open_role
from memtend.machine.stores import find_places
from memtend.machine.stranded import split_roles
from memtend.sync.transfer.adoption import adopt
from tests.machine.support import fill, memory_of, project_at, record_projects

ROLE = ".claude/agent-memory/tester"


@pytest.fixture
def mill():
    project = project_at("mill/.git").parent
    memory_of(project, layout="Text")
    fill(project / ROLE, seeds="Fix the seeds.")
    return project


def roles():
    return {place.label: place.project for place in find_places() if place.role}


def brief_in(folder):
    with open_role(folder, "tester") as store:
        return current_brief(store, client="claude").text


def test_it_is_listed_as_the_projects_and_no_longer_named_once_adopted(mill):
    part = fill(mill / "apps/site" / ROLE, browsers="Text")
    assert roles() == {"mill › tester": mill, "mill › tester (apps/site/)": mill}
    assert [split.part.root for split in split_roles(find_places())] == [part]
    open_role(mill / "apps/site", "tester").close()
    with open_role(mill, "tester") as store:
        adopt(store, part)
    assert not split_roles(find_places())
    assert str(part) not in brief_in(mill)


def test_doctor_reports_it(mill):
    assert "split-role" not in dict(diagnose(project=mill))
    fill(mill / "site" / ROLE, browsers="Text")
    assert "is split" in dict(diagnose(project=mill))["split-role"].message


def test_copies_in_worktrees_packages_and_other_repositories_are_no_split(mill):
    for folder in (".claude/worktrees/fix", "node_modules/kit", "libs/inner"):
        fill(mill / folder / ROLE, other="Text")
    project_at("mill/libs/inner/.git")
    assert roles() == {"mill › tester": mill}


@pytest.mark.parametrize("sign", ["recorded", "opened", "here"])
def test_one_beyond_the_search_is_found_by_other_signs(mill, monkeypatch, sign):
    monkeypatch.setattr(role_stores, "_NAMES_READ", 1)
    fill(mill / "site" / ROLE, browsers="Text")
    assert len(roles()) == 1
    if sign == "recorded":
        record_projects(mill / "site")
    elif sign == "opened":
        open_role(mill / "site", "tester").close()
    else:
        monkeypatch.chdir(mill / "site")
    assert roles()["mill › tester (site/)"] == mill


def test_the_brief_names_the_other_part_without_a_search(mill, monkeypatch):
    monkeypatch.delattr(role_stores, "_search")
    part = project_at(f"mill/site/{ROLE}")
    text = brief_in(mill / "site")
    assert str(mill / ROLE) in text
    assert "Nothing is saved" not in text
    assert str(part) not in brief_in(mill)
    fill(part, browsers="Text")
    assert str(part) in brief_in(mill)
