import json

from hypothesis import given
from hypothesis import strategies as st

from memtend.agent.setup.settings_file import splice
from memtend.machine.client_settings import without_comments

TEXT = st.text('a{}[],:" \\\né', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers(2, 9) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
)
TABLES = st.dictionaries(TEXT, VALUES, max_size=4)
INDENTS = st.sampled_from([None, 0, 2, 4, "\t"])


@given(TABLES, TABLES, INDENTS)
def test_the_text_holds_the_new_value(old, new, indent):
    assert json.loads(splice(json.dumps(old, indent=indent), new)) == new


@given(TABLES, VALUES, INDENTS)
def test_taking_an_addition_out_gives_the_same_bytes(old, addition, indent):
    text = json.dumps(old, indent=indent)
    assert splice(splice(text, old | {"added": addition}), old) == text


@given(TABLES, TABLES, VALUES, st.sampled_from([' // a, "b" }', " /* ], */", "\n// line"]))
def test_comments_change_no_value_and_keep_their_bytes(old, new, addition, comment):
    text = (json.dumps(old, indent=2) + "\n").replace("\n", comment + "\n")
    assert json.loads(without_comments(splice(text, new))) == new
    assert splice(splice(text, old | {"added": addition}), old) == text


def test_a_comment_stays_with_its_line():
    text = '{\n  "url": "http://a", // ours\n  "hooks": {\n    // none\n  } // last\n}'
    assert splice(text, {"url": "http://a", "hooks": {"a": 1}, "b": 2}) == (
        '{\n  "url": "http://a", // ours\n  "hooks": {\n    "a": 1\n    // none\n  }, // last\n'
        '  "b": 2\n}'
    )


def test_an_addition_follows_the_style_around_it():
    text = '{\r\n\t"n" : 1.50,\r\n\t"list": ["\\u00e9"]\r\n}'
    assert splice(text, {"n": 1.5, "list": ["é", "b"], "new": {"c": 1}}) == (
        '{\r\n\t"n" : 1.50,\r\n\t"list": ["\\u00e9", "b"],\r\n\t"new": {\r\n\t\t"c": 1\r\n\t}\r\n}'
    )
