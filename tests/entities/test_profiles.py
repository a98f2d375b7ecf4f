import json

import pytest
from click.testing import CliRunner

from memtend import Sessions
from memtend.base.errors import MemtendError
from memtend.cli.root import memtend
from memtend.entities.profiles import entities, find_entity, profile
from memtend.entities.unknown import create_entity, ignore_name, link_name, unknown_names
from tests.sessions.transcripts import person, write_transcript
from tests.support import write_files

TALK = {
    "a.md": "Priya said that Blazor is slow. Rebuild the SDK.\n",
    "b.md": "A call with Priya about Blazor and Docker. Rebuild the SDK.\n",
    "c.md": "We use Blazor and Docker. Rebuild the SDK.\n",
}


def archive(tmp_path, project, **prompts):
    paths = [write_transcript(tmp_path, id, str(project), [person(p)]) for id, p in prompts.items()]
    with Sessions.open() as sessions:
        sessions.import_files(paths)


def test_entities_are_known_by_place_or_mark_until_archived(store):
    known = {entity.name: entity.kind for entity in entities(store)}
    assert len(known) == 10
    assert (known["Dan Lee"], known["Initrode Ltd"]) == ("person", "organisation")
    store.archive("people/dan-lee.md")
    assert find_entity(store, "dan").name == "Dan Okafor"


def test_a_profile_has_only_what_surely_is_about_it(store, folder, project, tmp_path):
    write_files(folder, {"linked.md": "See [[mark]].\n"})
    archive(tmp_path, project, named="ask Mark first", verb="Mark it as done")
    found = profile(store, "people/mark.md")
    assert {entry.path for entry in found.memories} == {"freeze.md", "linked.md"}
    assert [info.session for info in found.sessions] == ["named"]
    assert found.last_seen
    assert profile(store, "people/dan-lee.md") == ([], [], 0)


@pytest.mark.parametrize(
    "settle",
    [
        lambda store: ignore_name(store, "priya"),
        lambda store: link_name(store, "Priya", "people/may.md"),
        lambda store: create_entity(store, "Priya Nair", "person"),
    ],
)
def test_an_unknown_name_is_listed_until_it_is_settled(store, folder, project, tmp_path, settle):
    write_files(folder, TALK)
    assert unknown_names(store) == []
    archive(tmp_path, project, one="is this fine for Priya?")
    assert [(each.name, each.count) for each in unknown_names(store)] == [("Priya", 3)]
    settle(store)
    store.catalog.reset()
    assert unknown_names(store) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("aliases: [Jo]\n", "aliases: [Jo, Pip]\n"),
        ("aliases:\r\n  - Jo\r\n", "aliases:\r\n  - Jo\r\n  - Pip\r\n"),
        ("metadata:\n  aliases: Jo\n", "metadata:\n  aliases: Jo, Pip\n"),
    ],
)
def test_linking_keeps_the_way_that_aliases_are_written(store, folder, old, new):
    rule = "---\r\n" if "\r" in old else "---\n"
    write_files(folder, {"people/jo.md": rule + old + rule})
    link_name(store, "Pip", "people/jo.md")
    assert (folder / "people/jo.md").read_bytes().decode() == rule + new + rule
    with pytest.raises(MemtendError, match="already answers"):
        link_name(store, "pip", "people/jo.md")


def test_the_command_line(store):
    def run(*arguments):
        return CliRunner().invoke(memtend, ["--dir", str(store.root), *arguments])

    assert "Danno" in run("entities").stdout
    assert "freeze.md" in run("entities", "show", "Mark").stdout
    assert "dan-lee.md or people/dan-okafor.md" in run("entities", "show", "Dan").stderr
    assert "projects/kestrel.md" in run("entities", "create", "Kestrel", "--kind", "project").stdout
    assert "never guess" in run("recall", "ask Dan").stdout
    assert json.loads(run("recall", "ask Mark", "--json").stdout)[0]["path"] == "people/mark.md"
