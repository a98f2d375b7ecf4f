import tarfile

import pytest

from memtend import MemtendError, Store
from memtend.agent.mcp import entry_tools
from memtend.sweep.runner import run_checks
from memtend.sync.transfer.exporter import export
from tests.agent.support import brief_of
from tests.support import entry_text

TEXT = entry_text("kiln", "Glaze firing schedule", "user", "The kiln soaks at cone six.\n")
PROMPT = "what is the glaze firing schedule for the kiln"


@pytest.fixture
def target(folder, tmp_path):
    (file := tmp_path / "notebook.md").write_text(TEXT)
    (folder / "kiln.md").symlink_to(file)
    return file


def see_all(store):
    store.catch_up()
    store.history.mark_seen([change.id for change in store.history.unseen()])


def given_to_the_agent(folder):
    with Store.open(folder, actor="agent") as store:
        try:
            page = entry_tools.read(store, "kiln.md")
        except MemtendError as error:
            page = str(error)
        found = entry_tools.search(store, "kiln glaze")
        return [page, found, str(store.recall(PROMPT)), brief_of(store).text]


def test_the_person_reads_and_searches_a_link_at_once(store, target):
    assert store.read("kiln") == TEXT
    assert [hit.path for hit in store.search("soaks")] == ["kiln.md"]
    entry = store.entry("kiln")
    assert (entry.target, entry.problem) == (str(target), "")
    assert not [each for each in run_checks(store).findings if "kiln.md" in each.paths]


@pytest.mark.parametrize("known_before", [False, True])
def test_the_agent_gets_a_target_only_once_the_link_is_seen(store, folder, tmp_path, known_before):
    if known_before:
        store.catch_up()
    (tmp_path / "notebook.md").write_text(TEXT)
    (folder / "kiln.md").symlink_to(tmp_path / "notebook.md")
    assert not any("cone" in text or "Glaze" in text for text in given_to_the_agent(folder))
    assert not store.recall(PROMPT)
    see_all(store)
    assert all("cone six" in text for text in given_to_the_agent(folder))


def test_an_edit_of_the_target_shows_and_a_new_target_waits(store, folder, target):
    see_all(store)
    target.write_text(TEXT.replace("six", "ten"))
    assert all("cone ten" in text for text in given_to_the_agent(folder))
    target.rename(other := target.with_name("diary.md"))
    target.symlink_to(other)
    assert not any("cone" in text for text in given_to_the_agent(folder))
    store.history.mark_seen_up_to(store.history.latest)
    assert store.recall(PROMPT)


def test_a_link_within_the_folder_does_not_wait(store, folder):
    (folder / ".kiln.md").write_text(TEXT)
    (folder / "kiln.md").symlink_to(".kiln.md")
    assert all("cone six" in text for text in given_to_the_agent(folder))


@pytest.mark.parametrize("link", ["kiln.md", "MEMORY.md"])
@pytest.mark.parametrize("name", ["../keys.txt", ".env"])
def test_a_link_to_another_kind_of_file_stays_unread(store, folder, link, name):
    (folder / name).write_text(TEXT)
    (folder / link).unlink(missing_ok=True)
    (folder / link).symlink_to(name)
    see_all(store)
    assert not store.search("soaks")
    with pytest.raises(MemtendError, match="not a Markdown file"):
        store.read(link)


@pytest.mark.parametrize("name", ["kiln.md", "MEMORY.md"])
def test_an_export_has_no_text_of_a_file_that_became_a_link(store, folder, tmp_path, name):
    (folder / name).write_text(TEXT)
    store.catch_up()
    (folder / name).symlink_to((folder / name).rename(tmp_path / "notebook.md"))
    see_all(store)
    assert store.read(name) == TEXT
    result = export(store, tmp_path / "out.tar", history=True)
    assert name in result.left_out
    assert tarfile.is_tarfile(result.file)
    assert b"cone six" not in result.file.read_bytes()


def test_no_operation_changes_a_link_or_its_target(store, folder, target):
    target.write_text(text := TEXT + "See [the role](user_role.md).\n")
    see_all(store)
    for operation in (store.archive, store.prune, lambda path: store.retype(path, "project")):
        with pytest.raises(MemtendError, match="symbolic link"):
            operation("kiln.md")
    store.rename("role", "job")
    assert (folder / "kiln.md").is_symlink()
    assert target.read_text() == text
