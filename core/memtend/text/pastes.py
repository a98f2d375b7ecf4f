"""Telling what a person typed from the output that they pasted beside it."""

import re

from memtend.text.words import ONLY_ENGLISH, split_words

# A time of day, a date with one, or a level, near the start of a line.
_LOG_LINE = (
    r"\W{0,3}(?:(?:\d{4}-\d\d-\d\d[ T]|[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d"
    r"|(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)[\]: ] ?[\W\d])"
)
_OUTPUT = r"""(?x) ^(?: \t | [ ]{2,}(?![ ]|[-*+]\ |\d+[.)]\ ) | [$>❯\[\]{}|✓✗×]
    | [=_-]{3} | npm\ [A-Z] | [A-Z]{4,8}\b | Traceback
    | (?i:error|warn(?:ing)?|fatal|hint|panic|info|debug)[:\[]
    | [\w.]+(?:Error|Exception|Warning)\b )
    | \d:\d\d | \w\.\w{1,4}:\d | \w=\S | [{};]$"""
_BULLET = r"^\s*(?:[-*+]|\d+[.)]) "
_FEWEST_LINES = 3
_LONGEST_LINE = 300
_MOST_LINES = 40
# A sentence has a word of grammar among every so many.
_SENTENCE = 4


def typed_part(prompt: str) -> str:
    """The prompt without its logs, traces and fenced code. An error quoted in passing stays."""
    if "\n" not in prompt and not (prompt[:1] in "[0123456789" or ":" in prompt[:20]):
        return prompt
    if "```" in prompt:
        from memtend.text.markdown import without_pasted_code

        prompt = without_pasted_code(prompt)
    lines = [line for line in prompt.splitlines() if line.strip()]
    # People type before or after what they paste.
    lines[_MOST_LINES:-_MOST_LINES] = []
    pasted = [at for at, line in enumerate(lines) if _is_output(line)] if lines[2:] else []
    # Amid output, a line that reads like prose is output too.
    if len(pasted) >= _FEWEST_LINES and len(pasted) * 2 > pasted[-1] - pasted[0]:
        del lines[pasted[0] : pasted[-1] + 1]
    return "\n".join(line for line in lines if not re.match(_LOG_LINE, line))


def _is_output(line: str) -> bool:
    line = line[:_LONGEST_LINE].rstrip()
    if re.search(_OUTPUT, line):
        return True
    if not line.isascii() or line.endswith("?") or re.match(_BULLET, line):
        return False
    words = split_words(line.lower())
    is_sentence = sum(word in ONLY_ENGLISH for word in words) * _SENTENCE >= len(words)
    return not is_sentence and not "".join(words).isalpha()
