"""The sentences that are a person's own, among all that they paste into a prompt."""

import re

from memtend.text.markdown import without_pasted_code
from memtend.text.sentences import split_sentences

# Nobody types more than this. What was typed around a long paste is at its ends.
_LONGEST_TYPED = 2_500
_LONGEST_SENTENCE = 400
_SHORTEST_STATEMENT = 5
_QUOTED_BLOCK = re.compile(r'""".*?(?:"""|\Z)|^["“][^"“”]*["”]$', re.DOTALL | re.MULTILINE)
# From here on, the prompt is a document or somebody else's words.
_PASTE_OPENING = re.compile(
    r"""^\#{1,4}\ \w | ^[ ]*[⏺●⎿]
    | \b(?: says? | said | wrote | comments? | feedback | review | output | logs? | errors?
    | message | e?mail | reply | response | text | prompt | docs? | readme | translate | proofread
    | summari[sz]e | rewrite | the\ following )\b[^\n:]{0,40}:[ ]*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_PASTED_LINE = re.compile(
    r"""^(?: \t | [ ]{4} | [ ]*(?: [>|$#+@<{}\[│❯✗✓] | // | /\* | \d+[:→|] | \d{4}-\d\d-\d\d
    | (?i:error|warn(?:ing)?|fatal|hint|panic|info|debug)\b[:\]] | npm\ [A-Z] | [A-Z]{4,5}\ +\[ ))
    | [{};]\s*$ | \w\.\w{1,4}:\d+:\ | \w(?:Error|Exception|Warning):""",
    re.VERBOSE,
)
# People run a statement into a request, or put it in brackets after a question.
_REQUEST = re.compile(r"(?<=\S),? (?=(?:can|could|would) (?:you|we) )", re.IGNORECASE)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|(?<!\w)'[^']*'(?!\w)")
_LOST_APOSTROPHE = re.compile(
    r"\b(?:(?:do|does|did|should|is|are|was|ca|wo)n(?=t\b)|(?:that|let)(?=s\b)"
    r"|you(?=re\b)|i(?=(?:m|ve|ll)\b|d (?:rather|prefer|like)))"
)
_NOT = re.compile(r"\b(do|does|did|should|must) not\b")


def own_sentences(prompt: str) -> list[str]:
    prompt = _QUOTED_BLOCK.sub("", without_pasted_code(prompt))
    if paste := _PASTE_OPENING.search(prompt):
        prompt = prompt[: paste.start()]
    if len(prompt) > _LONGEST_TYPED:
        prompt = prompt.partition("\n")[0][:_LONGEST_TYPED]
    lines = (line for line in prompt.split("\n") if not _PASTED_LINE.search(line))
    sentences = (sentence for line in lines for sentence in sentences_in(line))
    return [part for sentence in sentences for part in _statement_and_request(sentence)]


def _statement_and_request(sentence: str) -> list[str]:
    if sentence.startswith("(") and sentence.endswith(")"):
        return [sentence[1:-1]]
    parts = _REQUEST.split(sentence, maxsplit=1)
    return parts if len(parts[0].split()) >= _SHORTEST_STATEMENT else [sentence]


def sentences_in(line: str) -> list[str]:
    return [sentence for sentence in split_sentences(line) if len(sentence) <= _LONGEST_SENTENCE]


def wording(sentence: str) -> str:
    """The sentence as cues see it: in lower case, with one word for whatever it quotes."""
    unquoted = _QUOTED.sub("quoted_", sentence.replace("’", "'"))
    return _NOT.sub(r"\1n't", _LOST_APOSTROPHE.sub(r"\g<0>'", unquoted.lower()))


def phrases(*alternatives: str, flags: str = "") -> re.Pattern[str]:
    return re.compile(rf"{flags}(?<![\w'-])(?:{'|'.join(alternatives)})(?![\w-])")
