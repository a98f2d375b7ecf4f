"""The user's agent, started in the project for one question, able to read but not to write."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.settings import (
    MODEL_MAX_INPUT,
    MODEL_TIMEOUT,
    VERIFY_COMMAND,
    VERIFY_MAX_INPUT,
    VERIFY_MODEL,
    VERIFY_TIMEOUT,
    config_path,
)
from memtend.machine.clients import CLIENTS, Headless, Keys
from memtend.machine.model import Output, configured_model, objects_in, quoted, run_command

NO_AGENT = (
    "No agent was found. Install Claude Code, Codex or Gemini CLI, or set verify.command. "
    "Or give `memtend verify --print` to any assistant, and its answer to `--answer`."
)
# An error that ends a long log is looked for in this much of it.
_END_OF_LOG = 4_000


class Reply(NamedTuple):
    """`cost`, in US dollars, and `tokens` are as reported: a failure may have cost something."""

    text: str = ""
    error: str = ""
    cost: float | None = None
    tokens: int | None = None


class Agent(NamedTuple):
    """A client's `preset`, or the user's own `command`. If not `is_agreed`, it was only found."""

    name: str
    title: str
    command: tuple[str, ...] = ()
    preset: Headless | None = None
    is_agreed: bool = True

    def ask(
        self,
        question: str,
        project: Path,
        schema: Mapping[str, object],
        max_cost: float,
        cancel: Event | None = None,
    ) -> Reply:
        """Raises ModelError if it cannot start or takes too long, and CancelledError if told to."""
        if not project.is_dir():
            raise MemtendError(f"The project {project} is not there. Name it with --project.")
        is_borrowed = MODEL_TIMEOUT.is_set() and not VERIFY_TIMEOUT.is_set()
        limit = MODEL_TIMEOUT if is_borrowed else VERIFY_TIMEOUT
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            arguments = self.command
            if preset := self.preset:
                (policy := Path(folder, "policy.toml")).write_text(preset.policy, encoding="utf-8")
                model = ("--model", name) if (name := VERIFY_MODEL.read()) else ()
                values = {"schema": json.dumps(schema), "policy": policy, "cost": f"{max_cost:.4f}"}
                arguments = (self.name, *(it.format(**values) for it in preset.arguments), *model)
            output = run_command(arguments, question, limit.read(), limit.key, project, cancel)
        reply = _read(self.preset, output) if self.preset else Reply(output.stdout)
        if output.status:
            said = quoted(reply.error or reply.text.strip() or output.stderr[-_END_OF_LOG:])
            failure = f"{self.title} failed with exit status {output.status}: {said}"
            return reply._replace(error=failure)
        return reply._replace(error="")


def find_agent(client: str = "", agreed: str = "") -> Agent | None:
    """The `client` named, else the configured command, else a client that is installed.

    Of those, the one that the person has `agreed` to comes first.
    """
    command: str | Sequence[str] = client or VERIFY_COMMAND.read()
    if not command and (model := configured_model()):
        command = "claude" if model.command == "claude" else model.arguments()
    presets = {name: each for name, each in CLIENTS.items() if each.headless}
    if command and not isinstance(command, str):
        return Agent(command[0], Path(command[0]).name, tuple(command))
    if command and command not in presets:
        where = "The client" if client else f"{config_path()}: verify.command"
        raise MemtendError(f"{where} must be one of {', '.join(presets)}, not '{command}'.")
    installed = filter(shutil.which, sorted(presets, key=lambda name: name != agreed))
    if not (name := command or next(installed, "")):
        return None
    is_agreed = bool(command) or name == agreed
    return Agent(str(name), presets[str(name)].title, (), presets[str(name)].headless, is_agreed)


def max_input() -> int:
    """How many characters one question may hold. A borrowed model brings its own limit."""
    if not (VERIFY_MAX_INPUT.is_set() or VERIFY_COMMAND.read()):
        model = configured_model()
        if model and (MODEL_MAX_INPUT.is_set() or model.command == "ollama"):
            return model.max_input
    return VERIFY_MAX_INPUT.read()


def _read(preset: Headless, output: Output) -> Reply:
    """Clients print one JSON object, or one for each event. The last to have a key counts."""
    events = [*objects_in(output.stderr[-_END_OF_LOG:]), *objects_in(output.stdout)][::-1]

    def last(*choices: Keys) -> list[Any]:
        found = (list(_at(event, keys)) for keys in choices for event in events)
        return next(filter(None, found), [])

    def total(*all_keys: Keys) -> Any:
        numbers = [it for keys in all_keys for it in last(keys) if type(it) in (int, float)]
        return sum(numbers) if numbers else None

    answer = next(iter(last(*preset.answer)), output.stdout if not output.status else "")
    text = answer if isinstance(answer, str) else json.dumps(answer)
    error = " ".join(map(str, last(*preset.error)))
    return Reply(text, error, total(*preset.cost), total(*preset.tokens))


def _at(value: object, keys: Keys) -> Iterator[Any]:
    """The values at these keys, of which `*` stands for each member of a list or an object."""
    if not keys:
        yield from [] if value is None else [value]
    elif keys[0] == "*" and isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _at(member, keys[1:])
    elif isinstance(value, dict):
        yield from _at(value.get(keys[0]), keys[1:])
