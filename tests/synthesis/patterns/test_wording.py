import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.synthesis.material import Mention
from memtend.synthesis.repeats import force_of
from memtend.text.errors import same_error, telling_line


@pytest.mark.parametrize(
    ("sentence", "force"),
    [
        ("never push to main", "correction"),
        ("why are you using sed again?", "correction"),
        ("can you sort the imports", "request"),
        ("no, commit this", ""),
        ("where is the cache kept?", ""),
        ("don't deploy for now", ""),
        ("I don't understand the parser", ""),
    ],
)
def test_only_what_corrects_or_instructs_counts(sentence, force):
    assert force_of(Mention(sentence, 0, "session", "", "")) == force


def test_an_error_is_reduced_to_its_telling_line():
    error = 'Exit code 1\nTraceback (most recent call last):\n  File "a.py", line 3\n    go()\n'
    assert telling_line(f"{error}KeyError: 'region'") == "KeyError: 'region'"
    assert telling_line(error) == ""
    assert same_error("cannot lock /tmp/a/1.db: busy", "cannot lock /var/b/22.db: busy")
    assert not same_error("KeyError: 'region'", "KeyError: 'country'")


@given(st.text("ab &|;'\"\\$()<>\n-=/:é語"))
def test_any_text_can_be_read(text):
    assert "\n" not in telling_line(text)
