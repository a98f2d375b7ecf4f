"""The patterns of triggers, and the tool calls that they are matched against."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from os.path import normcase, splitdrive

from memtend.text.globs import Glob
from memtend.text.globs import spellings as choices_in
from memtend.text.shell import commands_in, files_changed, program_name, spellings_of

# The key of the header that a pattern stands under: `commands` or `files`.
Kind = str
Trigger = tuple[Kind, str]

LONGEST_PATTERN = 200
_MOST_CHOICES = 32
_MOST_OPTIONS = 8
# To these, the name of a program is only text.
VIEWERS = (
    *("cat", "head", "tail", "less", "more", "bat", "wc", "ls", "stat", "file", "diff", "cd"),
    *("grep", "rg", "ag", "find", "fd", "sed", "awk", "echo", "printf", "which", "type", "man"),
)
# Their arguments hold prose, such as a commit message.
_TALKERS = ("git", "gh")
_ONLY_ASKS = {"--help", "--version", "--dry-run", "--list"}
_ONLY_LOOKS = {"list", "show", "status", "view", "help"}


class Call:
    """A tool call: a script for a shell, or files that are read or changed.

    `bases` are the folders that globs are relative to, and the files are relative to `cwd`.
    """

    def __init__(
        self,
        script: str = "",
        files: Iterable[str] = (),
        *,
        cwd: str,
        bases: Sequence[str],
        only_reads: bool = False,
        powershell: bool = False,
    ) -> None:
        self.only_reads = only_reads
        self.spellings: list[list[str]] = []
        named = [_from(cwd, file) for file in files]
        for command in commands_in(script, powershell=powershell) if script else ():
            self.spellings += spellings_of(command.words)
            named += (_from(cwd, it) for it in files_changed(command))
            if command.words[:1] == ["cd"] and command.words[1:]:
                cwd = _from(cwd, command.words[-1])
        self.paths = [path for file in dict.fromkeys(named) for path in _paths(file, bases)]

    def keys(self) -> list[str]:
        """The `key_of` a pattern that matches is among these."""
        words = {word for spelling in self.spellings for word in spelling}.union(self.paths)
        return ["", *{part for word in words for part in word.replace("/", " ").split()}]

    def matches(self, kind: Kind, pattern: str, *, in_earnest: bool = False) -> bool:
        """`in_earnest` leaves out a harmless use, such as `git stash list`, unless it is named."""
        if kind == "files":
            return any(_fits(glob, path) for glob in _globs(pattern) for path in self.paths)
        return any(
            _runs(words, each) and (not in_earnest or _harmless_word(each) in pattern)
            for words in filter(None, map(_command_words, choices_in(pattern)))
            for each in self.spellings
        )

    def command_matching(self, pattern: str) -> str:
        """The simple command that the pattern matches, or nothing."""
        choices = [*filter(None, map(_command_words, choices_in(pattern)))]
        found = (it for it in self.spellings if any(_runs(words, it) for words in choices))
        return " ".join(next(found, ()))


def key_of(kind: Kind, pattern: str) -> str:
    """A word that every matching call has, to look the pattern up by. Empty if there is none."""
    whole = [part for part in _sure_parts(kind, pattern) if "*" not in part]
    return whole[-1] if whole else ""


def needle_of(kind: Kind, pattern: str) -> str:
    """The longest text, other than the key, that is somewhere in a word of every matching call."""
    pieces = {piece for part in _sure_parts(kind, pattern) for piece in part.split("*")}
    return max(sorted(pieces - {key_of(kind, pattern)}), key=len, default="")


def problem_with(kind: Kind, pattern: str) -> str:
    """Why the pattern is of no use, to follow its name in a sentence. Empty for a sound one."""
    if len(pattern) > LONGEST_PATTERN:
        return f"is longer than {LONGEST_PATTERN} characters"
    if not pattern.strip("*?/. "):
        return "would match every call"
    if pattern.count("[") != pattern.count("]") or pattern.count("{") != pattern.count("}"):
        return "has a bracket that is not closed"
    if len(choices_in(pattern)) > _MOST_CHOICES:
        return f"has more than {_MOST_CHOICES} alternatives"
    if pattern.startswith("!"):
        return "starts with !, but a pattern cannot exclude"
    escapes = r"|\\[sSwdb](?![a-zA-Z]{2})" if kind == "commands" else ""
    if re.search(rf"^\^|\$$|\.\+|\([^()]*\|[^()]*\){escapes}", pattern):
        return "is a regular expression, but only * ? [ ] and { } have a meaning"
    if re.match(r"(?:Bash|Edit|Write|Read)\(", pattern):
        return "is a permission rule: give only what is inside its parentheses"
    if kind == "commands" and re.search(r"&&|[|;]|\s>", re.sub(r"'[^']*'|\"[^\"]*\"", "", pattern)):
        return "is more than one simple command, and each is matched alone"
    return ""


def _sure_parts(kind: Kind, pattern: str) -> list[str]:
    """Its words and the names in its paths, with a star for all that may vary."""
    text = re.sub(r"[\[{].*[]}]|\?", "*", pattern)
    text = _globs(text)[0] if kind == "files" else " ".join(_command_words(text))
    return text.replace("/", " ").split()


def _command_words(pattern: str) -> list[str]:
    words = pattern.replace('"', "").replace("'", "").split()
    # Further arguments are always allowed, so this also lets `ssh *` match a bare `ssh`.
    if words[1:] and words[-1] == "*":
        words.pop()
    return [program_name(words[0]), *words[1:]] if words else []


def _runs(pattern: list[str], words: list[str]) -> bool:
    program = words[0]
    if pattern[0].startswith("*"):
        if program in VIEWERS or (program in _TALKERS and pattern[0].endswith((".py", ".sh"))):
            return False
    elif not program.startswith(_pieces(pattern[0])[0]):
        return False
    # Quoted text counts only for a pattern that says whose argument it is.
    if any(word.startswith("*") for word in pattern[: 1 + (program in _TALKERS)]):
        words = [word for word in words if len(word.split()) == 1]
    glob = " ".join(pattern)
    texts = map(" ".join, _orders(pattern, words))
    return any(_is_like(text, glob) or _is_like(text, glob + " *") for text in texts)


def _harmless_word(words: list[str]) -> str:
    """The word, if any, by which a command only looks, or only starts a branch."""
    if words[:3] == ["git", "checkout", "-b"]:
        return "-b"
    found = (*_ONLY_ASKS.intersection(words), *_ONLY_LOOKS.intersection(words[1:3]))
    return min(found, default="")


def _pieces(glob: str) -> list[str]:
    """Its literal text, as far as that is plain to see."""
    return glob.partition("[")[0].replace("?", "*").split("*")


def _is_like(text: str, glob: str) -> bool:
    """Most texts lack some piece of the glob, which spares a hook the compiling of it."""
    pieces = _pieces(glob)
    if len(pieces[0]) == len(glob):
        return text == glob
    return all(piece in text for piece in pieces) and fnmatchcase(text, glob)


def _orders(pattern: list[str], words: list[str]) -> Iterator[list[str]]:
    """The words, and then with each later option where the pattern has its first."""
    yield words
    if place := next((n for n, word in enumerate(pattern) if word.startswith("-")), 0):
        options = [n for n in range(place + 1, len(words)) if words[n].startswith("-")]
        for n in options[:_MOST_OPTIONS]:
            yield [*words[:place], words[n], *words[place:n], *words[n + 1 :]]


def _from(cwd: str, name: str) -> str:
    if os.name == "nt" and name[:1] == "/" and name[2:3] == "/":
        name = f"{name[1].upper()}:{name[2:]}"  # Git Bash writes C:/ as /c/.
    return os.path.join(cwd, os.path.expanduser(name))


def _paths(file: str, bases: Sequence[str]) -> list[str]:
    """The absolute path, and the path from each base that holds it, or else from the first."""
    file = os.path.normpath(file)
    inside = [base for base in bases if normcase(file).startswith(normcase(os.path.join(base, "")))]
    drive = splitdrive(normcase(file))[0]
    on_this_drive = [base for base in bases[:1] if splitdrive(normcase(base))[0] == drive]
    paths = [os.path.relpath(file, base).replace(os.sep, "/") for base in inside or on_this_drive]
    # The client keeps its worktrees inside the project.
    copies = [path.split("/", 3)[-1] for path in paths if path.startswith(".claude/worktrees/")]
    return [*dict.fromkeys(("/" + file.replace(os.sep, "/").lstrip("/"), *paths, *copies))]


def _globs(pattern: str) -> list[str]:
    """As in `.gitignore`, a bare name counts in any folder, and a folder for all that is in it."""
    globs = []
    for choice in choices_in(pattern):
        glob = os.path.expanduser(choice).replace("\\", "/").rstrip("/")
        if "/" not in glob:
            glob = "**/" + glob
        elif glob[1:2] == ":":
            glob = "/" + glob
        elif glob.startswith("/"):
            globs.append(glob[1:] + "/**" * ("*" not in glob.rpartition("/")[2]))
        globs.append(glob.removeprefix("./") + "/**" * ("*" not in glob.rpartition("/")[2]))
    return globs


def _fits(glob: str, path: str) -> bool:
    # A wildcard never leads out of the project.
    if any(glob.startswith(start) != path.startswith(start) for start in ("/", "../")):
        return False
    # The first test spares a hook the compiling of most globs.
    pieces = (piece.strip("/") for piece in _pieces(glob))
    return all(piece in path for piece in pieces) and Glob(glob).matches(path)
