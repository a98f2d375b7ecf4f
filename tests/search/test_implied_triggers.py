import pytest

from memtend.agent.call_context import call_in_project, triggered_by
from memtend.folder.entry import Entry
from memtend.search.implied_triggers import implied_triggers
from tests.support import entry_text, write_files


@pytest.mark.parametrize(
    ("type", "description", "body", "patterns"),
    [
        ("feedback", "Never git stash here", "", {"git stash"}),
        ("feedback", "", "Avoid `git reset`/`clean`.", {"git reset", "git clean"}),
        ("project", "", "Always run `uv run alembic upgrade head`.", {"alembic"}),
        ("project", "", "Run `./ci/gate.sh` before a push.", {"gate.sh", "**/ci/gate.sh"}),
        ("project", "", "Never edit `api/generated/` by hand.", {"**/api/generated/**"}),
        ("project", "", "We ran `make deploy`, and fixed `src/cart.py`.", set()),
        ("feedback", "", "It broke after a `git pull` on Monday.", set()),
        ("feedback", "", "Always look at `git status`, `ls -la` and `main.py`.", set()),
        ("feedback", "", "Never write `import os`, `not found` or `x = 1`.", set()),
    ],
)
def test_only_what_an_entry_is_about_becomes_a_trigger(type, description, body, patterns):
    found = implied_triggers(Entry("note.md", "note", description, type), body)
    assert {pattern for _, pattern in found} == patterns


def test_a_guess_gives_way_to_any_doubt(store):
    def brought_up(command):
        store.catch_up()
        return [
            it.entry.path for it in triggered_by([store], call_in_project(store, command, None))
        ]

    def note(name):
        write_files(store.root, {f"{name}.md": entry_text(name, "Never git stash", "feedback")})

    note("one")
    assert brought_up("git stash") == ["one.md"]
    assert brought_up("git stash list") == []
    note("two")
    store.history.usage.note_recalls("s1", {"one.md": "git stash"})
    store.history.usage.reject(store.history.usage.recalls(1)[0].id)
    assert brought_up("git stash") == ["two.md"]
    note("three")
    assert brought_up("git stash") == []
    write_files(store.root, {"written.md": "---\ncommands: git stash\n---\nNo.\n"})
    assert brought_up("git stash") == ["written.md"]
