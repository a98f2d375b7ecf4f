"""An entry is found by its cues, which share no word with the rest of it."""

import pytest

from memtend.search.finder import Names, in_texts, reason_for
from tests.support import write_files

CUED = """---
name: Shelving
description: Commit to a side branch
metadata:
  when: [park my unfinished edits, 暂存改动]
---
Make a throwaway commit.
"""


@pytest.fixture
def cued(store):
    write_files(store.root, {"shelving.md": CUED})
    store.catch_up()
    return store


@pytest.mark.parametrize("text", ["park the unfinished edits", "先暂存改动"])
def test_search_and_recall_go_by_cues(cued, text):
    [found, *_] = cued.search(text)
    assert (found.path, "park my unfinished edits" in found.snippet) == ("shelving.md", True)
    assert [hit.path for hit in cued.recall(text)] == ["shelving.md"]


@pytest.mark.parametrize(
    ("cue", "prompt", "is_recalled"),
    [
        ("roll it out", "roll it out to Lisbon", True),
        ("run the tests", "please run the tests", True),
        ("park my unfinished edits", "park my edits for now", True),
        ("roll out a release", "roll the dice", False),
        ("fix it", "fix the footer", False),
    ],
)
def test_a_whole_cue_is_enough_however_plain_its_words(store, cue, prompt, is_recalled):
    write_files(store.root, {"rule.md": f"---\nname: Rule\nwhen: [{cue}]\n---\nAsk Dana.\n"})
    store.catch_up()
    assert ("rule.md" in [hit.path for hit in store.recall(prompt)]) == is_recalled


def test_the_finder_shows_the_cue_that_matched(cued):
    names = Names()
    names.learn(cued.entries())
    [entry] = names.find("park unfinis")
    assert reason_for(entry, "park unfinis") == "when: park my unfinished edits"
    [match] = in_texts(cued.catalog, "park unfinis", {entry.path: entry}, str)
    assert match.quote == "when: park my unfinished edits"


def test_a_cue_that_is_taken_out_finds_nothing(cued):
    names = Names()
    names.learn(cued.entries())
    write_files(cued.root, {"shelving.md": CUED.replace("park my unfinished edits, ", "")})
    cued.catch_up()
    names.learn(cued.entries())
    assert (names.find("unfinished"), cued.search("unfinished")) == ([], [])
