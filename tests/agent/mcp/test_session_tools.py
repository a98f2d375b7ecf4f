import re

import pytest

from memtend import Sessions
from tests.sessions import transcripts
from tests.sessions.transcripts import person, write_transcript


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "shop"))
    turns = [transcripts.agent("filler " * 4000), person("Retry the walrus webhook twice")]
    write_transcript(tmp_path / "logs", "ours", tmp_path / "shop", turns)
    write_transcript(tmp_path / "logs", "theirs", tmp_path / "blog", [person("A walrus post")])
    with Sessions.open() as sessions:
        sessions.import_files([tmp_path / "logs"])


def test_it_says_when_nothing_is_kept(agent):
    assert "sessions import" in agent.call("search_sessions", query="walrus")


def test_search_keeps_to_this_project_and_needs_no_store(connect, kept):
    agent = connect()
    for query in ("walrus", ""):
        found = agent.call("search_sessions", query=query)
        assert found.startswith("ours")
        assert "theirs" not in found
    assert "theirs" in agent.call("search_sessions", query="walrus", all_projects=True)
    assert "Nothing found" in agent.call("search_sessions", query="walrus", until="2020-01-01")
    assert "not a time" in agent.refused("search_sessions", since="lately")


def test_a_hit_can_be_read_and_a_long_session_comes_in_parts(agent, kept):
    at = agent.call("search_sessions", query="walrus").split()[0]
    assert "[person] Retry the walrus" in agent.call("read_session", at=at)
    first = agent.call("read_session", at="ours")
    assert "[person]" not in first
    offset = int(re.search(r"offset=(\d+)", first)[1])
    assert f"Characters {offset} to" in agent.call("read_session", at="ours", offset=offset)
    assert "no record" in agent.refused("read_session", at="ours#nothing")


def test_an_entry_leads_to_its_source(agent, store, kept):
    metadata = {"source": "ours#ours-1"}
    entry = store.add(type="project", name="retry", description="Retries", metadata=metadata)
    assert "[person] Retry the walrus" in agent.call("read_session", at=entry.path)
