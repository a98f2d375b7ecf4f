"""What the real client writes is kept by the hooks, and found by the next session."""

from memtend import Sessions
from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import claude_config_dir
from tests.cli.conftest import CommandLine


def test_the_next_session_finds_the_last(claude):
    CommandLine()("setup", "claude", "--yes", "--keep-sessions")
    claude.run("Why is the walrus importer slow?", "It parses every row twice.")
    [transcript] = claude_config_dir().glob("projects/*/*.jsonl")

    *_, last = claude.run(
        "What did we find out?",
        {"tool": "mcp__memtend__search_sessions", "input": {"query": "parses row"}},
        "Done.",
    )

    assert "parses every row twice" in last["tool_results"][-1]["text"]
    with Sessions.open() as sessions:
        assert b"".join(sessions.export(transcript.stem)) == transcript.read_bytes()
    assert not recent_failures()
