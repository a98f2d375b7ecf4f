"""Asking the model that the user configured: a command, with no shell and a time limit."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from memtend.base.characters import one_line, shortened
from memtend.base.environment import MODEL_CALL
from memtend.base.errors import MemtendError
from memtend.base.settings import (
    MODEL_COMMAND,
    MODEL_MAX_INPUT,
    MODEL_NAME,
    MODEL_TIMEOUT,
    config_path,
)
from memtend.text.secrets import mask, masked_line

Answer = TypeVar("Answer", bound=BaseModel)

_LONGEST_OUTPUT = 8 << 20
_LONGEST_QUOTE = 160
_OBJECT = re.compile(r'\{\s*"')
# Each false start can cost a pass over the rest of the text.
_MOST_FLAWS = 200
_WIDE_AT = "\N{FULLWIDTH COMMERCIAL AT}"
_POLL_SECONDS = 0.05
# No hooks, memory, tools or servers, and no transcript that would be caught from in its turn.
_CLAUDE = ("claude", "-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config")


class ModelError(MemtendError):
    """The command is missing, failed, took too long or gave an answer of the wrong shape."""


class CancelledError(MemtendError):
    """The person stopped the command."""


class Output(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Model(NamedTuple):
    """`command` is a preset's name, or a program and its arguments.

    `max_input` is how many characters of text one question may hold.
    """

    command: str | tuple[str, ...]
    name: str
    timeout: float
    max_input: int

    def ask(self, instructions: str, text: str, shape: type[Answer]) -> Answer:
        """The model's answer about `text`, which is sent with its secrets masked."""
        if len(text) > self.max_input:
            raise ModelError(f"The text is longer than model.max_input ({self.max_input:,}).")
        schema = json.dumps(shape.model_json_schema(), separators=(",", ":"))
        if self.command == "claude":
            output = self._ask_claude(instructions, mask(text), schema)
        else:
            form = f"Answer with one JSON object of this schema, and nothing else:\n{schema}"
            output = self._run(self.arguments(), f"{instructions}\n\n{form}\n\n{mask(text)}\n")
        try:
            return shape.model_validate_json(_unfenced(output), strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            flaw = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            is_on_topic = len(first["loc"]) > 1
            raise wrong_shape(flaw if is_on_topic else output) from error

    def arguments(self) -> tuple[str, ...]:
        if isinstance(self.command, tuple):
            return self.command
        return ("ollama", "run", self.name, "--format", "json", "--nowordwrap")

    def _ask_claude(self, instructions: str, text: str, schema: str) -> str:
        options = {
            "--model": self.name or "haiku",
            "--tools": "",
            "--system-prompt": one_line(instructions),
            "--json-schema": schema,
            "--output-format": "json",
        }
        arguments = (*_CLAUDE, *(part for pair in options.items() for part in pair))
        output = self._run(arguments, without_mentions(text))
        # An answer in prose is a "success" too, but has no structured output.
        if (answer := _claude_result(output).get("structured_output")) is None:
            raise wrong_shape(output)
        return with_mentions(json.dumps(answer, ensure_ascii=False), text)

    def _run(self, arguments: tuple[str, ...], text: str) -> str:
        output = run_command(arguments, text, self.timeout, MODEL_TIMEOUT.key)
        if output.status:
            said = quoted(output.stdout.strip() or output.stderr)
            raise ModelError(f"{arguments[0]} failed with exit status {output.status}: {said}")
        return output.stdout


def run_command(
    arguments: Sequence[str],
    text: str,
    timeout: float,
    setting: str,
    cwd: Path | None = None,
    cancel: Event | None = None,
) -> Output:
    """Run it with `text` on stdin. `setting` is the one that gave the `timeout`.

    Without `cwd` it gets an empty folder, which keeps the project's settings from it.
    """
    name, *rest = arguments
    if not (program := shutil.which(os.path.expanduser(name))):
        raise ModelError(f"Cannot find {name}. Install it, or change {config_path()}.")
    # Files, unlike pipes, neither fill our memory nor make us wait for a server that the command
    # leaves running.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given, out, err = (Path(folder, stream) for stream in ("stdin", "stdout", "stderr"))
        given.write_bytes(text.encode(errors="replace"))
        with given.open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    [os.path.abspath(program), *rest],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=cwd or folder,
                    env=os.environ | {MODEL_CALL: "1"},
                    start_new_session=True,
                )
            except OSError as error:
                raise ModelError(f"Cannot run {name}: {error.strerror}.") from error
        if (status := _wait(process, timeout, cancel or Event())) is None:
            raise ModelError(f"{name} took over {timeout:g} s, which is {setting}.")
        return Output(status, _read_output(out), _read_output(err))


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects in a text that may also have prose, fences or log lines."""
    decoder, position, flaws = json.JSONDecoder(strict=False), 0, 0
    while (start := _OBJECT.search(text, position)) and flaws < _MOST_FLAWS:
        try:
            found, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, flaws = start.start() + 1, flaws + 1
        else:
            yield found


def object_in(text: str, key: str) -> dict[str, Any] | None:
    """The last one with this key: a model may repeat the form before it answers."""
    return next((each for each in reversed([*objects_in(text)]) if key in each), None)


def configured_model() -> Model | None:
    """The model under `[model]` in the config, or None: there is no default."""
    if not (command := MODEL_COMMAND.read()):
        return None
    name, max_input = MODEL_NAME.read(), MODEL_MAX_INPUT.read()
    if command == "ollama":
        if not name:
            raise MemtendError(
                f"{config_path()}: model.name must say which of Ollama's models to run."
            )
        # Ollama silently drops what exceeds its context, which is small unless it was raised.
        max_input = max_input if MODEL_MAX_INPUT.is_set() else 8_000
    program = command if isinstance(command, str) else tuple(command)
    return Model(program, name, MODEL_TIMEOUT.read(), max_input)


def without_mentions(text: str) -> str:
    """Clients attach any file that a prompt names as `@path`, secrets and all."""
    return re.sub(r"(?<![!-~])@", _WIDE_AT, text)


def with_mentions(answer: str, original: str = "") -> str:
    """What a model copied from `without_mentions(original)`, as the original has it."""
    return answer if _WIDE_AT in original else answer.replace(_WIDE_AT, "@")


def lines_within(lines: Iterable[str], room: int) -> list[str]:
    """As many of the first lines as fit in `room` characters, for a question of limited size."""
    fitting = []
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        fitting.append(line)
    return fitting


def wrong_shape(output: str) -> ModelError:
    return ModelError(f"The model's answer has the wrong shape: {quoted(output)}")


def quoted(output: str) -> str:
    result = _claude_result(output)
    said = str(result.get("result") or result.get("subtype") or output)
    return shortened(masked_line(said), _LONGEST_QUOTE) or "(no output)"


def _claude_result(output: str) -> dict[str, object]:
    try:
        printed = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    # With its verbose setting, the client prints every message, and the result last.
    last = printed[-1] if isinstance(printed, list) and printed else printed
    return last if isinstance(last, dict) else {}


def _read_output(file: Path) -> str:
    """Its end, if it is long: an agent logs what it reads before it answers."""
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - _LONGEST_OUTPUT, 0))
        return stream.read(_LONGEST_OUTPUT).decode("utf-8-sig", errors="replace")


def _wait(process: "subprocess.Popen[bytes]", timeout: float, cancel: Event) -> int | None:
    """Its exit status, or None if it took too long. If it is given up, its children end too."""
    deadline = time.monotonic() + timeout
    try:
        while time.monotonic() < deadline:
            if cancel.is_set():
                raise CancelledError("Cancelled.")
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
        return None
    finally:
        if process.poll() is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    # A client from npm is a batch file, whose child would go on spending.
                    tree = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                    subprocess.run(tree, capture_output=True)
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()


def _unfenced(output: str) -> str:
    return output.strip().removeprefix("```json").strip("`")
