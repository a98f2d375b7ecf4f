"""What the fuzz tests share: texts built from pieces of syntax, and how many to try."""

from hypothesis import settings
from hypothesis import strategies as st

from tests.safety.scenes import LONG

fuzz = settings(max_examples=20_000 if LONG else 250)

# "\udcff" is how a byte that is not UTF-8 is held in a text.
ODD = [*" \t\n\n\r\\é语😀\x85\xa0\u2028\ufeff\udcff", "\r\n"]


def texts_of(pieces, most=24):
    return st.lists(st.sampled_from([*pieces, *ODD]), max_size=most).map("".join)
