"""Instruction files under the real client: its rewrite is kept, and the person's edit is told."""

from memtend.agent.hooks.log import recent_failures
from tests.cli.conftest import CommandLine
from tests.client.test_steering import call, in_shell

memtend = CommandLine()


def test_a_rewrite_is_the_agents_and_its_revert_reaches_the_session(claude, memory):
    file = claude.project / "CLAUDE.md"
    file.write_text("- Indent with tabs.\n")
    memtend("setup", "claude", "--yes")
    [first] = memtend.json("log", file)
    restore = ("restore", str(file), "--version", str(first["id"]))

    *_, refused, _, told = claude.run(
        "Tidy the rules.",
        call("Read", file_path=str(file)),
        call("Write", file_path=str(file), content="- Indent with spaces.\n"),
        in_shell(*restore),
        in_shell(*restore, as_person=True),
        call("Bash", command="true"),
        "Done.",
        flags=("--allowedTools", "Bash,Write"),
    )

    assert "only for the user" in refused["text"]
    assert 'No longer: "Indent with spaces."' in told["text"]
    assert [each["actor"] for each in memtend.json("log", file)] == ["you", "agent", "outside"]
    assert not recent_failures()
