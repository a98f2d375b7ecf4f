"""The shortcuts that keep an update cheap must give what reading everything afresh gives."""

import random
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.base.characters import decode
from memtend.folder.index import mentions
from memtend.folder.link_syntax import find_links
from memtend.search import placement
from memtend.search.catalog import Catalog, edits_between
from memtend.search.fulltext import search
from tests.search.support import feed, paths, states_of
from tests.support import REAL_FOLDERS, SHARED, entry_text, needs_real_data

LINES = [
    "- [A](a.md) — otter",
    "- [B](b.md) — heron",
    "See [[b]], sub/a.md",
    "[[x]]",
    "newt",
    "# S",
]
PATHS = ["a.md", "b.md", "sub/a.md", "MEMORY.md", "index.md", "sub/index.md", "message.md"]
bodies = st.lists(st.sampled_from(LINES), max_size=4).map("\n".join)
texts = (
    st.builds(entry_text, st.sampled_from("abx"), st.just("d"), body=bodies) | bodies | st.none()
)


def everything(catalog):
    asked = (catalog.links, catalog.backlinks, catalog.indexes_naming, catalog.index_line)
    return (
        catalog.entries(),
        catalog.documents(),
        catalog.index_state(),
        [ask(path) for path in PATHS for ask in asked],
        [search(catalog, word) for word in ("otter", "heron", "newt")],
    )


@given(st.lists(st.dictionaries(st.sampled_from(PATHS), texts, max_size=4), min_size=2, max_size=8))
def test_many_updates_equal_one(steps):
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Catalog(Path(scratch, "many.db"))) as many,
        closing(Catalog(Path(scratch, "one.db"))) as one,
    ):
        for step in steps:
            feed(many, step)
            many.entries()
        feed(one, {path: text for step in steps for path, text in step.items()})
        assert everything(many) == everything(one)


def assert_agrees_with_the_whole_index(catalog, text):
    index = catalog.index_state().path
    found = mentions(text, index, catalog.resolver())
    for entry in catalog.entries():
        naming = [mention for mention in found if mention.path == entry.path]
        assert bool(naming) == (entry.placement in ("loaded", "cut"))
        if naming:
            line = max(naming, key=lambda mention: mention.own)
            loaded = any(mention.loaded for mention in naming)
            assert catalog.index_line(entry.path) == line._replace(loaded=loaded)


@pytest.mark.parametrize("seed", range(4))
def test_a_long_index_reads_the_same_in_pieces(empty, seed):
    chance = random.Random(seed)
    shapes = ["- [T]({0}.md) — hook {0}\n"] * 20 + [
        "- [T]({0}.md) — a hook that\n  wraps\n",
        "## Section {0}\n",
        "# Part {0}\n",
        "```\n- [T]({0}.md)\n```\n",
        "<!--\n- [T]({0}.md)\n-->\n",
        "Text <!--\n- [T]({0}.md)\n-->\n",
    ]
    lines = [chance.choice(shapes).format(number) for number in range(700)]
    feed(empty, {f"{number}.md": "Text." for number in range(700)})
    for _ in range(3):
        lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
        text = "# Memory\n" + "".join(lines)
        text = "\ufeff" + text.replace("\n", "\r\n") if seed % 2 else text
        assert len([*placement.cut(text)]) > 2
        feed(empty, {"MEMORY.md": text})
        assert_agrees_with_the_whole_index(empty, text)


def test_a_reference_link_finds_its_definition_at_the_end_of_a_long_index(empty):
    filler = "".join(f"- note {number}\n" for number in range(900))
    feed(empty, {"a.md": "Text.", "MEMORY.md": f"- [A][ref] — hook\n{filler}\n[ref]: a.md\n"})
    assert empty.index_line("a.md").line == 1


@needs_real_data
@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_real_links_lead_where_the_full_resolver_says(empty, name):
    states = states_of(SHARED / "data/folders" / name)
    empty.update(states, "fed")
    resolver = empty.resolver()
    assert len(empty.entries() + empty.documents()) == len(states)
    for path in paths(empty.entries()):
        targets = {resolver.resolve(link, path) for link in find_links(empty.body(path))}
        assert set(empty.links(path)) == targets - {None, path}
        assert all(path in empty.backlinks(target) for target in empty.links(path))
    for state in states:
        if state.path == empty.index_state().path:
            assert_agrees_with_the_whole_index(empty, decode(state.data))


@pytest.mark.parametrize("count", [1, 3, 40])
def test_edits_in_place_are_listed_and_leave_the_other_entries_alone(tmp_path, count):
    names = [f"n{number:02}" for number in range(50)]
    with closing(Catalog(tmp_path / "cache.db")) as catalog:
        feed(catalog, {f"{name}.md": entry_text(name, "old") for name in names})
        before = catalog.entries()
        for name in names[:count]:
            feed(catalog, {f"{name}.md": entry_text(name, "new")})
        after = catalog.entries()

    assert [entry.description for entry in after] == ["new"] * count + ["old"] * (50 - count)
    assert all(old is new for old, new in zip(before[count:], after[count:], strict=True))
    few = [*zip(before[:count], after[:count], strict=True)]
    assert edits_between(before, after) == (few if count < 40 else None)
    assert edits_between(before[:2], before[1::-1]) is None
