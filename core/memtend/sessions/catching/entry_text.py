"""The entry that a candidate becomes. It holds only what was said."""

import re
from collections.abc import Callable
from datetime import date
from itertools import count

from memtend.base.characters import capitalised, one_line, shortened
from memtend.folder.new_entry import file_name
from memtend.sessions.catching.candidates import Candidate
from memtend.text.words import STOP_WORDS

_NAME_WORDS = 5
_LONGEST_NAME = 60
_LONGEST_DESCRIPTION = 150
_NEGATIONS = frozenset(["no", "not"])
_EMPTY_WORDS = (STOP_WORDS - _NEGATIONS) | {"always", "user", "decided", "going", "actually"}
# A short lead-in such as "One more:", an aside, and the folders of a path.
_BESIDE_THE_POINT = r"^(?:\w+ ){0,3}\w+(?::|, so) |\([^()]*\)|(?<![\w.-])[\w.-]*/(?:[\w.-]+/)+"
_OCCASION = r"(?i)\b(?:when|whenever|before|after|if|while|during|unless) (?:[^,;.]|\.\S)+"


def name_for(text: str, is_taken: Callable[[str], bool] = lambda _: False) -> str:
    """The text's first telling words in kebab-case, with a number if that name is taken."""
    plain = re.sub(r"(?i)\b(?:do not|\w+n['’]t)\b", "no", re.sub(_BESIDE_THE_POINT, "", text))
    words = [word for word in file_name(plain, "-").split("-") if word not in _EMPTY_WORDS]
    words = words[:_NAME_WORDS]
    while words and words[-1] in _NEGATIONS | {"instead", "rather", "never"}:
        words.pop()
    name = "-".join(words)[:_LONGEST_NAME] or "note"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if not is_taken(each))


def description_for(text: str) -> str:
    return shortened(one_line(text.partition("\n\n")[0]).removesuffix("."), _LONGEST_DESCRIPTION)


def body_for(candidate: Candidate, type: str, text: str) -> str:
    """`text` is the candidate's own, or the person's rewording, which may have its own parts."""
    occasion = re.search(_OCCASION, one_line(text))
    parts = {"Why": candidate.why, "How to apply": occasion[0] if occasion else ""}
    if type == "feedback":
        parts["Why"] = parts["Why"] or "No reason was noted"
        parts["How to apply"] = parts["How to apply"] or "No particular occasion was noted"
    else:
        del parts["How to apply"]
    paragraphs = [text]
    paragraphs += [
        f"**{label}:** {capitalised(said.rstrip('. '))}."
        for label, said in parts.items()
        if said and f"**{label}" not in text
    ]
    if candidate.time:
        # The date gives "by Friday" its meaning. A rewording may be there to leave something out.
        quote = one_line(candidate.passage) if text == candidate.text else ""
        day = date.fromtimestamp(candidate.time)
        paragraphs.append(f"Said on {day}: “{quote}”" if quote not in text else f"Said on {day}.")
    return "\n\n".join(paragraphs)
