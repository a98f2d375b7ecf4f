"""Markdown prose as sentences."""

import re

_WRAPPED = r"\n(?<=[\w,`]\n) *+(?=[a-z`])"
_END = r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)([.!?]["”*]*+(?!\S)|[。！？])|\n"""
_LIST_MARK = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d+[.)]) ++)?"
_LABEL = r"(?i)^(?:how to apply|rule|note): *"


def sentences_of(text: str) -> list[str]:
    """In order, without list marks, bold, or a label such as `Note:`. A heading keeps its `#`."""
    text = re.sub(_WRAPPED, " ", text.removeprefix("\ufeff").replace("\r\n", "\n"))
    lines = re.sub(_END, r"\1\n", re.sub(_LIST_MARK, "", text)).split("\n")
    found = (re.sub(_LABEL, "", line.replace("**", "").strip()) for line in lines)
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]
