"""Any index or handoff is read, and an edit that is taken back leaves every byte."""

from hypothesis import given
from hypothesis import strategies as st

from memtend.folder import index_edit
from memtend.folder.handoff_notes import find_notes, on_top, without_notes
from memtend.folder.index import measure, mentions
from memtend.folder.index_outline import Outline
from memtend.folder.link_syntax import find_links
from memtend.folder.links import Resolver, retarget
from tests.safety.random_texts import fuzz, texts_of

PATHS = ["a.md", "b.md", "sub/c d.md"]
INDEX = ("MEMORY.md", Resolver((path, path[0]) for path in [*PATHS, "new.md"]))
PIECES = [
    *"[]()`*_|<>#:,x",
    *("\n- ", "\n  - ", "\n1. ", "\n| ", " | ", "\n# ", "\n## User\n", "\n## Project\n", " — "),
    *("[A](a.md)", "[B](b.md)", "[C](<sub/c d.md>)", "[[a]]", "[[b|B]]", "`a.md`", "b.md", "**"),
    *("\n- [A](a.md) — hook\n", "\n- [B](b.md)", "[A][r]", "\n[r]: a.md\n", "](a.md)", "\n  "),
    *("<!--", "-->", "\n```\n", "---\n"),
]
indexes = texts_of(PIECES)
paths = st.sampled_from(PATHS)


def owners(text):
    return {path for block in Outline(text, *INDEX).blocks for path in block.owners}


@fuzz
@given(indexes)
def test_what_is_read_lies_within_the_text(text):
    assert Outline(text, *INDEX).edited([]) == text
    assert 0 <= measure(text).loaded_end <= len(text)
    assert all(0 <= link.start < link.end <= len(text) for link in find_links(text))
    lines = text.count("\n") + text.count("\r") + 1
    assert all(1 <= mention.line <= lines for mention in mentions(text, *INDEX))


@fuzz
@given(indexes, st.sets(paths))
def test_a_removal_that_is_taken_back_leaves_every_byte(text, gone):
    removed = index_edit.remove_entries(text, *INDEX, gone)
    if not owners(removed) & gone:
        assert index_edit.reinstate_all(removed, text, *INDEX, gone) == text


@fuzz
@given(indexes, indexes, paths)
def test_no_edit_fails_or_loses_another_entrys_link(text, earlier, path):
    def others(text):
        return {mention.path for mention in mentions(text, *INDEX)} - {path}

    added = index_edit.add_line(text, *INDEX, path="new.md", title="N", hook="h", type="user")
    assert others(added) >= others(text)
    index_edit.set_hook(text, *INDEX, path, "hook")
    index_edit.move_to_type_section(text, *INDEX, path, "user")
    index_edit.reinstate_all(text, earlier, *INDEX, [path])


@fuzz
@given(indexes)
def test_a_rename_there_and_back_leaves_every_byte(text):
    there = retarget(text, *INDEX, "a.md", "z.md", "z")
    assert retarget(there, "MEMORY.md", Resolver([("z.md", "z")]), "z.md", "a.md", "a") == text


NOTE = "## 2026-01-02 10:00 · you\n- **Did:** this\n\n"


@fuzz
@given(texts_of([NOTE, "## 2026-13-45 · a\n", "## 0001-01-01 · a\n", "- **Next:**", "---\n", "x"]))
def test_a_note_put_on_top_is_found_and_the_rest_is_kept(text):
    extended = on_top(text, NOTE.replace("this", "newest"))
    [note] = [note for note in find_notes(extended) if note.fields == {"Did": "newest"}]
    assert without_notes(extended, [note]).rstrip("\r\n") == text.rstrip("\r\n")
