import random

import pytest

from memtend.text.sentences import sentence_around, sentence_spans, sentences_of, split_sentences

NOTE = """\
# Releases

1. **Tag first.** Use v1.2, e.g. on
   the main branch!
- **How to apply:** ask Ana
---
先测试。再发布
"""


@pytest.mark.parametrize("text", [NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")])
def test_markdown_comes_apart_into_plain_sentences(text):
    assert sentences_of(text) == [
        *("# Releases", "Tag first.", "Use v1.2, e.g. on the main branch!", "ask Ana"),
        *("先测试。", "再发布"),
    ]


@pytest.mark.parametrize(
    "parts",
    [
        ["Ship at 9 a.m. sharp.", "Not later."],
        ["Cats vs. dogs, mice etc. are pets.", "Ferns etc.", "Plants are not."],
        ["Well... maybe.", "Is app.py v3.1?", 'She said "no."', "Fine!"],
        ['Do not ask "why?" twice.', "It ends Oct. 3.", "3 remain."],
        ["Rule: a label stays here."],
    ],
)
def test_a_dot_ends_a_sentence_only_where_a_reader_would_stop(parts):
    assert split_sentences(" ".join(parts)) == parts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("lead", "tail"), [("Done. ", ". More."), ("Up\n\n- ", "\n\nDown")])
def test_the_sentence_around_a_word_runs_over_lines_but_not_blocks(lead, tail, newline):
    text = f"{lead}It is in\nREADME, e.g. here{tail}".replace("\n", newline)
    before, after = sentence_around(text, text.index("README"), text.index(","))
    assert (before.rstrip(), after.rstrip()) == ("It is in", ", e.g. here")


def test_spans_are_in_order_and_lose_no_letter_however_the_file_was_saved():
    rng = random.Random(1)
    pieces = ["word", "Word", "e.g.", "etc.", *".!?。 ", " ", "\n", "\n", "- ", "> ", "**", "`"]
    for _ in range(1000):
        text = "".join(rng.choices(pieces, k=rng.randrange(25)))
        spans = list(sentence_spans(text))
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
        kept = "".join(text[start:end] for start, end in spans)
        assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))
        assert split_sentences("\ufeff" + text.replace("\n", "\r\n")) == split_sentences(text)
