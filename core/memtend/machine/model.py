"""Asking the model that the user configured: a command, with no shell and a time limit."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from memtend.base.characters import one_line, shortened
from memtend.base.errors import MemtendError
from memtend.base.paths import MODEL_CALL
from memtend.base.settings import (
    MODEL_COMMAND,
    MODEL_MAX_INPUT,
    MODEL_NAME,
    MODEL_TIMEOUT,
    config_path,
)
from memtend.text.secrets import mask, masked_line

Answer = TypeVar("Answer", bound=BaseModel)

_LONGEST_OUTPUT = 1 << 20
_LONGEST_QUOTE = 160
# No hooks, memory, tools or servers, and no transcript that would be caught from in its turn.
_CLAUDE = ("claude", "-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config")


class ModelError(MemtendError):
    """The command is missing, failed, took too long or gave an answer of the wrong shape."""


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
            output = self._run(self._arguments(), f"{instructions}\n\n{form}\n\n{mask(text)}\n")
        try:
            return shape.model_validate_json(_unfenced(output), strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            flaw = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            is_on_topic = len(first["loc"]) > 1
            raise _wrong_shape(flaw if is_on_topic else output) from error

    def _arguments(self) -> tuple[str, ...]:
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
        output = self._run((*_CLAUDE, *(part for pair in options.items() for part in pair)), text)
        # An answer in prose is a "success" too, but has no structured output.
        if (answer := _claude_result(output).get("structured_output")) is None:
            raise _wrong_shape(output)
        return json.dumps(answer)

    def _run(self, arguments: tuple[str, ...], text: str) -> str:
        name, *rest = arguments
        if not (program := shutil.which(os.path.expanduser(name))):
            raise ModelError(f"Cannot find {name}. Install it, or change {config_path()}.")
        # Its own folder keeps the project's settings from it. Files, unlike pipes, neither fill
        # our memory nor make us wait for a server that the command leaves running.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            out, err = Path(folder, "stdout"), Path(folder, "stderr")
            with out.open("wb") as stdout, err.open("wb") as stderr:
                try:
                    status = subprocess.run(
                        [os.path.abspath(program), *rest],
                        input=text.encode(errors="replace"),
                        stdout=stdout,
                        stderr=stderr,
                        cwd=folder,
                        env=os.environ | {MODEL_CALL: "1"},
                        timeout=self.timeout,
                        check=False,
                    ).returncode
                except subprocess.TimeoutExpired as error:
                    late = f"{name} took over {self.timeout:g} s, which is model.timeout."
                    raise ModelError(late) from error
                except OSError as error:
                    raise ModelError(f"Cannot run {name}: {error.strerror}.") from error
            if status:
                said = _quote(_read_output(out).strip() or _read_output(err))
                raise ModelError(f"{name} failed with exit status {status}: {said}")
            return _read_output(out)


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


def lines_within(lines: Iterable[str], room: int) -> list[str]:
    """As many of the first lines as fit in `room` characters, for a question of limited size."""
    fitting = []
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        fitting.append(line)
    return fitting


def _wrong_shape(output: str) -> ModelError:
    return ModelError(f"The model's answer has the wrong shape: {_quote(output)}")


def _claude_result(output: str) -> dict[str, object]:
    try:
        printed = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    # With its verbose setting, the client prints every message, and the result last.
    last = printed[-1] if isinstance(printed, list) and printed else printed
    return last if isinstance(last, dict) else {}


def _quote(output: str) -> str:
    result = _claude_result(output)
    said = str(result.get("result") or result.get("subtype") or output)
    return shortened(masked_line(said), _LONGEST_QUOTE) or "(no output)"


def _read_output(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_LONGEST_OUTPUT)


def _unfenced(output: str) -> str:
    return output.strip().removeprefix("```json").strip("`")
