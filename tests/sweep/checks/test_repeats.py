import random

import pytest

from memtend.search.passages import useful_part
from memtend.sweep.checks import repeated_lines
from memtend.text.repeats import said_once
from tests.support import entry_text
from tests.sweep.neglect import apply, change, findings, read

SECTION = "## Backups\n- Dump at midnight.\n- Keep a week.\n"
EXTRA = "- Test a restore monthly.\n"
OTHER = "## Logs\nRotated daily.\n"
THRICE = f"{SECTION}\n{OTHER}\n{SECTION}\n{SECTION}{EXTRA}"
ONCE = f"{SECTION}{EXTRA}\n{OTHER}"
LONG = "- Run the whole suite before you hand the branch over.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("path", ["ops.md", "MEMORY.md"])
def test_one_section_stays_with_every_distinct_line(store, path, newline):
    def text(body):
        whole = entry_text("ops", "Running it", body=body) if path == "ops.md" else body
        return "\ufeff" + whole.replace("\n", newline)

    change(store, {path: text(THRICE)})
    [finding] = findings(repeated_lines, store)
    assert len(finding.lines_in(path, text(THRICE))) == 3
    apply(store, finding.fix.plan)
    assert (store.root / path).read_bytes().decode() == text(ONCE)
    assert findings(repeated_lines, store) == []


def test_a_repeated_bullet_goes(store):
    change(store, {"ops.md": f"{LONG}- Tag it.\n{LONG}\nDone.\n"})
    apply(store, findings(repeated_lines, store)[0].fix.plan)
    assert read(store, "ops.md") == f"{LONG}- Tag it.\n\nDone.\n"


@pytest.mark.parametrize(
    "text",
    [
        f"## Web\n{LONG}## Mobile\n{LONG}",
        f"On the web:\n{LONG}\nOn phones:\n{LONG}",
        f"# Web\n{SECTION}# Mobile\n{SECTION}",
        "## Step\nBuild.\n## Step\nShip.\n",
        f"```\n{SECTION}\n{SECTION}{LONG}{LONG}```\n",
    ],
)
def test_the_same_words_about_something_else_stay(text):
    assert said_once(text) == (text, [])


def test_no_line_is_ever_lost():
    pieces = [SECTION, EXTRA, OTHER, LONG, "\n", "### Part\n", "```\n", "  - detail\n", "Prose.\n"]
    chance = random.Random(3)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=12))
        assert {*said_once(text).text.splitlines(), ""} == {*text.splitlines(), ""}


def test_a_recalled_passage_says_a_thing_once():
    assert useful_part(THRICE, ["backups"], 600) == ONCE.strip()
