"""What a session was about: a title and a class."""

import re
from collections import Counter

from memtend.base.secrets import mask
from memtend.base.text import capitalised, one_line, shortened
from memtend.sessions.conversation import Conversation

LONGEST_TITLE = 72

_OPENING_LENGTH = 2_000
_TELLING_WORDS = 4
_NOISE = re.compile(r"```.*?(?:```|\Z)|\[(?:Image|Pasted text) #[^\]]{0,40}\]|\*\*", re.DOTALL)
_FOLDERS = re.compile(r"(?<!\S)@?(?:https?:/|~)?(?:/[^\s/]+){2,}/(?=[^\s/])")
_COURTESY = re.compile(
    r"""^(?:(?: hi | hey | hello | ok(?:ay)? | so | now | please | claude | let'?s
    | (?:can|could|would)\ (?:you|we) | help\ me(?:\ to)? | implement\ the\ following\ plan:
    | i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you)?\ to | plan: )[\s,!.]+ | [\#>*\-\s]+)+""",
    re.IGNORECASE | re.VERBOSE,
)
_CHORE = re.compile(r"(?:\w+ ){1,3}(?:to|from) (?:main|master)\W*$|pull (?:in )?(?:the )?latest")
_CUES = {
    "debugging": r"bugs?|fix\w*|errors?|fail\w*|broken?|crash\w*|debug\w*|exception|traceback"
    r"|regression|flaky|wrong|(?:not|n't) work\w*",
    "review": r"review\w*|audit\w*",
    "refactoring": r"refactor\w*|renam\w+|clean ?up|simplif\w+|restructur\w+|extract",
    "feature": r"add|implement\w*|build|create|support|feature|new",
}
_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".adoc")


def title_of(conversation: Conversation) -> str:
    """The client's title, or else the first telling sentence, with any secret masked."""
    title = mask(conversation.title[:_OPENING_LENGTH]) or _first_telling_sentence(conversation)
    title = one_line(title) or "Untitled session"
    if len(title) > LONGEST_TITLE and " " in title[LONGEST_TITLE // 2 : LONGEST_TITLE]:
        return title[:LONGEST_TITLE].rpartition(" ")[0].rstrip(",;:") + "…"
    return shortened(title, LONGEST_TITLE)


def class_of(conversation: Conversation) -> str:
    """One of automated, debugging, review, research, docs, refactoring and feature."""
    prompts = [turn.text for turn in conversation.turns if turn.role == "person"]
    if conversation.agent or not prompts or (conversation.headless and len(prompts) == 1):
        return "automated"
    scores: Counter[str] = Counter()
    for number, prompt in enumerate(prompts):
        for kind, cues in _CUES.items():
            if re.search(rf"(?:\b|(?=n't))(?:{cues})\b", prompt[:300].lower()):
                # The first prompt says what the session is for; later ones are often detours.
                scores[kind] += 1 if number else 3
    likeliest = scores.most_common(1)[0][0] if scores else "feature"
    files = conversation.files
    if not files:
        return likeliest if likeliest in ("debugging", "review") else "research"
    return "docs" if all(file.lower().endswith(_PROSE_SUFFIXES) for file in files) else likeliest


def _first_telling_sentence(conversation: Conversation) -> str:
    fallback = ""
    for text in _openings(conversation):
        # Masked before it is cut, since half of a secret is no longer recognised.
        text = _FOLDERS.sub("", _NOISE.sub(" ", mask(text[:_OPENING_LENGTH])))
        for sentence in re.split(r"(?<=[.?!])\s+|\n", text):
            sentence = _COURTESY.sub("", sentence).rstrip(".:, ")
            if len(sentence.split()) >= _TELLING_WORDS and not _CHORE.match(sentence):
                return capitalised(sentence)
            fallback = fallback or sentence
    return capitalised(fallback)


def _openings(conversation: Conversation) -> list[str]:
    """The first few requests, then what the agent made of them."""
    requests = [
        turn.text
        for turn in conversation.turns
        if turn.role == "person"
        or (turn.role == "machine" and (conversation.agent or turn.text.startswith("Implement")))
    ]
    replies = [turn.text for turn in conversation.turns if turn.role == "agent"]
    return requests[:5] or replies[:1]
