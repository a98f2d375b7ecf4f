import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memtend import Sessions
from memtend.base.clock import DAY
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import session_index_file
from memtend.cli.setup import semantic
from memtend.search.semantic.status import NETWORK, model_folder
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.search.index import SessionIndex
from tests.search.model import downloaded_model
from tests.sessions.transcripts import START, person, write_transcript

FILLER = "Nothing of note happened here. " * 60
PARAPHRASE = "my puppy is sick and needs an animal doctor"


@pytest.fixture
def home(tmp_path):
    (home := tmp_path / "index").mkdir()
    return home


@pytest.fixture
def index(home):
    with closing(SessionIndex(home)) as index:
        yield index


@pytest.fixture
def model():
    found = downloaded_model() or pytest.skip("the model cannot be downloaded")
    return shutil.copytree(found, model_folder())


def put(index, session, *said, title="Untitled", project="/shop", day=0):
    start = START + day * DAY
    turns = [
        (turn if isinstance(turn, Turn) else Turn("person", turn))._replace(
            uuid=f"{session}-{number}", time=start + number
        )
        for number, turn in enumerate(said)
    ]
    info = SimpleNamespace(session=session, project=project, title=title, size=len(turns))
    index.put(Conversation(session, "claude", project, turns, start, start + len(turns)), info)


def found(index, text, limit=10, **filters):
    return [hit.session for hit in index.search(text, limit, **filters)]


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Обновили сертификаты сервера", "серверу сертификат"),
        ("Οι ενημερώσεις απέτυχαν", "ενημέρωση"),
        ("Die Rechnungen sind nicht angekommen", "Rechnung"),
    ],
)
def test_another_form_of_a_word_finds_the_session(index, said, asked):
    put(index, "wanted", said)
    put(index, "other", FILLER)
    assert found(index, asked) == ["wanted"]


def test_one_hit_per_session_at_its_best_moment(index):
    put(index, "a", "The webhook is slow", "Hm", FILLER + "Webhooks retry three times. " + FILLER)
    put(index, "b", "Rename the button")
    [hit] = index.search("how often does a webhook retry?")
    assert (hit.session, hit.uuid, hit.time) == ("a", "a-2", START + 2)
    assert hit.snippet.startswith("Webhooks retry three times.")


def test_finds_titles_commands_and_files_but_no_machine_text(index):
    edit = Turn("tool", "", files=("/shop/src/invoiceTotals.py",))
    command = Turn("tool", "alembic upgrade head", error="walrus")
    put(index, "a", "Go on", edit, command, Turn("machine", "zebra"), title="Quarterly billing")
    assert [index.search(text)[0].uuid for text in ("billing", "totals", "alembic")] == [
        "a-0",
        "a-1",
        "a-2",
    ]
    assert found(index, "zebra walrus") == []


def test_words_together_beat_words_apart(index):
    put(index, "together", "cache timeout", "one", "two", "three")
    put(index, "apart", "cache", "one", "two", "three timeout", day=1)
    assert found(index, "cache timeout") == ["together", "apart"]


def test_a_named_date_favours_its_session_and_otherwise_the_newest_wins(index):
    for day in (40, 0, 20):
        put(index, f"day{day}", "The deploy failed", day=day)
    assert found(index, "why did the deploy fail?") == ["day40", "day20", "day0"]
    assert found(index, "why did the deploy fail on 22 March 2026?")[0] == "day20"


@pytest.mark.parametrize("text", ["数据库", "库", "迁移失败了吗", "CAFE"])
def test_finds_any_script(index, text):
    put(index, "a", "昨天数据库迁移失败", "au café")
    put(index, "b", "你好")
    assert found(index, text) == ["a"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(st.characters(exclude_categories=())) | st.text('"*()^:-+ANDOR NEAR\0\ud800'))
def test_any_text_is_only_text(index, text):
    put(index, "a", f"{text} needle", Turn("tool", text, files=(text,)), title=text, project=text)
    assert found(index, f"{text} needle", project=text, file=text) == ["a"]


def test_filters_come_before_the_limit(index):
    for number in range(60):
        put(index, f"loud{number}", "deploy deploy", day=5)
    edit = Turn("tool", "", files=("C:\\blog\\src\\app.py",))
    put(index, "early", "deploy " + FILLER, edit, project="/blog")
    put(index, "late", "deploy " + FILLER, day=9)
    for filters in ({"project": "/blog"}, {"until": START + DAY}, {"file": "src/app.py"}):
        assert found(index, "deploy", 1, **filters) == ["early"]
    assert found(index, "deploy", 1, since=START + 8 * DAY) == ["late"]
    assert found(index, "deploy", file="pp.py") == found(index, "deploy", 0) == []
    assert len(found(index, "deploy", 100)) == 62


def test_putting_again_replaces(index):
    put(index, "a", "walrus")
    put(index, "a", "zebra", "zebra")
    assert (found(index, "walrus"), found(index, "zebra"), index.sessions()) == (
        [],
        ["a"],
        {"a": 2},
    )
    with index.database() as database:
        for table in ("session_words", "passage_words"):
            database.run(f"INSERT INTO {table} ({table}, rank) VALUES ('integrity-check', 1)")


def test_remove_and_scrub_leave_no_trace(index, home):
    put(index, "kept", "Hello")
    put(index, "qzxjv", "qzxjv", Turn("tool", "", files=("qzxjv",)), title="qzxjv", project="qzxjv")
    assert any(b"zxjv" in file.read_bytes() for file in home.iterdir())
    index.remove("qzxjv")
    index.scrub()
    assert not any(b"zxjv" in file.read_bytes() for file in home.iterdir())
    assert found(index, "hello qzxjv") == ["kept"]


@pytest.mark.parametrize("change", ["UPDATE state SET format = 0", "PRAGMA user_version = 9", ""])
def test_an_unusable_index_opens_empty(index, home, change):
    put(index, "a", "Hello")
    index.close()
    if change:
        with closing(sqlite3.connect(session_index_file(home), isolation_level=None)) as database:
            database.execute(change)
    else:
        session_index_file(home).write_bytes(b"junk" * 2000)
    with closing(SessionIndex(home)) as again:
        assert again.sessions() == {}


def put_in_a_transaction(index):
    with index.database() as database, database.transaction():
        put(index, "a", "Hi")


@pytest.mark.parametrize("use", [lambda index: index.search("hello"), put_in_a_transaction])
def test_damage_found_later_empties_it(index, use):
    put(index, "a", "Hello")
    with index.database() as database:
        database.run("UPDATE session_words_data SET block = x'ffffffffffffffff' WHERE id > 1")
    index.close()
    with pytest.raises(DamagedDatabaseError):
        use(index)
    assert index.sessions() == {}


def test_nothing_is_pending_without_a_model(index):
    put(index, "a", "Hello")
    assert index.count_pending() == index.embed_pending() == 0


def test_finds_by_meaning_once_embedded(index, model):
    put(index, "dog", "Bump the version. " * 20, "Take the dog to the vet, it has a bad leg.")
    put(index, "tax", "File the quarterly tax return")
    assert found(index, PARAPHRASE) == []
    steps = []
    assert index.embed_pending(lambda *step: steps.append(step)) == 2
    assert steps == [(1, 2), (2, 2)]
    assert [hit.uuid for hit in index.search(PARAPHRASE)] == ["dog-1"]
    assert found(index, PARAPHRASE, project="/blog") == []
    put(index, "dog", "Replaced by a walrus")
    assert (index.count_pending(), found(index, "walrus")) == (1, ["dog"])


def test_a_broken_model_leaves_keywords(index, model):
    (model / NETWORK).write_bytes(b"junk")
    put(index, "a", "Hello walrus")
    assert (index.embed_pending(), found(index, "walrus")) == (0, ["a"])


def test_setup_semantic_embeds_the_kept_sessions(tmp_path, folder, model):
    path = write_transcript(tmp_path, "dog", tmp_path, [person("Take the dog to the vet.")])
    with Sessions.open() as sessions:
        sessions.import_files([path])
        assert "Embedded 1 session." in CliRunner().invoke(semantic, ["--dir", str(folder)]).output
        assert found(sessions, PARAPHRASE) == ["dog"]
