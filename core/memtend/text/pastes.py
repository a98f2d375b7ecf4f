"""Telling what a person typed from the output that they pasted beside it."""

import re

from memtend.text.words import ONLY_ENGLISH, split_words

_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
# It starts with a level, or has the time to the second near its start, or is a JSON object.
_LOG_LINE = rf"""\W{{0,3}}(?:{"|".join(_LEVELS)})|.{{0,40}}\d\d:\d\d:\d\d|\{{"\w+":"""
_ERROR = r"(?:E +)?(?:[\w.]*(?:Error|Exception)|error|fatal|panic)\b.{0,80}:"
_OUTPUT = r"""(?x) ^(?: [$>❯\[\]{}|✓✗×] | [=_-]{3} | npm\ [A-Z] | (?:FAIL|PASS)(?:ED)?\b
    | Traceback | (?:warning|hint|note): ) | \w\.\w{1,4}:\d | [{};]$"""
# Much of what git prints reads like prose.
_GIT = r"""(?x) (?: On\ branch\ \S+$ | HEAD\ detached | Your\ branch\ (?:is|and)\ .*'
    | (?:Changes\ (?:to\ be|not)\ .*|Untracked\ files|Unmerged\ paths):$ | \s+\(use\ "git
    | (?:no\ changes|nothing)(?:\ added)?\ to\ commit[,\ ] | \t | (?:\?\?|[MADR ][MD ])\ \S+$
    | diff\ --git | @@\ | \+{3}\ | commit\ [\da-f]{40} | (?:Author|Date):\ | [\da-f]{7,12}\ )"""
_BULLET = r"\s*(?:[-*+]|\d+[.)]) "
# With one of these, somebody is speaking.
_SPOKEN = frozenset("i we my our me us please fix why what how can".split())  # noqa: SIM905
_FEWEST_LINES = 3
_LONGEST_LINE = 300
_MOST_LINES = 40
# A sentence has a word of grammar among every so many, and output a number, path or the like.
_ONE_IN = 4


def request_in(prompt: str) -> str:
    """The prompt without its logs, traces and fenced code. A request keeps its first error."""
    may_be_log = ":" in prompt[:50] or any(level in prompt[:10] for level in _LEVELS)
    if "\n" not in prompt and not may_be_log:
        return prompt
    typed = _typed(prompt)
    if any(map(_is_spoken, typed)):
        errors = [line for line in _ends(prompt) if re.match(_ERROR, line) and line not in typed]
        typed += [line[:_LONGEST_LINE] for line in errors[:1]]
    return "\n".join(typed)


def _typed(prompt: str) -> list[str]:
    if "```" in prompt:
        from memtend.text.markdown import without_pasted_code

        prompt = without_pasted_code(prompt)
    lines = _ends(prompt)
    if len(lines) >= _FEWEST_LINES:
        pasted = [at for at, line in enumerate(lines) if _is_output(line[:_LONGEST_LINE].rstrip())]
        # Amid output, a line that reads like prose is output too.
        if len(pasted) >= _FEWEST_LINES:
            first, end = pasted[0], pasted[-1] + 1
            lines[first:end] = filter(_is_spoken, lines[first:end])
    return [line for line in lines if not _is_logged(line[:_LONGEST_LINE]) or _is_spoken(line)]


def _ends(text: str) -> list[str]:
    """People type before or after what they paste."""
    lines = text.splitlines()
    del lines[_MOST_LINES:-_MOST_LINES]
    return lines


def _is_logged(line: str) -> bool:
    return bool(re.match(_LOG_LINE, line)) and not (line[0].isalpha() and _is_sentence(line))


def _is_output(line: str) -> bool:
    if re.search(_OUTPUT, line) or re.match(_ERROR, line) or re.match(_GIT, line):
        return True
    if _is_logged(line):
        return True
    if _is_sentence(line) or not line.isascii() or re.match(_BULLET, line):
        return False
    odd = sum(not part.strip(".,!?'\"()").isalpha() for part in line.split())
    return line[0].isspace() or (odd > 1 and odd * _ONE_IN >= len(line.split()))


def _is_sentence(line: str) -> bool:
    words = split_words(line.lower())
    return sum(word in ONLY_ENGLISH for word in words) * _ONE_IN >= len(words)


def _is_spoken(line: str) -> bool:
    """Whether it holds a request or a question. Code and tables are indented."""
    if line[:1].isspace():
        return False
    words = (word.strip(".,!") for word in line[-_LONGEST_LINE:].lower().split())
    return line.rstrip().endswith(("?", "？")) or not _SPOKEN.isdisjoint(words)
