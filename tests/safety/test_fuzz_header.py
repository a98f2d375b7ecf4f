"""Any header is read, and is then either changed in one field or refused."""

from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memtend import MemtendError
from memtend.base.characters import decode, encode
from memtend.folder.entry import FileState
from memtend.folder.header import format_problem, read_header
from memtend.folder.header_edit import add_to_list, set_field, unstacked
from memtend.folder.parser import parse_entry
from tests.safety.random_texts import fuzz, texts_of

PIECES = [
    *"#:\"',[]{}-*&!?|>%a1",
    *("\n  ", "\n    ", "\n- ", "\n  - ", ": ", " # ", "null", "---", "\n---\n", "\n...\n"),
    *("\nname: ", "\ntype: ", "\n  type: ", "\nmetadata:", "\nmetadata: {", "\naliases: ", "\nb: "),
    *("type: user", "&x ", "*x", "!!set ", '"\\ud83d"', '"\\0"', "\n---\n---\nname: "),
]
noise = texts_of(PIECES, 14)
files = st.builds(
    "{}---\n{}{}\n---\nBody\n".format,
    st.sampled_from(["", "\ufeff", "\n"]),
    st.sampled_from(["name: ", "name: n\nmetadata:", "name: n\naliases: ", ""]),
    noise,
)
keys = st.sampled_from(["name", "description", "type", "source"])
values = texts_of(PIECES, 4).filter(lambda text: "\udcff" not in text)


@fuzz
@given(files.map(encode) | st.binary() | st.binary().map(b'---\nname: "%s"\n---\n'.__mod__))
def test_any_bytes_give_an_entry_that_can_be_stored(data):
    entry, body = parse_entry(FileState("a.md", data))
    assert encode(decode(data)) == data
    assert (entry.name + entry.description + entry.type).encode()
    assert b"\0" not in body.encode()


@fuzz
@given(files, keys, values | st.none())
@example("---\nname: \n # \n---\n", "name", "#")
@example("---\nname: a\n---\n---\nname: b\n---\n", "name", None)
@example("---\nname: n\nmetadata:\xa0[?:\n---\n", "type", "a")
@example("---\nname: n\nmetadata: {a: b\t}\n---\n", "type", "a")
@example("---\n  type: a\nname: n\n---\n", "source", "a")
def test_a_field_is_changed_alone_or_refused(text, key, value):
    before = read_header(text)
    if before.problem or format_problem(text):
        with pytest.raises(MemtendError):
            set_field(text, key, value)
        return
    try:
        after = read_header(set_field(text, key, value))
    except MemtendError:
        # Without its last key, a header of comments would read as prose.
        is_last_key = value is None and len(before.fields) == 1
        assert before.flaws or not before.blocks or is_last_key, "a sound header was refused"
        return
    assert after.get(key) == (value or "")
    assert after.body == before.body
    for other in {*before.fields, *before.metadata} - {key, "metadata"}:
        assert after.get(other) == before.get(other)


@fuzz
@given(files)
def test_a_field_that_is_added_and_removed_leaves_every_byte(text):
    header = read_header(text)
    if header.fields and not header.flaws and header.fields.get("metadata") not in ("", {}):
        assert set_field(set_field(text, "tier", 0), "tier", None) == text


@fuzz
@given(files)
def test_other_edits_keep_the_body_or_are_refused(text):
    before = read_header(text)
    with suppress(MemtendError):
        after = read_header(add_to_list(text, "aliases", "new"))
        assert after.get("aliases").endswith("new")
        assert after.body == before.body
    with suppress(MemtendError):
        after = read_header(unstacked(text))
        assert len(after.blocks) <= 1
        assert after.body == before.body
