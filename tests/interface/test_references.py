"""The references of the Python API and of the settings say what the code does."""

import re

import memtend
from tests.interface import python_api, settings


def rows_under(heading):
    text = settings.PAGE.read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line.split(" | ") for line in section.splitlines() if line.startswith("| `")]


def quoted(cell):
    return re.findall("`(.*?)`", cell)


def test_the_table_of_settings_is_current():
    written = settings.PAGE.read_text(encoding="utf-8")
    assert written == settings.page(), "Run `python -m tests.interface.settings`."


def test_every_environment_variable_is_listed():
    listed = {name for names, _ in rows_under("Environment variables") for name in quoted(names)}
    assert listed == settings.variables()


def test_every_public_name_is_described():
    page = python_api.PAGE.read_text(encoding="utf-8")
    assert [name for name in memtend.__all__ if not re.search(f"(`|## ){name}\\b", page)] == []


def test_every_member_is_as_described(store):
    with memtend.Sessions.open() as sessions:
        instances = {memtend.Store: store, memtend.Sessions: sessions}
        for owner, name, described in python_api.members():
            assert callable(getattr(instances[owner], name)) == (described is not None), name
            if described is not None:
                real = python_api.parameters_of(owner, name).values()
                bare = [each.replace(annotation=each.empty) for each in real]
                assert bare[: len(described.parameters)] == [*described.parameters.values()], name


def test_every_attribute_exists():
    missing = [
        (label, name) for label, owner, name in python_api.attributes() if not hasattr(owner, name)
    ]
    assert missing == []
