"""Telling what a person typed from what programs put around it, or in its place."""

import re
from collections.abc import Iterator

from memtend.sessions.conversation import Role

Part = tuple[Role, str]

# How messages begin that clients send in the person's name without marking them.
_MACHINE_OPENING = re.compile(
    r"""\[Request\ interrupted | \[Image:\ (?:source|original) | \[SYSTEM | \[SUGGESTION\ MODE
    | Caveat:\ The\ messages\ below | This\ session\ is\ being\ continued\ from
    | Implement\ the\ following\ plan: | Base\ directory\ for\ this\ skill:
    | Continue\ from\ where\ you\ left\ off\.$ | Warmup$ | Tool\ loaded\.$
    | Your\ task\ is\ to\ create\ a\ detailed\ summary | Unknown\ (?:slash\ command|skill):
    | Operation\ stopped\ by\ hook | [A-Z][\w:]{3,40}\ (?:hook\ (?:feedback|error|blocking)
        | operation\ blocked\ by\ hook)
    | API\ Error: | \#\ AGENTS\.md\ instructions | Another\ language\ model\ started
    | System:\ Please\ continue | This\ is\ the\ Gemini\ CLI""",
    re.VERBOSE,
)
_MACHINE_TAG = re.compile(
    r"""<( system[-_][a-z_-]{1,30} | ide_\w{1,30} | local-command-\w{1,30} | bash-\w{1,30}
    | [a-z-]{1,30}-(?:hook|notification) | teammate-message | \w{1,30}_(?:context|instructions)
    | turn_aborted | user_shell_command | user_action | subagent_notification | state_snapshot
    )(?:\s[^<>]{0,500})?>""",
    re.VERBOSE,
)
_ANY_TAG = re.compile(r"<([A-Za-z][\w-]{0,60})(?:\s[^<>]{0,500})?>")
_RELAYED = re.compile(r"\s*The user sent (?:the following message|a new message)[^\n]{0,40}:\n")
_RELAY_ENDINGS = ("\n\nPlease address this message", "\n\nIMPORTANT: After completing")
_IDE_PREAMBLE = "# Context from my IDE setup"
_IDE_REQUEST = "## My request for Codex:"
_ATTACHED_FILES = "--- Content from referenced files ---"


def split_by_author(text: str) -> list[Part]:
    """Split a prompt into what programs added and, last, what was typed. Parts may be blank."""
    text = text.strip().partition(_ATTACHED_FILES)[0]
    if text.startswith(("<command-name>", "<command-message>")):
        return _slash_command(text)
    if text.startswith(_IDE_PREAMBLE):
        context, _, request = text.partition(_IDE_REQUEST)
        return [("machine", context), ("person", request)]
    if _MACHINE_OPENING.match(text):
        return [("machine", text)]
    parts = list(_split_at_tags(text))
    rest = "\n".join(words for role, part in parts if role == "person" and (words := part.strip()))
    author: Role = "machine" if _MACHINE_OPENING.match(rest) or _is_one_element(rest) else "person"
    return [*(part for part in parts if part[0] == "machine"), (author, rest)]


def _slash_command(text: str) -> list[Part]:
    name, arguments = _inside("command-name", text), _inside("command-args", text)
    # One word, as in `/model opus`, is a setting rather than something said.
    if len(arguments.split()) < 2:
        return [("machine", f"{name} {arguments}")]
    return [("machine", name), ("person", arguments)]


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _split_at_tags(text: str) -> Iterator[Part]:
    done = 0
    while opening := _MACHINE_TAG.search(text, done):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            # Left open, it is a block that was cut short, unless a sentence merely names it.
            if opening.start() and text[opening.start() - 1] != "\n":
                break
            end = len(text)
        yield "person", text[done : opening.start()]
        if relayed := _RELAYED.match(text, opening.end(), end):
            yield "person", _before_any(_RELAY_ENDINGS, text[relayed.end() : end])
        else:
            yield "machine", text[opening.start() : end + len(closing)]
        done = end + len(closing)
    yield "person", text[done:]


def _before_any(endings: tuple[str, ...], text: str) -> str:
    return min((text.partition(ending)[0] for ending in endings), key=len)


def _is_one_element(text: str) -> bool:
    opening = _ANY_TAG.match(text)
    return opening is not None and text.endswith(f"</{opening[1]}>")
