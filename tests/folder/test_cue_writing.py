import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.base.errors import MemtendError
from memtend.folder.cues import as_typed, checked_cues, cues_in, with_cues, with_cues_of
from memtend.folder.header import read_header
from memtend.folder.header_values import items_in

ITEMS = st.lists(st.text("ab *,:#'\"[]{}`-\\é?!|", max_size=8), max_size=4).map(items_in)
HEADERS = [
    "Only a body.\n",
    "---\nname: a\n---\nBody\n",
    "\ufeff---\r\nname: a\r\nmetadata:\r\n  type: user\r\n---\r\nBody\r\n",
    "---\nmetadata: {type: user}\n---\nBody\n",
    "---\nmetadata: {when: [x], type: user}\n---\nBody\n",
    "---\nWhen: x, y\nname: a\n---\nBody\n",
    "---\nwhen:\n- a\n- x\nname: a\n---\nBody\n",
    "---\r\nmetadata:\r\n  when:\r\n    - a\r\n    - x\r\n      more\r\n---\r\nBody\r\n",
    "---\nmetadata:\n  when:\n  type: user\n---\nBody\n",
]


@pytest.mark.parametrize("text", HEADERS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(items=ITEMS)
def test_any_list_reads_back_here_and_as_yaml_and_nothing_else_changes(text, items):
    written = with_cues(text, {"when": items})
    before, after = read_header(text), read_header(written)
    assert after.get_items("when") == items
    assert (after.substance, after.get("type")) == (before.substance, before.get("type"))
    assert "\r" not in text or "\n" not in written.replace("\r\n", "")
    if items:
        strict = yaml.safe_load(written.removesuffix(after.body).strip("\ufeff\r\n")[3:-3])
        assert (strict.get("When") or strict.get("metadata", strict)["when"]) == list(items)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(items=ITEMS)
def test_a_typed_line_reads_back(items):
    assert items_in(as_typed(items)) == items


def test_items_that_stay_keep_their_lines_and_comments():
    text = "---\nfiles:  # mine\n  # old ones\n  - 'a.py'  # first\n  - b.py\nname: n\n---\n"
    assert with_cues(text, {"files": ("a.py", "*.md")}) == text.replace("b.py", '"*.md"')


def test_both_entries_lists_are_joined_without_repeats():
    one, other = "---\nwhen: [a, b]\n---\nOne\n", "---\nwhen: b, c\nfiles: [*.py]\n---\nTwo\n"
    assert cues_in(with_cues_of(one, other)) == {"when": ("a", "b", "c"), "files": ("*.py",)}
    assert with_cues_of(one, "No header\n") == one


def test_given_lists_are_tidied():
    cues = checked_cues(files=[], when=[" a\nb ", "", "a b"], commands=None)
    assert cues == {"when": ("a b",), "files": ()}


@pytest.mark.parametrize(
    "lists",
    [
        {"commands": ["*"]},
        {"files": ["**/*.*"]},
        {"when": ["x" * 201]},
        {"when": map(str, range(31))},
    ],
)
def test_what_would_match_everything_or_is_huge_is_refused(lists):
    with pytest.raises(MemtendError, match=next(iter(lists))):
        checked_cues(**lists)
