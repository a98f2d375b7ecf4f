import pytest

from memtend.base.errors import MergeConflictError
from memtend.store.form import BLANK, HookEdit, add_from_form, filled, read_form, save_edit
from tests.support import contents, save_like_the_agent, write_files

KILN = "---\nname: Slow kiln\ndescription: Fire slowly\ntype: user\n---\n\nOne.\n\nTwo.\n"
SHAPES = [
    KILN,
    "\ufeff" + KILN.replace("\n", "\r\n"),
    '---\n# mine\nname: "a" # why\ndescription: "b"\nmetadata:\n  type: user\n  x: 1\n---\nOne.',
    "---\nname: a\ndescription: >\n  folded\n  twice\nmetadata: {type: user}\n...\n\n\n  One.\n",
    "---\nname: a\n---",
    "---\nname: a\n---\n\n ",
    "\ufeff# No header\r\nOne.\r\n",
    "",
]


def edited(text, **changes):
    return filled(text, read_form(text)._replace(**changes))


@pytest.fixture
def kiln(store, folder):
    index = "- [Slow kiln](kiln.md) — Fire slowly\n"
    glaze = "See [[slow kiln|it]], [[kiln]] and [Slow kiln](./kiln.md).\n"
    write_files(folder, {"kiln.md": KILN, "MEMORY.md": index, "glaze.md": glaze})
    store.catch_up()
    return folder / "kiln.md"


@pytest.mark.parametrize("text", SHAPES)
@pytest.mark.parametrize("part", ["name", "description", "type", "body"])
def test_one_part_changes_and_the_others_do_not(text, part):
    assert edited(text) == text
    changed = edited(text, **{part: "new: #1"})
    assert read_form(changed) == read_form(text)._replace(**{part: "new: #1"})
    assert changed.startswith("\ufeff") == text.startswith("\ufeff")
    if "\r\n" in text:
        assert "\n" not in changed.replace("\r\n", "")


def test_only_the_value_is_replaced():
    text = SHAPES[2]
    expected = text.replace('"a"', '"z"').replace("user", "project")
    assert edited(text, name="z", type="project") == expected


def test_a_header_in_doubt_has_no_form():
    assert read_form("---\nname: torn\n\nOne.\n") is None


def test_what_repeated_the_name_or_description_follows_in_the_same_step(store, folder, kiln):
    before = contents(folder)
    text = edited(KILN, name="Gas kiln", description="Fire fast")
    save_edit(store, "kiln.md", text, KILN, HookEdit("Fire slowly", "Fire slowly"))
    assert contents(folder) == before | {
        "kiln.md": text.encode(),
        "MEMORY.md": "- [Gas kiln](kiln.md) — Fire fast\n".encode(),
        "glaze.md": b"See [[Gas kiln|it]], [[kiln]] and [Slow kiln](./kiln.md).\n",
    }
    store.undo()
    assert contents(folder) == before


def test_an_index_line_alone_leaves_the_entry_untouched(store, kiln):
    modified = kiln.stat().st_mtime_ns
    save_edit(store, "kiln.md", KILN, KILN, HookEdit("Fire slowly", "no\nhurry"))
    assert store.catalog.hook_of(store.entry("kiln.md").path) == "no hurry"
    assert kiln.stat().st_mtime_ns == modified


def test_an_entry_is_listed_once_it_is_given_an_index_line(store, kiln):
    text = store.read("glaze.md")
    save_edit(store, "glaze.md", text + "More.\n", text, HookEdit())
    assert not store.entry("glaze.md").indexed
    save_edit(store, "glaze.md", text, text, HookEdit(None, "shiny"))
    assert store.catalog.hook_of(store.entry("glaze.md").path) == "shiny"


def test_a_field_merges_with_a_header_that_the_client_has_rewritten(store, kiln):
    theirs = KILN.replace("type: user", "metadata:\n  type: user\n  modified: today")
    save_like_the_agent(kiln, theirs := theirs.replace("Two", "Three"))
    ours = edited(KILN, type="project", body="Zero.\n\nTwo.\n")
    save_edit(store, "kiln.md", ours, KILN, HookEdit("Fire slowly", "Fire slowly"))
    assert kiln.read_text() == theirs.replace("user", "project").replace("One", "Zero")


def test_two_values_for_one_field_are_a_conflict_and_nothing_is_written(store, folder, kiln):
    save_like_the_agent(kiln, edited(KILN, type="reference"))
    before = contents(folder)
    with pytest.raises(MergeConflictError):
        save_edit(store, "kiln.md", edited(KILN, type="x"), KILN, HookEdit("Fire slowly", "new"))
    assert contents(folder) == before


def test_cues_are_spliced_in_and_merge_with_the_agents(store, kiln):
    mine = edited(KILN, when='fire it, "slow, please"')
    assert mine == KILN.replace("user\n", 'user\nmetadata:\n  when: [fire it, "slow, please"]\n')
    assert edited(mine, when="") == KILN
    save_like_the_agent(kiln, edited(KILN, files="kiln/**"))
    save_edit(store, "kiln.md", mine, KILN, HookEdit())
    entry = store.entry("kiln")
    assert (entry.when, entry.files) == (("fire it", "slow, please"), ("kiln/**",))


def test_a_new_entry_keeps_its_lists(store):
    text = edited(BLANK, name="glaze", description="Thin coats", commands='"mix a,b", dip*')
    assert store.entry(add_from_form(store, text).paths[0]).commands == ("mix a,b", "dip*")
