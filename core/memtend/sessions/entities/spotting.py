"""Finding what look like names in a text, without knowing any."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.search.common_words import is_common
from memtend.search.words import STOP_WORDS
from memtend.sessions.entities import cues
from memtend.sessions.entities.prose import Word, after, before, prose_lines, words_of

_LONGEST = 3
# Capitalised, often spoken of as if they were people, and not worth an entry.
_WELL_KNOWN = frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday january february july september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec english german french
    spanish chinese japanese korean russian turkish portuguese italian dutch european american

    claude codex gemini copilot cursor opus sonnet haiku anthropic google microsoft amazon azure
    github gitlab git docker kubernetes helm terraform ansible jenkins linux ubuntu debian windows
    mac unix chrome chromium firefox safari python java javascript typescript rust kotlin swift dart
    flutter react vue angular svelte django flask rails laravel express electron tailwind vite
    webpack jest vitest playwright cypress pytest pydantic prisma postgres redis kafka mongo nginx
    grafana prometheus sentry datadog jira confluence linear figma discord telegram vercel netlify
    heroku supabase firebase cloudflare markdown excel gmail outlook xcode gradle maven bash vim
    unity godot ollama obsidian homebrew bun deno cargo prettier ruff mypy storybook twitter
    """.split()  # noqa: SIM905
)


class Sighting(NamedTuple):
    """What looks like a name, and its line.

    It `is_cued` if the words around it speak of a person, a project or a company. It `is_doubtful`
    if its capital may only be that of the sentence.
    """

    name: str
    is_cued: bool
    is_doubtful: bool
    line: str


def names_in(text: str) -> list[str]:
    """The likely proper names, each once, in order."""
    return list(dict.fromkeys(seen.name for seen in sightings(text) if not seen.is_doubtful))


def sightings(text: str) -> Iterator[Sighting]:
    for line in prose_lines(text):
        if line.islower() or line.startswith("#"):
            continue
        words = words_of(line)
        for first, last in _runs(words):
            run = words[first : last + 1]
            is_person = cues.is_person(words, first, last)
            if _is_name(run, is_person) and not cues.is_date(words, first):
                written = "".join(_gap(word) + word.text for word in run)
                is_doubtful = first == last and run[0].opens and not is_person
                yield Sighting(written[1:], _is_cued(words, first, last), is_doubtful, line)


def _is_cued(words: list[Word], first: int, last: int) -> bool:
    is_full_name = last == first + 1 and not any(is_common(w.key) for w in words[first : last + 1])
    signs = (cues.is_person, cues.is_body, cues.is_in_company)
    return (is_full_name and not words[first].opens) or any(s(words, first, last) for s in signs)


def _runs(words: list[Word]) -> Iterator[tuple[int, int]]:
    """The first and last word of each stretch of capitalised ones."""
    at = 0
    while at < len(words):
        first = at
        if _could_start(words, at):
            while after(words, at).is_capitalised:
                at += 1
            following = after(words, at)
            if not following.glued or following.key == "s":
                yield first, at
        at += 1


def _could_start(words: list[Word], at: int) -> bool:
    word = words[at]
    if not word.is_capitalised or word.glued or (word.key in STOP_WORDS and word.opens):
        return False
    if len(previous := before(words, at).text) > 1 and previous.isupper():  # SQL Server
        return False
    return not (word.opens and is_common(word.key)) or cues.is_person(words, at, at)


def _is_name(run: list[Word], is_person: bool) -> bool:
    is_technical = any(
        word.key in _WELL_KNOWN or not (word.text.isalpha() and word.text.istitle()) for word in run
    )
    if is_technical or len(run) > _LONGEST:
        return False
    return is_person or not all(is_common(word.key) for word in run)


def _gap(word: Word) -> str:
    return "-" if word.glued else " "
