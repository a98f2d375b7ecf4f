import io
import random
import shutil
from urllib.error import URLError

import pytest

from memtend import Store
from memtend.agent.doctor.stores import check_meaning
from memtend.search.semantic import download, sketches
from memtend.search.semantic.meaning import Meaning
from memtend.search.semantic.status import (
    WIDTH,
    count_unsketched,
    has_table,
    is_ready,
    model_folder,
    table_path,
)
from memtend.search.semantic.table import Table, direction, write_table
from memtend.store.store import fill_cache, lacks_vectors
from tests.search.model import downloaded_model, downloaded_table
from tests.search.support import paths
from tests.search.test_semantic import DOG, PARAPHRASE, PUSH, PUSHING, in_new_process, set_up
from tests.support import entry_text, write_files

LETTERS = "abcdefghijklmnopqrstuvwxyz"
WORDS = [f"z{one}{other}" for one in LETTERS for other in LETTERS]


@pytest.fixture
def pieces():
    """A made-up table, in which `hound` means `dog`, and no other words are alike."""
    chance = random.Random(0)
    names = [*WORDS, "dog", "dogma", "##s", "##matic", "memory", "the", "vet"]
    made = {name: bytes(chance.choices(range(108, 149), k=WIDTH)) for name in names}
    made["hound"] = made["dog"]
    table_path().parent.mkdir(parents=True)
    write_table(table_path(), made.items())
    return {name: [byte - 128 for byte in vector] for name, vector in made.items()}


@pytest.fixture
def real_table():
    source = downloaded_table() or pytest.skip("the model cannot be downloaded")
    table_path().parent.mkdir(parents=True)
    shutil.copy(source, table_path())


def closest(store, text):
    store.catch_up()
    found = Meaning(store.catalog, hurried=False).closeness(text)
    return [store.catalog.entry_by_id(id).path for id in found if found[id] >= 1]


def test_a_text_is_the_sum_of_its_words_longest_pieces(pieces):
    parts = zip(pieces["dogma"], pieces["##s"], pieces["vet"], strict=True)
    expected = direction([11 * (dogma + s) + 16 * vet for dogma, s, vet in parts])
    with Table(table_path()) as table:
        assert table.vector("The DÓGMAS, the vet and theVet 42") == pytest.approx(expected)
        assert not any(table.vector("the 数据 qqq \udcff " + "dog" * 5000))


def test_sketches_follow_writes_and_cues(pieces, store):
    store.add(type="user", name="one", description="dog", body="dog")
    [path] = closest(store, "hound")
    store.save(path, entry_text("one", "zaa", body="zab"))
    assert closest(store, "hound") == []
    store.save(path, "---\nname: one\nmetadata:\n  when: [dog]\n---\n42\n")
    assert closest(store, "hound") == [path]
    [(sketch,)] = store.catalog.rows(
        "SELECT vector FROM sketches JOIN files USING (id) WHERE name = 'one'"
    )
    store.forget(path)
    assert not any(sketch in file.read_bytes() for file in store.home.glob("cache.db*"))
    assert count_unsketched(store.catalog) == 0


def test_signs_lead_to_the_nearest_without_multiplying_all(pieces, store, monkeypatch):
    monkeypatch.setattr(sketches, "_LIKELIEST", 5)
    monkeypatch.setattr(sketches, "_SAMPLE", 10)
    chance = random.Random(1)
    texts = {f"{n}.md": chance.sample(WORDS, 6) for n in range(120)}
    write_files(store.root, {path: " ".join(words) for path, words in texts.items()})
    store.catch_up()
    for path in chance.sample(sorted(texts), 15):
        assert path in closest(store, " ".join(texts[path][:4]))
    meaning = Meaning(store.catalog, hurried=False)
    ids = {id for (id,) in store.catalog.rows("SELECT id FROM sketches")}
    assert len(meaning.closeness("hound")) < 20
    assert meaning.closeness("hound", also=ids).keys() == ids


def test_a_prompt_waits_for_few_entries_and_the_background_reads_the_rest(pieces, folder):
    write_files(folder, {f"n{n}.md": entry_text(f"n{n}", "zaa") for n in range(40)})
    with Store.open(folder, actor="agent") as store:
        store.search("hound")
        assert count_unsketched(store.catalog) == 25
        assert lacks_vectors(store)
        fill_cache(store)
        assert not lacks_vectors(store)


def test_real_vectors_find_a_paraphrase_with_no_heavy_import(real_table, folder):
    write_files(folder, {"dog.md": DOG})
    script = f"print(store.recall({PARAPHRASE!r})[0].path, *sys.modules)"
    found, *loaded = in_new_process(folder, script)
    assert found == "dog.md"
    assert set(loaded).isdisjoint(["numpy", "onnxruntime", "tokenizers", "urllib.request"])


def test_two_texts_are_not_alike_for_being_in_one_strange_language(real_table, store):
    backup = "Veritabanını taşımadan önce mutlaka yedeğini alın ve kayıtları denetleyin"
    write_files(store.root, {"yedek.md": entry_text("yedek", backup, body=backup)})
    store.catch_up()
    assert closest(store, "bana sonbahar hakkinda kisa bir siir yazar misin") == []


def test_a_damaged_table_leaves_keywords_and_doctor_says_so(pieces, store):
    assert "word vectors" in next(check_meaning(None)).message
    table_path().write_bytes(b"not a table" * 100)
    assert paths(store.recall(PUSHING)) == [PUSH]
    assert next(check_meaning(None)).severity == "warning"


def test_setup_needs_no_extra_and_then_keeps_only_the_table(store, monkeypatch):
    model = downloaded_model() or pytest.skip("the model cannot be downloaded")
    monkeypatch.setattr(download, "_PACKAGES", ["not_installed"])
    monkeypatch.setattr(download, "_fetch", lambda folder: shutil.copytree(model, folder))
    write_files(store.root, {"dog.md": DOG})
    assert "Embedded 6 entries" in set_up(store.root).output
    assert list(model_folder().parent.iterdir()) == [table_path()]
    assert paths(store.recall(PARAPHRASE)) == ["dog.md"]
    assert "Downloading" not in set_up(store.root).output
    assert "Removed" in set_up(store.root, "--remove").output
    assert "Recall goes by keywords. " in next(check_meaning(None)).message


@pytest.mark.parametrize("cause", ["no route", "not the file that was published"])
def test_a_failed_download_says_why_and_leaves_nothing(folder, monkeypatch, cause):
    def answer(*_, **__):
        if cause == "no route":
            raise URLError(cause)
        return io.BytesIO(b"<html>Sign in to this network</html>")

    monkeypatch.setattr(download, "urlopen", answer)
    assert cause in str(set_up(folder).exception)
    assert not is_ready()
    assert not has_table()
