"""What a session was about: a title and a class."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from memtend.base.characters import capitalised, one_line, shortened
from memtend.sessions.conversation import Conversation, Turn
from memtend.text.markdown import without_pasted_code
from memtend.text.secrets import mask
from memtend.text.sentences import split_sentences
from memtend.text.words import is_assent

LONGEST_TITLE = 72

_OPENING_LENGTH = 2_000
_CUE_LENGTH = 300
_TELLING_WORDS = 4
_NOISE = re.compile(r"\[(?:Image|Pasted text) #[^\]]{0,40}\]")
_FOLDERS = re.compile(r"(?<!\S)@?(?:https?:/|~)?(?:/[^\s/]+){2,}/(?=[^\s/])")
_COURTESY = re.compile(
    r"""^(?:(?: hi | hey | hello | ok(?:ay)? | so | now | please | claude | let'?s
    | (?:can|could|would)\ (?:you|we) | help\ me(?:\ to)? | implement\ the\ following\ plan:
    | i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you)?\ to | (?:implementation\ )?plan: )
    (?:[\s,!.]+|$) | [\#>*\-\s]+)+""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAN = re.compile(r"(?i)[^\n]{0,60}\bplan(?: below)?[:.]?\s+#{1,3} +(.+)")
_SECTION = re.compile(
    r"(?i)(?:implementation )?plan|context|summary|overview|background|goals?|problem|steps"
)
_CONTEXT = re.compile(r"<\w{1,30}_(?:context|instructions)>|# AGENTS\.md instructions")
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
    """The client's title, or else its task, with any secret masked."""
    requests, replies = _requests_and_replies(conversation)
    title = mask(conversation.title[:_OPENING_LENGTH]) or task_in(
        turn.text for turn in requests or replies
    )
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
            if re.search(rf"(?:\b|(?=n't))(?:{cues})\b", prompt[:_CUE_LENGTH].lower()):
                # The first prompt says what the session is for; later ones are often detours.
                scores[kind] += 1 if number else 3
    likeliest = scores.most_common(1)[0][0] if scores else "feature"
    files = conversation.files
    if not files:
        return likeliest if likeliest in ("debugging", "review") else "research"
    return "docs" if all(file.lower().endswith(_PROSE_SUFFIXES) for file in files) else likeliest


def telling_parts(conversation: Conversation) -> list[str]:
    """For each turn, as much of its text as the title and the class go by."""
    requests, replies = _requests_and_replies(conversation)
    opening = set(map(id, requests + replies))
    return [
        turn.text[: _OPENING_LENGTH if id(turn) in opening else _CUE_LENGTH]
        if turn.role == "person" or id(turn) in opening
        else ""
        for turn in conversation.turns
    ]


def task_in(requests: Iterable[str]) -> str:
    """What they ask for: a plan's heading, or else the first telling sentence. It is masked."""
    fallback = ""
    for request in requests:
        # Masked before it is cut, since half of a secret is no longer recognised.
        text = _FOLDERS.sub(
            "", _NOISE.sub(" ", without_pasted_code(mask(request[:_OPENING_LENGTH])))
        )
        if heading := plan_heading(text):
            return capitalised(heading)
        for sentence in chain.from_iterable(map(split_sentences, text.split("\n"))):
            sentence = _COURTESY.sub("", sentence).rstrip(".:, ")
            if is_assent(sentence):
                continue
            if len(sentence.split()) >= _TELLING_WORDS and not _CHORE.match(sentence):
                return capitalised(sentence)
            fallback = fallback or sentence
    return capitalised(fallback)


def plan_heading(request: str) -> str:
    """The title of the plan that it opens with, if any."""
    found = _PLAN.match(request)
    heading = _COURTESY.sub("", found[1]).strip(" \t\r#*:") if found else ""
    return "" if _SECTION.fullmatch(heading) else heading


def _requests_and_replies(conversation: Conversation) -> tuple[list[Turn], list[Turn]]:
    """The first few requests, and what the agent made of them."""
    requests = [
        turn
        for turn in conversation.turns
        if turn.role == "person"
        or (turn.role == "machine" and _is_task(turn.text, bool(conversation.agent)))
    ]
    replies = [turn for turn in conversation.turns if turn.role == "agent"]
    return requests[:5], replies[:1]


def _is_task(sent: str, to_subagent: bool) -> bool:
    return not _CONTEXT.match(sent) if to_subagent else sent.startswith("Implement")
