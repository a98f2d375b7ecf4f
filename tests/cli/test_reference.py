import re
from importlib import import_module

import click
import pytest

from memtend.cli.root import MODULES, SECTIONS
from tests.cli.reference import PAGE, contexts, page


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `python -m tests.cli.reference`"


def test_the_table_lists_every_command_of_each_module():
    assert sorted(" ".join(MODULES.values()).split()) == sorted(" ".join(SECTIONS.values()).split())
    for module, names in MODULES.items():
        assert set(import_module(f"memtend.cli.{module}").commands.commands) == set(names.split())


@pytest.mark.parametrize("context", contexts(), ids=lambda context: context.info_name)
def test_every_command_and_option_has_help(context):
    command = context.command
    options = [option for option in command.params if isinstance(option, click.Option)]
    assert command.help
    assert all(option.help or option.hidden for option in options)
    if isinstance(command, click.Group) and not command.invoke_without_command:
        return
    assert ("\nJSON" in command.help.replace(" ", "")) == ("as_json" in {o.name for o in options})


@pytest.mark.parametrize(
    "command",
    ["list", "show role", "search real", "status", "log", "prune role", "forget role --yes"],
)
def test_help_names_exactly_the_keys_of_the_json(cli, command):
    helps = {context.command_path: context.command.help for context in contexts()}
    text = " ".join(helps[f"memtend {command.split()[0]}"].split())
    shape = re.search(r"JSON.*?\{(.*)\}", text)[1]
    result = cli.json(*command.split())
    keys = list(result[0] if isinstance(result, list) else result)
    assert keys == re.sub(r": \{.*?\}", "", shape).split(", ")
