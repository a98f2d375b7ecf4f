import os
import shutil

from memtend.folder.discovery import claude_config_dir
from memtend.machine.clients.gemini import gemini_home
from memtend.machine.projects import shared_slugs
from memtend.machine.stores import find_places
from memtend.machine.stranded import matches_for
from tests.machine.support import (
    configure_memory,
    fill,
    memory_of,
    project_at,
    record_projects,
    record_session,
)
from tests.support import write_files


def left_behind(path, recorded=True, **bodies):
    project = project_at(path)
    root = memory_of(project, **bodies or {"old": "Text"})
    if recorded:
        record_session(project)
    project.rmdir()
    return root


def reasons(project):
    return {match.place.root: match.reason for match in matches_for(project)}


def test_a_renamed_project():
    old = left_behind("code/shop", recorded=False)
    left_behind("elsewhere/blog")
    memory_of(project_at("code/alive"), one="Text")
    project = project_at("code/store")
    assert [match.place.root for match in matches_for(project)] == [old]
    assert "next to this project" in reasons(project)[old]


def test_a_moved_project_even_after_its_new_memory_has_grown():
    old = left_behind("code/shop")
    shutil.rmtree(project_at("code"))
    project = project_at("work/shop")
    memory_of(project, **{f"note{number}": "Text" for number in range(9)})
    assert "same name" in reasons(project)[old]


def test_a_removed_worktree():
    old = left_behind("shop/.claude/worktrees/fix")
    assert "worktree" in reasons(project_at("shop/.git").parent)[old]


def test_memory_from_before_git_init():
    old = memory_of(inner := project_at("shop/api"), old="Text")
    assert reasons(inner) == {}
    project_at("shop/.git")
    assert "folder changed" in reasons(inner)[old]
    assert [place.stranded for place in find_places()] == [True]


def test_the_files_that_it_names_decide_between_neighbours():
    ours = left_behind("code/shop", layout="See `src/cart.py` and src/tax.py.")
    other = left_behind("code/blog", layout="See `src/posts.py`.")
    project = write_files(project_at("code/store"), {"src/cart.py": "", "src/tax.py": ""})
    assert list(reasons(project)) == [ours, other]
    assert "src/cart.py" in reasons(project)[ours]


def test_an_established_project_is_not_bothered_about_a_deleted_neighbour():
    left_behind("code/blog")
    project = project_at("code/shop")
    memory_of(project, **{f"note{number}": "Text" for number in range(9)})
    assert reasons(project) == {}


def test_once_its_entries_are_here_it_is_no_longer_pointed_out():
    old = left_behind("code/shop")
    memory_of(project := project_at("work/shop"), old="Another text under the same name")
    assert list(reasons(project)) == [old]
    for text in ("Text", "Edited since"):
        memory_of(project, old=text)
        assert reasons(project) == {}


def test_two_projects_with_one_slug(tmp_path):
    spring, autumn = project_at("春天"), project_at("秋天")
    root = memory_of(spring, one="Text")
    record_session(spring)
    assert shared_slugs() == []
    record_session(autumn, "two")
    assert shared_slugs() == shared_slugs(autumn) == [(root, [spring, autumn])]
    configure_memory(autumn, tmp_path)
    assert shared_slugs() == []


def test_a_rename_that_keeps_the_slug_is_neither_stranded_nor_shared():
    project = project_at("my-app")
    memory_of(project, one="Text")
    record_projects(project.with_name("my_app"))
    assert [(place.project, place.stranded) for place in find_places()] == [(project, False)]
    assert shared_slugs(project) == []


def test_another_systems_project_is_not_known_to_be_gone():
    path, name = ("/srv/wiki", "-srv-wiki") if os.name == "nt" else ("D:\\wiki", "D--wiki")
    fill(claude_config_dir() / "projects" / name / "memory", one="Text")
    fill(gemini_home() / "tmp/wiki/memory", one="Text")
    write_files(gemini_home(), {"tmp/wiki/.project_root": path})
    places = find_places()
    assert [(p.stranded, "another system's" in p.label) for p in places] == [(False, True)] * 2
    assert not matches_for(project_at("wiki"))
