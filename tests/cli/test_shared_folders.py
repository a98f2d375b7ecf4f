"""A store that shares its folder with roles, or with another project."""

from memtend.folder.discovery import locate
from tests.sessions.transcripts import START, person, write_transcript
from tests.support import write_files


def test_a_roles_handoff_and_journal_are_no_entries_of_the_folder_around_it(cli, folder):
    write_files(folder, {"reviewer/MEMORY.md": "# Memory\n", "ideas/message.md": "A chat idea.\n"})
    before = cli.paths("list")
    cli("--role", "reviewer", "handoff", "--did", "Reviewed the cart")
    cli("--role", "reviewer", "journal", "I skim the tests")

    assert cli.paths("list") == before
    assert "ideas/message.md" in before
    assert cli.json("status")["entries"] == len(before)
    assert "Reviewed the cart" in cli("show", "reviewer/message.md").stdout


def test_projects_with_one_slug_keep_their_candidates_apart(
    cli_without_store, tmp_path, monkeypatch
):
    cli, shared = cli_without_store, "Never force push to main."
    said = {"春天": "Always install with pnpm.", "秋天": "Never mock the database in tests."}
    for day, (name, rule) in enumerate(said.items()):
        (project := tmp_path / name).mkdir()
        monkeypatch.chdir(project)
        cli("init")
        turns = [person(rule), person(shared)]
        start = START + day * 86400
        write_transcript(locate(project).default.parent, f"session-{day}", project, turns, start)
        cli("sessions", "import")
        cli("catch")

    for name, rule in said.items():
        monkeypatch.chdir(tmp_path / name)
        assert {each["text"] for each in cli.json("inbox")} == {rule, shared}

    (tmp_path / "春天").rmdir()
    assert {each["text"] for each in cli.json("inbox")} == {*said.values(), shared}
