from hypothesis import given
from hypothesis import strategies as st
from textual.widgets.text_area import Document

from memtend.base.characters import decode
from memtend_tui.widgets.markdown_area import Verbatim

PIECES = [
    "a",
    "b",
    "語",
    "\n",
    "\r\n",
    "\r",
    "\f",
    "\x1b",
    "\x85",
    "\u2028",
    "\ufeff",
    "\U000f0000",
]
texts = st.lists(st.sampled_from([*PIECES, decode(b"\xe9")])).map("".join)


@given(texts)
def test_any_text_comes_back_from_a_text_area_unchanged(text):
    verbatim = Verbatim(text)
    assert verbatim.restore(Document(verbatim.editable).text) == text


@given(texts, st.data())
def test_typing_changes_nothing_else(text, data):
    verbatim = Verbatim(text)
    at = data.draw(st.integers(0, len(verbatim.editable)))
    typed = verbatim.editable[:at] + "X" + verbatim.editable[at:]
    assert verbatim.restore(typed).replace("X", "") == text


@given(texts)
def test_each_character_is_drawn_as_one_harmless_character(text):
    verbatim = Verbatim(text)
    for line in verbatim.editable.split("\n"):
        assert len(verbatim.visible(line)) == len(line)
        assert verbatim.visible(line).replace("\U000f0000", "").isprintable()


def test_lines_keep_their_own_endings_when_others_come_and_go():
    verbatim = Verbatim("one\r\ntwo\nthree\r\nfour\nfive\n")
    edited = "new\none\ntwo\nthree\nfive\n"
    assert verbatim.restore(edited) == "new\r\none\r\ntwo\nthree\r\nfive\n"
