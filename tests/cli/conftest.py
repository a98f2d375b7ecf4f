import json

import pytest
from click.testing import CliRunner

from memtend.cli.root import memtend


class CommandLine:
    def __call__(self, *arguments, input=None, status=0):
        result = CliRunner().invoke(
            memtend, list(map(str, arguments)), input, catch_exceptions=False, prog_name="memtend"
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, input=None):
        return json.loads(self(*arguments, "--json", input=input).stdout_bytes)

    def paths(self, *arguments):
        return [item["path"] for item in self.json(*arguments)]


@pytest.fixture
def cli_without_store():
    return CommandLine()


@pytest.fixture
def cli(folder, monkeypatch):
    """The command line, on the sample folder, whose present state is already in history."""
    monkeypatch.setenv("MEMTEND_DIR", str(folder))
    command_line = CommandLine()
    command_line("status")
    return command_line
