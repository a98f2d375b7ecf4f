import json
import os
import re
import time

from memtend.base.clock import DAY
from tests.support import contents, entry_text, write_files


def test_search_gives_path_age_and_passage(agent, folder):
    os.utime(folder / "feedback_real_db.md", (0, time.time() - 3.5 * DAY))
    heading, description, passage = agent.call("search", query="migration").splitlines()
    assert heading == "feedback_real_db.md (feedback, changed 3 days ago)"
    assert description == "  Integration tests hit a real database"
    assert "mocks hid a bad migration" in passage


def test_search_forgives_a_typo_and_says_when_there_is_more(agent):
    assert agent.call("search", query="latncy").startswith("reference_latency.md")
    assert "More entries match" in agent.call("search", query="tests", limit=1)


def test_the_archive_is_searched_only_on_request(agent):
    agent.call("archive", entries=["real-db"])
    assert "archived=true" in agent.call("search", query="migration")
    path = agent.call("search", query="migration", archived=True).split()[0]
    assert "archived, changed" in agent.call("read", entry=path)


def test_a_long_entry_comes_in_parts_and_counts_as_one_read(agent, folder, store):
    text = entry_text("long", "Long", body="".join(f"line {n}\n" for n in range(2500)))
    write_files(folder, {"long.md": text})
    parts, offset = [], 0
    while offset is not None:
        page = agent.call("read", entry="long", offset=offset).partition("\n")[2]
        more = re.search(r"\n\[Cut .* offset=(\d+)\.\]$", page)
        parts.append(page[: more.start()] if more else page)
        offset = int(more[1]) if more else None
    assert (len(parts), "".join(parts)) == (3, text)
    assert store.history.usage.tally("long.md").reads == 1
    assert "smaller offset" in agent.refused("read", entry="long", offset=10**6)


def test_a_wrong_name_gets_near_matches(agent):
    assert "Near matches: project_checkout.md" in agent.refused("read", entry="chekout.md")


def test_only_paths_inside_the_folder_can_be_read(agent, folder):
    write_files(folder.parent, {"outside.md": "Private."})
    assert "frontend" in agent.call("read", entry=str(folder / "user_role.md"))
    for path in ("../outside.md", folder.parent / "outside.md", folder / "../outside.md"):
        assert "No entry" in agent.refused("read", entry=str(path))


def test_odd_bytes_are_readable_and_reading_changes_nothing(agent, folder):
    before = contents(write_files(folder, {"odd.md": b"caf\xe9 \x1b[2J\r\n"}))
    assert agent.call("read", entry="odd").endswith("caf\ufffd ␛[2J\n")
    agent.call("search", query='"odd" OR (')
    agent.call("brief")
    assert contents(folder) == before


def test_the_brief_gives_the_index_to_a_client_that_does_not_load_it(agent, folder, monkeypatch):
    project = folder.parent
    settings = json.dumps({"autoMemoryDirectory": str(folder)})
    write_files(project, {".claude/settings.json": settings})
    monkeypatch.chdir(project)
    assert "not even on your own branch" in agent.call("brief")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert "not even on your own branch" not in agent.call("brief")


def test_reading_and_searching_tell_of_a_doubt(agent, store):
    store.history.decisions.doubt("feedback_real_db.md")
    for text in (agent.call("read", entry="real-db"), agent.call("search", query="Postgres")):
        assert "feedback_real_db.md (feedback, doubted by the user, changed" in text
