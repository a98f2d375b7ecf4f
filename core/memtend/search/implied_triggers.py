"""Cautious triggers for an entry that has none, from the commands and paths that it names.

One counts when the entry is about it: it stands in the description, or in a sentence that lays
down a rule, or a rule keeps coming back to it. Anywhere else, it is probably part of a story.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memtend.folder.entry import Entry
from memtend.text.common_words import is_common
from memtend.text.markdown import prose_of
from memtend.text.patterns import VIEWERS, Trigger
from memtend.text.sentences import sentence_around
from memtend.text.shell import commands_in, spellings_of

_MOST = 12
_TEXT_READ = 8_000
_REACH = 160
# Where it is named weighs most. Being a rule, and being named for it, each add one such step.
_IN_PASSING, _IN_RULE, _IN_DESCRIPTION, _STEP = 10, 20, 30, 10
_MOST_MENTIONS = 5

_RULE = re.compile(
    r"\b(?:never|always|must|do not|don't|avoid|instead|before|forbid\w*|prefer|how to apply)\b"
    r"|不要|禁止|必须|务必"
)
_GIT_VERB = (
    "(?:add|commit|push|pull|stash|reset|rebase|merge|checkout|switch|restore|clean|tag|revert)"
)
# People list git's subcommands as in `git reset`/`clean`.
_GIT_VERBS = re.compile(rf"\bgit {_GIT_VERB}(?:`?(?:/|, | or )`?{_GIT_VERB}\b)+")
_SPAN = re.compile(r"`([^`\n]{2,200})`")
_WORD = re.compile(r"[a-z][a-z\d]*(?:[-:][a-z\d]+)*|[A-Z][a-z]+-[A-Z][A-Za-z]+")
_OPTION = re.compile(r"--(?:[a-z][\w-]*)?|-\w{1,3}")
_EXTENSIONS = """py [cm]?[jt]sx? go rs rb java kts? swift cs cpp c h php sh ps1 bat sql toml ya?ml
    json xml ini cfg conf lock tf proto html s?css vue svelte md txt service gradle"""
_FILE = re.compile(
    rf"(?<![\w/.*~:<>{{}}$@-])(?:[\w.*-]+/)*(?:[\w.*-]*[\w*]\.(?:{'|'.join(_EXTENSIONS.split())})"
    r"|Dockerfile|Makefile|\.env|\.gitignore)(?![\w/*-]|\.\w)"
)
_FOLDER = re.compile(r"(?:[\w.-]+/){2,}\*{0,2}")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{\w+\}|\b(?:N{3,}|X{3,})\w*")
_SCRIPTS = (".sh", ".ps1", ".bat", ".py")
# Without a folder, these could be any of many files.
_ANY_FILE = re.compile(
    r"(?i)(?:\*|__init__|index|main|mod|lib|app|utils?|types|config|settings|node|next|readme"
    r"|claude|agents|gemini|memory|skill)\.\w+"
)
# Alone, these say nothing of what is being done.
_FAMILIES = """git gh npm pnpm yarn bun uv pip poetry cargo go make just mise docker kubectl helm
    terraform aws gcloud az systemctl brew apt apt-get dotnet mvn gradle conda rm kill"""
# These do, and none is an ordinary word.
_PROGRAMS = """ssh scp rsync sshpass pkill killall taskkill pytest tox nox vitest ruff mypy eslint
    tsc psql mysql sqlite3 redis-cli alembic uvicorn gunicorn crontab chmod chown"""
_IS_FAMILY = frozenset(_FAMILIES.split()).__contains__
_IS_PROGRAM = frozenset([*_PROGRAMS.split(), "black", "jest", "prettier"]).__contains__
_EVERYDAY = re.compile(r"git (?:status|diff|log|show|branch|fetch|rev-parse|ls-\w+|grep)\b")
_NOT_PROGRAMS = ("def", "async", "await", "const", "var", "func", "fn", "pub", "python", "node")
# A description seldom has backticks.
_IN_PROSE = re.compile(
    rf"\b(?:git {_GIT_VERB}|(?:npm|pnpm|yarn|pip|cargo) (?:install|add|publish|update|test)"
    rf"|rm(?= -)|{'|'.join(_PROGRAMS.split())})(?![\w-])(?: --?[a-z][\w-]*)?"
)


def implied_triggers(entry: Entry, body: str) -> dict[Trigger, int]:
    """Each with a weight, the surest first."""
    is_rule = entry.type in ("feedback", "user")
    places: dict[Trigger, int] = {}
    mentions = Counter[Trigger]()
    for text, place in (*_in_description(entry.description), *_in_body(body, is_rule)):
        for trigger in _triggers_in(text):
            places[trigger] = max(places.get(trigger, 0), place)
            mentions[trigger] += 1
    if not places:
        return {}
    title = f" {_words(f'{entry.path} {entry.name}')} "
    weights = {}
    for trigger, place in places.items():
        kind, pattern = trigger
        subject = re.sub(r"^git | -.*|.*/|\.\w+$", "", pattern)
        is_subject = bool(subject) and f" {_words(subject)} " in title
        # A file belongs to one project and one job, but a command is run for many reasons.
        if place > _IN_PASSING or is_subject or mentions[trigger] > 1 or kind == "files":
            extra = _STEP * (is_rule + is_subject) + min(mentions[trigger], _MOST_MENTIONS)
            weights[trigger] = place + extra
    return dict(sorted(weights.items(), key=lambda pair: -pair[1])[:_MOST])


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z\d]+", text.lower()))


def _in_description(description: str) -> Iterator[tuple[str, int]]:
    patterns = (_SPAN, _GIT_VERBS, _IN_PROSE, _FILE)
    named = {found[0].strip("`") for pattern in patterns for found in pattern.finditer(description)}
    return ((text, _IN_DESCRIPTION) for text in sorted(named))


def _in_body(body: str, is_rule: bool) -> Iterator[tuple[str, int]]:
    prose = prose_of(body[:_TEXT_READ]) if "`" in body else ""
    lists = _GIT_VERBS.finditer(prose) if "git " in prose else ()
    for found in (*_SPAN.finditer(prose), *lists):
        text = found[0].strip("`")
        if text.isidentifier() and not _IS_PROGRAM(text) and not text.endswith("file"):
            continue
        start, end = found.span()
        near = prose[max(start - _REACH, 0) : end + _REACH].lower()
        # The first test is only a quick form of the second.
        if _RULE.search(near) and _RULE.search(
            " ".join(sentence_around(prose, start, end)).lower()
        ):
            yield text, _IN_RULE
        elif is_rule:
            yield text, _IN_PASSING


def _triggers_in(text: str) -> Iterator[Trigger]:
    path = _PLACEHOLDER.sub("*", text.replace("\\", "/").removeprefix("./").partition(":")[0])
    if _GIT_VERBS.fullmatch(text):
        yield from (("commands", f"git {verb}") for verb in re.findall(_GIT_VERB, text))
    elif _FOLDER.fullmatch(path):
        yield "files", f"**/{path.rstrip('*')}**"
    elif _FILE.fullmatch(path):
        name = path.rpartition("/")[2]
        if not _ANY_FILE.fullmatch(name) or path.lstrip("*/") != name.lstrip("*"):
            yield "files", f"**/{path}"
        if name.endswith(_SCRIPTS) and "*" not in name and not _ANY_FILE.fullmatch(name):
            yield "commands", name
    else:
        for command in commands_in(text):
            if command.words and (pattern := _command_pattern(spellings_of(command.words)[-1])):
                yield "commands", pattern


def _command_pattern(words: list[str]) -> str:
    """The program with its subcommands and a telling option. Empty if it may be no command."""
    program, rest = words[0], words[1:]
    if _IS_PROGRAM(program) or (program.endswith(_SCRIPTS) and _FILE.fullmatch(program)):
        return program
    if not _WORD.fullmatch(program) or program in VIEWERS or program in _NOT_PROGRAMS:
        return ""
    if not _IS_FAMILY(program) and is_common(program):
        return ""
    kept = [program]
    # What follows git's subcommand is a name, such as that of a branch.
    while rest and _WORD.fullmatch(rest[0]) and len(kept) < (2 if program == "git" else 3):
        kept.append(rest.pop(0))
    if rest and _OPTION.fullmatch(option := rest[0].partition("=")[0]) and option != "-m":
        kept.append(option)
    pattern = " ".join(kept)
    is_cmdlet = program[0].isupper() and not program.startswith(("Get-", "Select-", "Content-"))
    return pattern if (kept[1:] or is_cmdlet) and not _EVERYDAY.match(pattern) else ""
