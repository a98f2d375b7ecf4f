import os
import threading
from pathlib import Path

from memtend import Sessions, Store
from memtend.base.paths import config_home, data_home
from memtend.base.settings import KEYS_TABLE
from memtend.demo import stage
from memtend.demo.stage import demo_store, lay_out, perform, read_script
from memtend.entities.profiles import entities
from memtend.entities.unknown import unknown_names
from memtend.folder.discovery import claude_config_dir
from memtend.folder.entry import STATUSES, TYPES
from memtend.folder.link_syntax import find_links
from memtend.history.feed import recent_turns
from memtend.inbox.inbox import Inbox
from memtend.machine.instruction_files import instruction_files
from memtend.sessions.sources import source_of
from tests.support import contents, wait_until, write_files


def perform_at_once(folder):
    perform(folder, [step | {"pause": 0} for step in read_script()], threading.Event())


def test_the_sample_shows_every_kind_of_entry(tmp_path):
    folder = lay_out(tmp_path)
    assert contents(folder).keys() == contents(Path(stage.__file__).with_name("sample")).keys()
    with Store.open(folder) as store:
        entries = store.entries()
        assert {entry.type for entry in entries} == set(TYPES)
        assert {entry.status for entry in entries} >= {"", *STATUSES} - {"SUPERSEDED"}
        assert [entry.name for entry in entries if not entry.indexed] == ["flaky-tax-test"]
        assert not any(entry.problem for entry in entries)
        assert len(store.entries(archived=True)) == 2
        assert store.entry("use-poetry").modified < store.entry("use-uv").modified


def test_every_step_lands_as_the_agent_and_only_the_stale_link_is_broken(tmp_path):
    folder = lay_out(tmp_path)
    with Store.open(folder) as store:
        store.catch_up()
        perform_at_once(folder)
        changes = [change for change in store.history.unseen() if not change.incidental]
        writes = [step for step in read_script() if "prompt" not in step]
        assert [change.actor for change in changes] == ["agent"] * len(writes)
        resolver = store.catalog.resolver()
        broken = [
            link.target
            for entry in store.entries()
            for link in find_links(store.read(entry.path))
            if not resolver.resolve(link, entry.path)
        ]
        assert broken == ["supplier-feeds"]

        assert "Mock the database" in store.read("real-db")
        store.revert(store.log("real-db")[0].id)
        assert "Never swap in SQLite" in store.read("real-db")


def test_each_write_has_its_own_prompt_and_the_bad_one_is_on_top(tmp_path):
    folder = lay_out(tmp_path)
    with Store.open(folder) as store:
        store.catch_up()
        perform_at_once(folder)
        turns = recent_turns(store.history, store.history.unseen())
    prompts = [step["prompt"] for step in reversed(read_script()) if "prompt" in step]
    assert [turn.prompt.line for turn in turns if turn.prompt] == prompts
    assert [item.files[0].path for item in turns[0].items] == ["feedback_real_db.md"]


def test_a_recall_comes_within_ten_seconds(tmp_path):
    script = read_script()
    early = [step for n, step in enumerate(script) if sum(s["pause"] for s in script[: n + 1]) < 10]
    folder = lay_out(tmp_path)
    perform(folder, [step | {"pause": 0} for step in early], threading.Event())
    with Store.open(folder) as store:
        reasons = {recall.path: recall.why for recall in store.history.usage.recalls(10)}
    assert "sandbox" in reasons["reference_payment_sandbox.md"]


def test_the_demo_has_a_pinned_entry_and_past_use():
    with demo_store() as store:
        assert store.entry("no-customer-data-in-logs").tier == 0
        use = store.history.usage.tally("feedback_real_db.md")
        assert use.recalls > 0
        assert use.reads > 0


def test_the_agent_carries_on_past_an_entry_that_was_pruned(tmp_path):
    folder = lay_out(tmp_path)
    with Store.open(folder) as store:
        store.prune("order-backfill")
        perform_at_once(folder)
        assert not (folder / "project_order_backfill.md").exists()
        assert "Mock the database" in store.read("real-db")


def test_the_demo_borrows_the_users_settings_and_leaves_no_trace():
    settings = {"config.toml": b"[keys]\nprune = 'x'\n", "theme": b"mine", "themes/mine.toml": b""}
    home = write_files(data_home(), settings)
    write_files(claude_config_dir(), {"CLAUDE.md": "My own rules."})
    threads = threading.active_count()
    with demo_store() as store:
        assert wait_until(store.history.unseen)[0].actor == "agent"
        assert "My own rules." not in [file.text for file in instruction_files(store.project)]
        assert not store.home.is_relative_to(home)
        assert KEYS_TABLE.read() == {"prune": "x"}
        assert settings.items() <= contents(config_home()).items()
    assert not store.root.exists()
    assert not store.home.exists()
    assert threading.active_count() == threads
    assert os.environ["MEMTEND_HOME"] == str(home)
    assert contents(home) == settings


def test_the_demo_has_sessions_candidates_and_entities():
    with demo_store() as store:
        wait_until(lambda: len(Inbox(store).open()) == 2)
        assert [entity.name for entity in entities(store)] == ["Platform team", "Tillgate"]
        assert [unknown.name for unknown in unknown_names(store)] == ["Parcelhop"]
        session, uuid = source_of(store, "feedback_real_db.md")
        with Sessions.open() as sessions:
            turns = {turn.uuid: turn for turn in sessions.conversation(session).turns}
        assert "never a mock" in turns[uuid].text
