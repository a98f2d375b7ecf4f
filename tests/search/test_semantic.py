import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from memtend import Store
from memtend.base.settings import config_path
from memtend.cli.setup import semantic
from memtend.search.hits import Filter
from memtend.search.semantic import download as installing
from memtend.search.semantic.status import NETWORK, model_folder
from tests.search.model import HUB_SETTINGS, downloaded_model
from tests.search.support import paths
from tests.support import entry_text, write_files

DOG = entry_text("dog", "Takes the dog to the vet on Fridays", body="The dog has a bad leg.")
PARAPHRASE = "my puppy is sick and needs an animal doctor"
PUSH, PUSHING = "feedback_no_force_push.md", "can I force push this shared branch?"


@pytest.fixture(scope="session")
def download():
    return downloaded_model() or pytest.skip("the model cannot be downloaded")


@pytest.fixture
def model(download):
    return shutil.copytree(download, model_folder())


def set_up(folder, *flags):
    return CliRunner().invoke(semantic, ["--dir", str(folder), *flags])


def in_new_process(folder, script, before=""):
    start = f"import sys; {before}\nfrom memtend import Store; store = Store.open(sys.argv[1])\n"
    command = [sys.executable, "-c", start + script, folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout.split()


def pending(store):
    from memtend.search.semantic.status import count_pending

    return count_pending(store.catalog)


def test_setup_downloads_and_embeds_and_can_be_taken_back(download, store, monkeypatch):
    write_files(store.root, {"dog.md": DOG})
    assert store.recall(PARAPHRASE) == []
    for name, value in HUB_SETTINGS.items():
        monkeypatch.setenv(name, value)
    run = "from memtend.cli.setup import semantic; semantic()"
    output = subprocess.check_output([sys.executable, "-c", run, "--dir", store.root], text=True)
    assert "Embedded 6 entries" in output
    assert pending(store) == 0
    assert [(hit.path, hit.why) for hit in store.recall(PARAPHRASE)] == [
        ("dog.md", "similar meaning")
    ]
    assert "Embedded 0 entries" in set_up(store.root).output
    assert set_up(store.root, "--remove").exit_code == 0
    assert store.recall(PARAPHRASE) == []


def test_with_both_a_prompt_loads_no_model_unless_it_is_asked_for(model, folder):
    write_files(folder, {"dog.md": DOG})
    assert set_up(folder).exit_code == 0
    script = f"print(store.recall({PARAPHRASE!r})[0].path, 'onnxruntime' in sys.modules)"
    assert in_new_process(folder, script) == ["dog.md", "False"]
    assert in_new_process(folder, script.replace("recall", "search")) == ["dog.md", "True"]
    write_files(config_path().parent, {"config.toml": "[recall]\nfull_model = true\n"})
    assert in_new_process(folder, script) == ["dog.md", "True"]


def test_cues_count_towards_an_entrys_vector(model, store):
    cued = "---\nname: Hillside\nwhen: [the dog is ill, call the vet]\n---\nAsk for Ana.\n"
    write_files(store.root, {"hillside.md": cued})
    assert paths(store.recall(PARAPHRASE)) == ["hillside.md"]


def test_vectors_follow_writes_and_archiving(model, store):
    write_files(store.root, {"dog.md": DOG})
    assert paths(store.search(PARAPHRASE))[0] == "dog.md"
    store.save("dog.md", entry_text("taxes", "File the return by April"))
    assert store.recall(PARAPHRASE) == []
    store.undo()
    assert paths(store.recall(PARAPHRASE)) == ["dog.md"]
    store.archive("dog.md")
    assert store.recall(PARAPHRASE) == []
    assert [hit.name for hit in store.search(PARAPHRASE, where=Filter(archived=True))] == ["dog"]


@pytest.mark.parametrize(
    "prompt", ["thanks, go ahead", "write a haiku about autumn", "今天天气真好"]
)
def test_meaning_keeps_quiet_too(model, store, prompt):
    write_files(store.root, {"cjk.md": entry_text("备份", "数据库迁移前必须备份", body="")})
    assert store.recall(prompt) == []


def test_forget_erases_the_vector(model, store):
    write_files(store.root, {"dog.md": DOG})
    store.recall(PARAPHRASE)
    with store.catalog.database() as database:
        vector = database.value("SELECT vector FROM vectors JOIN files USING (id) WHERE name='dog'")

    def is_on_disk():
        return any(vector in file.read_bytes() for file in store.home.glob("cache.db*"))

    assert is_on_disk()
    store.forget("dog")
    assert not is_on_disk()


def test_an_agent_never_waits_for_many_and_finds_the_rest_by_words(model, folder):
    write_files(folder, {f"n{n}.md": entry_text(f"n{n}", "A note") for n in range(40)})
    with Store.open(folder, actor="agent") as store:
        assert paths(store.recall(PUSHING)) == [PUSH]
        assert 30 < pending(store) < 45


def test_a_damaged_model_falls_back_to_keywords_in_silence(model, folder):
    (model / NETWORK).write_bytes(b"not a model")
    assert in_new_process(folder, f"print(store.recall({PUSHING!r})[0].path)") == [PUSH]
    assert not installing.has_whole_model()


def test_so_does_an_extra_that_was_uninstalled(model, folder):
    script = f"print(store.recall({PUSHING!r})[0].path)"
    assert in_new_process(folder, script, "sys.modules['onnxruntime'] = None") == [PUSH]


def test_nothing_of_the_extra_is_imported_until_it_is_set_up(folder):
    script = f"store.recall({PUSHING!r}); store.search('push'); print(*sys.modules)"
    loaded = set(in_new_process(folder, script))
    assert loaded.isdisjoint(["numpy", "onnxruntime", "memtend.search.semantic.meaning"])


def test_the_prompt_hook_goes_by_meaning(model, folder):
    write_files(folder, {"dog.md": DOG})
    assert set_up(folder).exit_code == 0
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": PARAPHRASE}
    command = [sys.executable, "-m", "memtend", "--dir", folder, "hook"]
    assert "dog.md" in subprocess.check_output(command, input=json.dumps(payload), text=True)
