import frontmatter
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.folder.header import MAX_HEADER, Flaw, read_header
from memtend.folder.header_edit import set_field
from tests.support import SHARED, needs_real_data


def wrapped(*lines):
    return "---\n" + "".join(f"{line}\n" for line in lines) + "---\nBody\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("written", "meant", "flaw"),
    [
        ("Deploy rule: tag first", "Deploy rule: tag first", "loose"),
        ('"ship it" means open a PR', '"ship it" means open a PR', "loose"),
        ("`make` builds it", "`make` builds it", "loose"),
        ("[x] done", "[x] done", "loose"),
        ("[WIP]", "[WIP]", "loose"),
        ("*never* mock", "*never* mock", "loose"),
        ("&mut borrows", "&mut borrows", "loose"),
        ("> 5 retries", "> 5 retries", "loose"),
        ("PR #12 split the cache", "PR #12 split the cache", "hash"),
        ("#12 is fixed", "#12 is fixed", "hash"),
        ("see PR\n  #12 for more", "see PR #12 for more", "hash"),
        ("C# only", "C# only", None),
        ("no", "no", None),
        ("1.10", "1.10", None),
        ("2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05.678Z", None),
        ("null", "", None),
        ('"a \\"b\\" \\u00e9" # note', 'a "b" é', None),
        ('"C:\\path"', "C:\\path", None),
        ("'it''s'", "it's", None),
        ("one\n  two", "one two", None),
        ("one\n  two: three", "one two: three", "loose"),
        ('"one\n  two"', "one two", None),
        ("\n  below", "below", None),
        (">-\n  one\n  two", "one two", None),
        ("|\n  # one\n\n  two", "# one\n\ntwo", None),
    ],
)
def test_a_description_reads_as_its_author_meant(written, meant, flaw, newline):
    text = wrapped("name: n", f"description: {written}", "type: user").replace("\n", newline)
    header = read_header(text)
    assert header.fields == {"name": "n", "description": meant, "type": "user"}
    assert header.flaws == ([Flaw(flaw, 3, "description")] if flaw else [])
    assert (header.body, header.problem) == (f"Body{newline}", "")


TYPED = [
    wrapped("type: user"),
    wrapped("Type:   user  "),
    wrapped('"type" : "user"'),
    wrapped("# why", "type: user # for now", "", "content: x"),
    wrapped("  name: n", "  type: user"),
    wrapped("metadata: ", "    a: b", "# why", "    type: user", "after: c"),
    wrapped("Metadata: # why", "\ttype: user"),
    wrapped("metadata: {é: 'ü, ö', type: user, z: [1]} # why"),
    wrapped("metadata: {", "  type: user,", "}"),
    wrapped("tags:", "- a", "- b", "type: user"),
    "\ufeff" + wrapped("type: user").replace("\n", "\r\n"),
    "\n\n--- \ntype: user\n...\nBody\n",
    "---\ntype: user\n---",
    "---\npermalink: p\n---\n\n" + wrapped("name: n", "type: user"),
]


@pytest.mark.parametrize("text", TYPED)
def test_a_type_is_found_and_changed_in_place(text):
    assert read_header(text).get("type") == "user"
    assert set_field(text, "type", "project") == text.replace("user", "project")


@pytest.mark.parametrize("written", ["[a, b c]", "\n  - a\n  - 'b c'", "\n- a\n# why\n- b c"])
def test_lists(written):
    assert read_header(wrapped(f"aliases: {written}")).get_list("aliases") == ["a", "b c"]


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust some prose.\n---\nMore\n",
        "---\n# A title\n---\nMore\n",
        "---\nRemember this one: tag first\n---\n",
        "---\nA rule, then text\n",
        "Text\n---\nname: n\n---\n",
    ],
)
def test_prose_between_rules_is_not_a_header(text):
    assert (read_header(text).fields, read_header(text).body) == ({}, text)
    assert set_field(text, "name", "new") == "---\nname: new\n---\n" + text


def test_a_missing_space_is_forgiven_and_mended():
    assert read_header(wrapped("type:user")).get("type") == "user"
    assert set_field(wrapped("type:user"), "type", "user") == wrapped("type: user")


def test_stacked_headers_are_read_as_one():
    stub = "---\npermalink: p\nname: stub\nmetadata:\n  a: b\n---\n\n"
    header = read_header(stub + wrapped("name: real", "metadata:", "  type: user"))
    assert header.fields == {
        "permalink": "p",
        "name": "real",
        "metadata": {"a": "b", "type": "user"},
    }
    assert (header.body, header.flaws) == ("Body\n", [Flaw("stacked", 8)])


def test_a_key_given_twice_is_changed_in_both_places():
    text = wrapped("type: user", "type: user", "metadata:", "  type: user")
    assert read_header(text).flaws == [Flaw("repeated", 3, "type")]
    assert set_field(text, "type", "project") == text.replace("user", "project")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (wrapped("name: n", "tags: [a, b"), "broken"),
        (wrapped("name: n", 'description: "never ends'), "broken"),
        (wrapped("stray words", "name: n"), "broken"),
        ("---\nname: n\n\nBody that ran on\n\n---\nMore\n", "broken"),
        ("---\nname: n\n\nBody\n", "unclosed"),
        (wrapped("name: n", "x: " + "y" * MAX_HEADER), "oversized"),
        (wrapped("name: n", "x: " + "[" * 30_000 + "]" * 30_000), "complex"),
        (wrapped("name: n", "a: &a [x, x]", "b: &b [*a, *a]"), "complex"),
    ],
    ids=range(8),
)
def test_a_header_in_doubt_is_reported_kept_readable_and_never_rewritten(text, kind):
    header = read_header(text)
    assert [flaw.kind for flaw in header.flaws] == [kind]
    assert (header.get("name"), header.body) == ("n", text)
    with pytest.raises(MemtendError, match=header.problem):
        set_field(text, "type", "user")


def test_utf16_gets_no_header():
    with pytest.raises(MemtendError, match="not UTF-8"):
        set_field(decode(wrapped("name: n").encode("utf-16")), "type", "user")


def test_a_value_too_long_to_read_back_is_refused():
    with pytest.raises(MemtendError, match="longer than"):
        set_field(wrapped("name: n"), "description", "x" * MAX_HEADER)


def test_new_keys_go_to_their_usual_places():
    text = "\ufeffBody\r\n"
    for key, value in {"type": "user", "description": "PR #1", "name": "new", "tier": 0}.items():
        text = set_field(text, key, value)
    lines = ["name: new", 'description: "PR #1"', "metadata:", "  type: user", "  tier: 0"]
    assert text == "\ufeff" + wrapped(*lines).replace("\n", "\r\n")


@pytest.mark.parametrize("text", TYPED)
def test_removing_a_new_key_restores_every_byte(text):
    pinned = set_field(text, "tier", 0)
    assert read_header(pinned).metadata["tier"] == "0"
    assert set_field(pinned, "tier", None) == text


def test_setting_a_loose_value_again_quotes_it():
    text = set_field(wrapped("description: PR #12"), "description", "PR #12")
    assert text == wrapped('description: "PR #12"')


awkward = st.sampled_from([*" \n\r\t#:\"'\\,[]{}-*&a1é😀\x85\u2028\0", "---", "no", "null", ": "])
values = st.lists(awkward, max_size=6).map("".join) | st.text()
keys = st.sampled_from(["name", "description", "type", "source"])


@pytest.mark.parametrize("text", TYPED)
@given(key=keys, value=values | st.none())
def test_only_the_given_field_changes(text, key, value):
    before, after = read_header(text), read_header(set_field(text, key, value))
    assert after.get(key) == (value or "")
    assert after.body == before.body
    for other in {*before.fields, *before.metadata, *after.fields, *after.metadata}:
        assert other.lower() == key or after.get(other) == before.get(other)


@pytest.mark.parametrize("metadata", ["\n  a: b", " {a: b}"])
@given(value=values)
def test_strict_yaml_reads_what_was_written(metadata, value):
    text = set_field(set_field(wrapped(f"metadata:{metadata}"), "name", value), "source", value)
    expected = {"name": value, "metadata": {"a": "b", "source": value}}
    assert frontmatter.parse(text) == (expected, "Body")


@needs_real_data
def test_real_headers_agree_with_strict_yaml_and_survive_a_retype():
    for path in SHARED.glob("data/folders/**/*.md"):
        text = decode(path.read_bytes())
        header = read_header(text)
        assert not header.problem, path
        if header.blocks and not header.flaws:
            strict = frontmatter.parse(text)[0]
            assert header.get("description") == strict.get("description", ""), path
        if type := header.get("type"):
            assert set_field(set_field(text, "type", "other"), "type", type) == text, path
