from memtend.sessions.locations import find_transcripts
from tests.support import write_files


def test_the_usual_places_of_all_clients_are_searched(tmp_path, monkeypatch):
    for variable, folder in [("CLAUDE_CONFIG_DIR", "a"), ("CODEX_HOME", "b")]:
        monkeypatch.setenv(variable, str(tmp_path / folder))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    wanted = [
        "a/projects/shop/s1.jsonl",
        "a/projects/shop/s1/subagents/agent-1.jsonl",
        "b/sessions/2026/03/02/rollout-1.jsonl.zst",
        ".gemini/tmp/shop/chats/session-1.json",
    ]
    others = [
        "a/history.jsonl",
        "a/projects/shop/s1/subagents/agent-1.meta.json",
        "a/projects/shop/s1/tool-results/1.json",
        ".gemini/tmp/shop/logs.json",
    ]
    write_files(tmp_path, dict.fromkeys(wanted + others, ""))

    assert list(find_transcripts()) == [tmp_path / path for path in wanted]


def test_a_named_file_is_taken_whatever_it_is_called_and_only_once(tmp_path):
    folder = write_files(tmp_path / "old", {"a.jsonl": "", "b.txt": "", "c.txt": ""})

    found = find_transcripts([folder, folder / "a.jsonl", folder / "b.txt"])

    assert [path.name for path in found] == ["a.jsonl", "b.txt"]
