"""A command line as the steps that it takes, less whatever differs from one run to the next."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?(.*)\n(?s:.*?)(?:\n\s*\1\b|\Z)")
_TOKEN = re.compile(
    r"""\#.* | \d?[<>]+&?\ ?[^\s;&|]* | &>\ ?\S+ | && | \|\| | [;|&\n]
    | (?>(?: "(?>(?:\\.|[^"\\])*)"? | '[^']*+'? | \$\([^)]*+\)? | [^\s;&|<>"'] )+)""",
    re.VERBOSE,
)
_SHELL_CALL = re.compile(r"""(?:\S*/)?(?:ba|z)?sh -l?c (['"]?)(.+)\1""", re.DOTALL)
_WRAPPER = re.compile(
    r"""(?: \w+=(?:"[^"]*"|'[^']*'|\S*) | sudo | time | env | nohup | nice | exec | command
    | do | then | else | timeout\ \S+ | npx(?:\ -y|\ --yes)? | bunx | uvx | \S*python[\d.]*\ -m
    | (?:uv|poetry|pipenv|pdm)\ run(?:\ --\S+)* | (?:bundle|pnpm|mise|yarn)\ exec(?:\ --)? )\ """,
    re.VERBOSE,
)
_SUBCOMMAND = re.compile(r"[a-z][a-z_:-]*(?:\d[a-z][a-z_:-]*)?")
_SCRIPT = re.compile(r"[^'\"\s]+\.(?:py|sh|[cm]?[jt]s|rb|php|ps1)")
_PROGRAM = re.compile(r"[A-Za-z][\w.+-]*")
_INTERPRETERS = _names("python node bash sh zsh ruby php tsx ts-node perl")
_OPTIONS_WITH_VALUE = _names("-C -c -f -n -p --filter --prefix --file --namespace --context --cwd")
# After these comes a second word that says what is done.
_GROUPS = _names(
    "compose pr issue release workflow run mod tool pip db migrate rollout s3 image stash"
)
_PLACES = _names("src lib app core tests test docs pkg cmd packages")
_ONLY_ARGUMENTS = _names(
    "pytest jest vitest mocha rspec tox mypy pyright tsc eslint prettier black isort flake8 ssh "
    "scp rsync psql createdb dropdb"
)
_READ_ONLY = _names(
    """ls ll cat bat head tail less more grep rg ag find fd tree wc pwd cd pushd popd echo printf
    which type file stat du df diff cut sort uniq tr jq nl date whoami ps lsof man basename dirname
    realpath"""
)
_ROUTINE = _READ_ONLY | _names(
    """sed awk xargs tee sleep true false test kill pkill export source set unset mkdir rmdir touch
    cp mv rm chmod ln open clear for while if done fi exit read curl wget apply_patch"""
)
_READ_ONLY_CALL = re.compile(r"(?:sed -n|git (?:status|log|diff|show|branch|blame))\b")
_LOOKING_SUBCOMMANDS = _names(
    "status diff log logs show list ls view ps get describe version help info api checks watch"
)
_GIT_ROUTINE = _names(
    """add commit branch blame grep rev-parse rev-list ls-files ls-remote check-ignore remote
    config mv rm restore reflog"""
)
_ORDINARY = re.compile(
    r"(?:pytest|jest|vitest|mocha|rspec|tox|unittest|\S+ test|gh pr create"
    r"|git (?:push|pull|fetch|checkout|switch|stash.*))"
)


class Step(NamedTuple):
    """One command of a line. `name` is what it does, such as `npm build`; `words` are as run."""

    name: str
    words: tuple[str, ...]


@lru_cache(maxsize=32_768)
def steps_of(line: str) -> tuple[Step, ...]:
    """The steps of a command line, without those that only look around or record work in git."""
    if call := _SHELL_CALL.fullmatch(line):
        line = call[2]
    steps = (Step(_name(words), words) for words in _commands(line.strip("`").removeprefix("$ ")))
    return tuple(step for step in steps if step.name)


def only_looks(line: str) -> bool:
    """Whether the whole line, pipes and redirections included, changes nothing."""
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|\d?>\s?(?:&\d|/dev/null)", "", line)
    commands = filter(None, map(str.strip, re.split(r"[;&|\n]", unquoted)))
    return ">" not in unquoted and all(
        command.split()[0] in _READ_ONLY or _READ_ONLY_CALL.match(command) for command in commands
    )


def is_ordinary(name: str) -> bool:
    """Whether most sessions take this step, so that it makes no procedure by itself."""
    return _ORDINARY.fullmatch(name) is not None


def _commands(line: str) -> Iterator[tuple[str, ...]]:
    """The words of each command. Of a pipeline only the first counts: the rest are filters."""
    words: list[str] = []
    is_filter = False
    for token in (*_TOKEN.findall(_HERE_DOCUMENT.sub(r"\2", line).replace("\\\n", " ")), ";"):
        if token in ("&&", "||", ";", "&", "\n", "|"):
            if words and not is_filter:
                yield tuple(words)
            words, is_filter = [], token == "|"
        elif not re.match(r"#|[\d&]?[<>]", token):
            words.append(token if "$(" in token else token.strip("()") or token)


def _name(words: tuple[str, ...]) -> str:
    """The program and its subcommand. Empty for a routine command."""
    command, start = " ".join(words), 0
    while wrapper := _WRAPPER.match(command, start):
        start = wrapper.end()
    first, *rest = command[start:].split(" ")
    program = re.sub(r"(?<=^python)[\d.]+$|\.exe$", "", _file_name(first))
    if program in _ROUTINE or not _PROGRAM.fullmatch(program) or {"--help", "--version"} & {*rest}:
        return ""
    arguments = [
        word
        for before, word in zip(["", *rest], rest, strict=False)
        if not word.startswith("-") and before not in _OPTIONS_WITH_VALUE
    ]
    if program in _INTERPRETERS:
        if not arguments or not _SCRIPT.fullmatch(arguments[0]) or {"-c", "-e"} & {*rest[:1]}:
            return ""
        program = _file_name(arguments.pop(0))
    if program == "docker-compose":
        program, arguments = "docker", ["compose", *arguments]
    subcommands = _subcommands(program, arguments)
    routine = _LOOKING_SUBCOMMANDS | _GIT_ROUTINE if program == "git" else _LOOKING_SUBCOMMANDS
    return "" if routine.intersection(subcommands) else " ".join([program, *subcommands])


def _subcommands(program: str, arguments: list[str]) -> list[str]:
    if program in _ONLY_ARGUMENTS or (_SCRIPT.fullmatch(program) and program != "manage.py"):
        return []
    if program in ("npm", "pnpm", "yarn", "bun", "mise") and arguments[:1] == ["run"]:
        arguments = arguments[1:]
    found = []
    for word in arguments[:2]:
        if not _SUBCOMMAND.fullmatch(word) or (word in _PLACES and word not in ("test", "docs")):
            break
        found.append(word)
        if word not in _GROUPS or program == "manage.py":
            break
    return found


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
