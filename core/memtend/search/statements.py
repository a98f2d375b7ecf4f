"""The few sentences in which an entry says what holds."""

import re
from itertools import islice

from memtend.text.markdown import outside, regions

_READ_CHARACTERS = 2_000
_LONGEST = 300
_MOST_INSTRUCTIONS = 5
_SENTENCE_END = re.compile(r"[.!][*\"]*+\s|\n")
_WRAPPED = re.compile(r"\n(?<=[\w,`]\n) *+(?=[a-z`])")
_LEAD_IN = re.compile(r"[\s>*+-]*+(?:\d+[.)] )?(?i:(?:how to apply|rule|note)[*:]+)?[\s*]*+")
# Reasons tell of the past, and often of the very thing that the rule forbids.
_REASONS = re.compile(r"\n[#* ]*+Why\b.*+(?>(?:\n(?![*#\n]).*+)*)")
_INSTRUCTION = re.compile(
    r"(?i:always|never|do not|don.t|use|prefer|avoid|skip|enable|disable|keep|no) "
)
_CUES = (" must ", " required", " optional", " instead of ", " port ", " should ", " always ")


def statements_of(description: str, body: str) -> list[str]:
    """The description, the opening sentence, and the first instructions outside code."""
    text = "\n" + body[:_READ_CHARACTERS].replace("\r", "")
    if "```" in text or "~~~" in text or "<!--" in text:
        text = "\n".join(text[start:end] for start, end in outside(text, regions(text)))
    opening, *rest = _sentences(_WRAPPED.sub(" ", _REASONS.sub("", text))) or [""]
    instructions = islice(filter(_is_instruction, rest), _MOST_INSTRUCTIONS)
    found = [*_sentences(description), opening, *instructions]
    return [sentence for sentence in dict.fromkeys(found) if 0 < len(sentence) <= _LONGEST]


def _sentences(text: str) -> list[str]:
    parts = (part for part in _SENTENCE_END.split(text) if part and "~~" not in part)
    bare = (part if part[0].isalpha() else _LEAD_IN.sub("", part, count=1) for part in parts)
    return [part.replace("**", "").rstrip(". ") for part in bare if part and part[0] not in "#|"]


def _is_instruction(sentence: str) -> bool:
    return bool(_INSTRUCTION.match(sentence)) or any(map(sentence.__contains__, _CUES))
