"""What a shell command does."""

import re

_READ_ONLY = frozenset(
    """ls ll cat bat head tail less more grep rg ag find fd tree wc pwd cd pushd popd echo printf
    which type file stat du df diff cut sort uniq tr jq nl date whoami ps lsof man basename dirname
    realpath""".split()  # noqa: SIM905
)
_READ_ONLY_CALL = re.compile(r"(?:sed -n|git (?:status|log|diff|show|branch|blame))\b")


def only_looks(line: str) -> bool:
    """Whether the whole line, pipes and redirections included, changes nothing."""
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'|\d?>\s?(?:&\d|/dev/null)", "", line)
    commands = filter(None, map(str.strip, re.split(r"[;&|\n]", unquoted)))
    return ">" not in unquoted and all(
        command.split()[0] in _READ_ONLY or _READ_ONLY_CALL.match(command) for command in commands
    )
