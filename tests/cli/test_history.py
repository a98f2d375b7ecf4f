import shutil
from datetime import datetime

import pytest

from tests.cli.terminal import on_terminal
from tests.support import SAMPLE_INDEX, contents, entry_text, write_files


def now():
    return datetime.now().isoformat()


def crowd(folder, count):
    notes = {f"note{number}.md": entry_text(f"note{number}", "A note") for number in range(count)}
    lines = "".join(f"- [Note]({path}) — a note\n" for path in notes)
    write_files(folder, notes | {"MEMORY.md": SAMPLE_INDEX + lines})
    return list(notes)


def test_outside_changes_are_shown_and_reverted_one_by_one(cli, folder):
    before = contents(folder)
    write_files(folder, {"new.md": "A claim.\n", "user_role.md": "Rewritten.\n"})
    (folder / "reference_latency.md").unlink()

    changes = {change["action"]: change for change in cli.json("log", "--limit", 3, "--diff")}
    assert {action: change["path"] for action, change in changes.items()} == {
        "add": "new.md",
        "edit": "user_role.md",
        "delete": "reference_latency.md",
    }
    assert {change["actor"] for change in changes.values()} == {"outside"}
    assert datetime.fromisoformat(changes["add"]["time"]).tzinfo
    assert "+Rewritten." in changes["edit"]["diff"]
    assert "- The latency dashboard" in cli("log", "reference_latency", "--diff").stdout
    assert "Changes you have not seen (3)" in cli("status").stdout

    cli("revert", changes["edit"]["id"], changes["delete"]["id"])
    assert contents(folder) == before | {"new.md": b"A claim.\n"}


def test_changes_are_reported_until_marked_seen(cli, folder):
    write_files(folder, {"new.md": "A claim.\n"})
    assert len(cli.json("status")["unseen"]) == 1
    assert len(cli.json("status", "--mark-seen")["unseen"]) == 1
    assert cli.json("status")["unseen"] == []


def test_status_names_what_the_agent_will_not_load(cli, folder):
    room = 200 - SAMPLE_INDEX.count("\n")
    notes = crowd(folder, room + 2)
    status = cli.json("status", "--mark-seen")
    assert status["entries"] == len(notes) + 5
    assert (status["index"]["lines"], status["index"]["cut"]) == (202, notes[-2:])
    assert notes[-1] in cli("status").stdout


def test_a_mass_deletion_is_listed_with_a_way_back_that_keeps_later_edits(cli, folder):
    notes = crowd(folder, 23)
    cli("status", "--mark-seen")
    before = contents(folder)
    for path in notes:
        (folder / path).unlink()
    write_files(folder, {"MEMORY.md": SAMPLE_INDEX, "user_role.md": "Later.\n"})

    report = cli("status").stdout
    assert all(text in report for text in [*notes, "Mass deletion", "restore --deleted"])
    assert sorted(cli.json("status")["mass_deletion"]) == sorted(notes)
    cli("restore", "--deleted")
    assert contents(folder) == before | {"user_role.md": b"Later.\n"}
    assert cli.json("status")["mass_deletion"] == []


@pytest.mark.parametrize("removal", ["archive", "prune"])
def test_restore_returns_entries_with_their_index_lines(cli, folder, removal):
    before = contents(folder)
    cli(removal, "real-db", "latency-board")
    cli("restore", "feedback_real_db.md", "latency-board")
    assert before.items() <= contents(folder).items()


def test_restore_a_version(cli, folder):
    before = contents(folder)
    write_files(folder, {"user_role.md": "Rewritten.\n"})
    cli("restore", "user_role", "--version", cli.json("log", "user_role")[-1]["id"])
    assert contents(folder) == before


def test_restore_as_of_previews_and_recreates_a_lost_folder(cli, folder):
    before, moment = contents(folder), now()
    shutil.rmtree(folder)
    assert "--as-of" in cli("status").stdout

    refusal = cli("restore", "--as-of", moment, status=1).stderr
    assert all(text in refusal for text in [*before, "--yes"])
    assert not folder.exists()
    assert cli.json("restore", "--as-of", moment, "--yes")["changed"]
    assert contents(folder) == before


def test_a_terminal_gets_a_screenful_of_log_and_a_script_all(cli, folder):
    crowd(folder, 30)
    assert len(cli("log").stdout.splitlines()) == 37
    with on_terminal("log") as terminal:
        terminal.sees("--limit")
        assert len(terminal.text.splitlines()) == 21


def test_a_rewind_says_when_history_begins_later(cli):
    assert "History begins at" in cli("restore", "--as-of", "2020-01-01", "--yes").stderr
    assert not cli("restore", "--as-of", now(), "--yes").stderr
