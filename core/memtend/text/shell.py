"""The simple commands that a shell script runs, and the other ways to spell each.

`shlex` knows nothing of heredocs, substitutions or where a command ends, and the parsers that do
take longer to import than a hook may run. Nothing is expanded, and no script is refused: what is
left open ends with the text.
"""

import re
from collections.abc import Iterator

# Stands in a word for the output of a substitution.
_OUTPUT = "$()"
_DEEPEST = 20
_MOST_SPELLINGS = 24
_OPERATOR = re.compile(r"\d?(?:<<[<-]?|>[>&|]?|<[&>]?)(?!\()|&>>?|[<>]\(|[;&|()\n]")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"`$\\]+")
_QUOTED = re.compile(r"[^\"`$\\]+")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{", "}")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd")
_INTERPRETERS = ("python", "py", "node", "ruby", "perl", "php", "tsx", "source", ".")
_RUN = "--with --python -p --project --directory --group --extra --package --env-file --from"
_CONTAINER = "-e --env -u --user -w --workdir"
# What runs another command: its options that take a value, and how many words then precede that.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D --user --group", 0),
    "doas": ("-u", 0),
    "env": ("-u -C --unset --chdir", 0),
    "time": ("-f -o", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n", 0),
    "xargs": ("-I -n -P -L -d -a -s -E", 0),
    "watch": ("-n", 0),
    "flock": ("-w", 1),
    "ssh": ("-i -p -o -l -F -J -L -R -D -b -c -E -S", 1),
    "sshpass": ("-p -f", 0),
    "npx": ("-p --package", 0),
    "conda run": ("-n -p --name --prefix", 0),
    **dict.fromkeys(("uv run", "uvx"), (_RUN, 0)),
    **dict.fromkeys(("docker exec", "podman exec", "docker compose exec"), (_CONTAINER, 1)),
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "setsid", "stdbuf", "bunx"), ("", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run"), ("", 0)),
    **dict.fromkeys(("npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "bundle exec"), ("", 0)),
}
# The options with a value that may stand between a program and its subcommand.
_OWN_OPTIONS = {
    "git": "-C -c --git-dir --work-tree",
    "docker": "-H -c --context --host -f --file -p --project-name --profile --env-file",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
    "npm": "--prefix -w --workspace",
    "pnpm": "-C --dir -F --filter",
    "yarn": "--cwd",
    "uv": "--directory --project",
    "make": "-C -f",
    "gh": "-R --repo",
    "aws": "--profile --region",
    "systemctl": "-H",
    "terraform": "",
    "cargo": "",
}


class Command:
    """One simple command: its words without their quotes, and the files that it redirects to."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.input = ""


def commands_in(script: str, *, powershell: bool = False, depth: int = 0) -> list[Command]:
    """Also those in substitutions and subshells, and those that another command is given to run."""
    if powershell:
        # It escapes with a backtick, and its backslashes are those of paths.
        script = re.sub(r"(?s)@(['\"])\r?\n.*?(?:\n\1@|\Z)", "''", script)
        script = script.replace("\\", "/").replace("`", "\\")
    parser = _Parser(script, [], depth, blocks=powershell)
    parser.read_commands()
    found = []
    for command in parser.found:
        found.append(command)
        for inner in _scripts_of(command) if depth < _DEEPEST else ():
            found += commands_in(inner, depth=depth + 1)
    return found


def spellings_of(words: list[str]) -> list[list[str]]:
    """The command as written, and then without each thing that only leads up to another.

    `sudo /bin/git -C x stash` is also `git -C x stash` and `git stash`.
    """
    found = [words] if words else []
    for spelling in found:
        for plainer in _plainer(spelling):
            if plainer and plainer not in found and len(found) < _MOST_SPELLINGS:
                found.append(plainer)
    return found


def program_name(word: str) -> str:
    """`python3.12` and `python.exe` are `python`, and `./run.sh` is `run.sh`."""
    name = word.removeprefix("./").removesuffix(".exe")
    return bare if (bare := name.rstrip("0123456789.")) in ("python", "pip") else name


def files_changed(command: Command) -> list[str]:
    """The files that it plainly writes, moves or removes."""
    program, *rest = spellings_of(command.words)[-1] if command.words else [""]
    named = [word for word in rest if not word.startswith("-")]
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in rest):
        named = named[1:]
    elif program == "cp":
        named = named[-1:]
    elif program not in ("tee", "rm", "mv", "touch"):
        named = []
    files = (*command.outputs, *named)
    return [file for file in files if file and "$" not in file and not file.startswith("/dev/")]


def _plainer(words: list[str]) -> Iterator[list[str]]:
    program, rest = words[0], words[1:]
    if _ASSIGNMENT.match(program):
        yield words[
            next((n for n, w in enumerate(words) if not _ASSIGNMENT.match(w)), len(words)) :
        ]
    elif (name := program_name(program)) != program:
        yield [name, *rest]
    elif "/" in program:
        yield [program.partition("/")[2], *rest]
    elif program in _SHELLS or program in _INTERPRETERS:
        run = _after_options(rest, "-W -X -o")
        if not {"-c", "-e", "-n", "-lc"}.intersection(rest[: len(rest) - len(run)]):
            yield run
    elif program == "find":
        yield next((rest[n + 1 :] for n, word in enumerate(rest) if word.startswith("-exec")), [])
    elif program == "docker-compose":
        yield ["docker", "compose", *rest]
    elif not (program == "command" and rest[:1] in (["-v"], ["-V"])):
        if program in _OWN_OPTIONS:
            head = words[: 2 if rest[:1] == ["compose"] else 1]
            yield head + _after_options(words[len(head) :], _OWN_OPTIONS[program])
        yield _wrapped(words)


def _wrapped(words: list[str]) -> list[str]:
    for length in (1, 2, 3):
        if wrapper := _WRAPPERS.get(" ".join(words[:length])):
            return _after_options(words[length:], wrapper[0])[wrapper[1] :]
    return []


def _after_options(words: list[str], with_value: str) -> list[str]:
    at, valued = 0, with_value.split()
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if words[at] in valued else 1
    return words[at:]


def _scripts_of(command: Command) -> Iterator[str]:
    """The texts that this command has a shell run."""
    for words in spellings_of(command.words):
        program, rest = words[0], words[1:]
        if program == "eval":
            yield " ".join(rest)
        elif program in ("ssh", "watch") and len(run := _wrapped(words)) <= 1:
            yield run[0] if run else command.input
        elif program in _SHELLS:
            flags = (n for n, w in enumerate(rest) if re.fullmatch(r"(?i)-[eilx]*c|/c|-command", w))
            if (flag := next(flags, None)) is not None:
                yield " ".join(rest[flag + 1 : flag + 2])
            elif not _after_options(rest, "-o"):
                yield command.input


class _Parser:
    def __init__(self, text: str, found: list[Command], depth: int, blocks: bool = False) -> None:
        self.found = found
        self._text, self._at, self._depth, self._blocks = text, 0, depth, blocks
        # Those whose bodies start on the next line: command, delimiter, whether it is quoted.
        self._heredocs: list[tuple[Command, str, bool]] = []

    def read_commands(self, *, nested: bool = False) -> None:
        """Up to the end or, if `nested`, past the parenthesis that closes a substitution."""
        text, command, opened = self._text, Command(), 0
        while self._skip_blanks():
            if text[self._at] == "#":
                self._at = self._find("\n")
            elif text.startswith("((", self._at):
                self._at = self._find("))") + 2
            elif not (operator := _OPERATOR.match(text, self._at)):
                command = self._with_word(command, self._word())
            else:
                self._at, sign = operator.end(), operator[0].lstrip("0123456789")
                if sign in ("<(", ">("):
                    command.words.append(self._substitution())
                elif "<" in sign or ">" in sign:
                    self._redirect(command, sign)
                else:
                    command = self._finish(command)
                    opened += (sign == "(") - (sign == ")")
                    if nested and opened < 0:
                        return
                    if sign == "\n":
                        self._read_heredocs()
        self._finish(command)

    def _with_word(self, command: Command, word: str) -> Command:
        is_function = command.words[:1] == ["function"]
        if word in ("{", "}") and (self._blocks or is_function):
            return self._finish(command)
        if command.words or word not in _KEYWORDS:
            command.words.append(word)
        return command

    def _finish(self, command: Command) -> Command:
        if command.words or command.outputs:
            self.found.append(command)
        return Command()

    def _skip_blanks(self) -> bool:
        """False at the end of the text."""
        while self._text.startswith((" ", "\t", "\r", "\\\n", "\\\r"), self._at):
            is_continued = self._text[self._at] == "\\"
            self._at = self._find("\n") + 1 if is_continued else self._at + 1
        return self._at < len(self._text)

    def _find(self, wanted: str) -> int:
        found = self._text.find(wanted, self._at)
        return len(self._text) if found < 0 else found

    def _until(self, closing: str) -> str:
        start, end = self._at, self._find(closing)
        self._at = end + len(closing)
        return self._text[start:end]

    def _redirect(self, command: Command, sign: str) -> None:
        self._skip_blanks()
        start, target = self._at, self._word()
        if sign == "<<<":
            command.input = target
        elif sign.startswith("<<"):
            self._heredocs.append((command, target, self._text[start : self._at] != target))
        elif "<" not in sign and sign != ">&":
            command.outputs.append(target)

    def _read_heredocs(self) -> None:
        heredocs, self._heredocs = self._heredocs, []
        for command, delimiter, is_quoted in heredocs:
            lines = []
            while self._at < len(self._text) and (line := self._until("\n")).strip() != delimiter:
                lines.append(line)
            command.input = "\n".join(lines)
            if not is_quoted and self._depth < _DEEPEST:
                _Parser(command.input, self.found, self._depth + 1)._quoted(closing="")

    def _word(self) -> str:
        text, parts = self._text, []
        while self._at < len(text):
            if plain := _PLAIN.match(text, self._at):
                self._at = plain.end()
                parts.append(plain[0])
            elif text.startswith("=(", self._at - 1) and parts:
                parts.append(self._until(")"))  # The items of an array.
            elif (sign := text[self._at]) in "'\"":
                self._at += 1
                parts.append(self._until("'") if sign == "'" else self._quoted())
            elif sign in "`$\\":
                parts.append(self._special())
            else:
                break
        return "".join(parts)

    def _quoted(self, closing: str = '"') -> str:
        text, parts = self._text, []
        while self._at < len(text) and text[self._at] != closing:
            if plain := _QUOTED.match(text, self._at):
                self._at = plain.end()
            parts.append(plain[0] if plain else self._special())
        self._at += 1
        return "".join(parts)

    def _special(self) -> str:
        """What a backslash, a backtick or a dollar sign begins."""
        text, start = self._text, self._at
        self._at += 1
        if text[start] == "\\":
            self._at += 1
            return text[start + 1 : self._at].strip("\n")
        if text[start] == "`":
            inner = self._until("`")
            if self._depth < _DEEPEST:
                _Parser(inner, self.found, self._depth + 1).read_commands()
            return _OUTPUT
        if text.startswith("$((", start):
            self._until("))")
            return _OUTPUT
        if text.startswith("$(", start):
            self._at += 1
            return self._substitution()
        return text[start]

    def _substitution(self) -> str:
        if self._depth < _DEEPEST:
            self._depth += 1
            self.read_commands(nested=True)
            self._depth -= 1
        return _OUTPUT
