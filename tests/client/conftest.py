"""The real Claude Code client, run against a scripted model with no network and no account.

MEMTEND_RIG names a folder that keeps the client between runs. With MEMTEND_NEEDS_CLIENT set, a
machine that cannot run it fails these tests instead of skipping them.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from memtend.folder.discovery import locate
from tests.support import SHARED, wait_until, write_sample

RIG = SHARED / "client-rig/rig"
OTHER_RIG = RIG.with_name("otherrig")
KEPT = os.environ.get("MEMTEND_RIG")
REQUIRED = os.environ.get("MEMTEND_NEEDS_CLIENT")

# Read now: the scratch home of each test hides how this machine reaches its package registry.
INSTALLER_ENVIRONMENT = {"NPM_CONFIG_USERCONFIG": str(Path.home() / ".npmrc")} | {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("NPM_CONFIG_", "NODE_", "SSL_"))
    or name.upper().endswith("_PROXY")
    or name == "PATH"
}


def obstacle():
    if not RIG.exists():
        return f"there is no client rig at {RIG}"
    if missing := [program for program in ("npm", "unshare") if not shutil.which(program)]:
        return f"the client rig needs {' and '.join(missing)}"
    as_root = ["--map-root-user"] if os.geteuid() else []
    probe = ["unshare", *as_root, "--net", "--pid", "--fork", "--mount-proc", "true"]
    if subprocess.run(probe, capture_output=True).returncode:
        return "the client rig needs network and PID namespaces"
    return None


@pytest.fixture(scope="session")
def rig_folder(tmp_path_factory, worker_id):
    if reason := obstacle():
        (pytest.fail if REQUIRED else pytest.skip)(reason)
    base = tmp_path_factory.getbasetemp()
    work = Path(KEPT) if KEPT else (base if worker_id == "master" else base.parent) / "rig"
    work.mkdir(parents=True, exist_ok=True)
    install(RIG, work)
    return work


def install(rig, *arguments):
    """The last argument is the folder to install in."""
    import fcntl

    if not rig.exists():
        (pytest.fail if REQUIRED else pytest.skip)(f"there is no client rig at {rig}")
    work = arguments[-1]
    environment = {"HOME": str(work), **INSTALLER_ENVIRONMENT}
    with open(work / "install.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([sys.executable, rig, "install", *arguments], env=environment, check=True)


class Claude:
    """One user's client, and a project whose path has a space in it."""

    def __init__(self, work, project):
        self._common = [work, "--home", uuid.uuid4().hex]
        self.environment = self._rig("env")
        self.project = project
        # For the rig, in every session.
        self.options = []
        subprocess.run(["git", "init", "--quiet", project], check=True)

    def run(self, prompt, *turns, cwd=None, flags=()):
        """The requests that the model got in a session where it takes these turns."""
        script = Path(self.environment["TMPDIR"]) / "turns.json"
        script.write_text(json.dumps(turns))
        options = ["--cwd", cwd or self.project, "--script", script, "--timeout", "180"]
        # On a busy machine, the client would stop waiting for the server and lose a first recall.
        options += ["--env", "MCP_CONNECT_TIMEOUT_MS=120000", *self.options]
        run = self._rig("run", *options, "--prompt", prompt, *(("--", *flags) if flags else ()))
        assert (run["exit_code"], run["timed_out"], run["unused_turns"]) == (0, False, 0), run
        return run["requests"]

    def command(self, *words):
        """What one of the client's own commands prints."""
        run = self._rig("run", "--cwd", self.project, "--timeout", "180", "--", *words)
        assert run["exit_code"] == 0, run
        return run["stdout"] + run["stderr"]

    def opening(self, cwd, variables):
        """The record in which a session says how it is set up."""
        options = [part for pair in variables.items() for part in ("--env", "=".join(pair))]
        flags = ("--output-format", "stream-json", "--verbose")
        run = self._rig("run", "--cwd", cwd, "--prompt", "Hello", *options, "--", *flags)
        records = map(json.loads, run["stdout"].splitlines())
        return next(each for each in records if each.get("subtype") == "init")

    def _rig(self, command, *options):
        arguments = [sys.executable, RIG, command, *self._common, *options]
        return json.loads(subprocess.check_output(arguments))


@pytest.fixture
def claude(rig_folder, tmp_path, monkeypatch):
    """memtend sees the client's home. Only the set-up tells the client about MEMTEND_HOME."""
    claude = Claude(rig_folder, tmp_path / "my shop")
    for name in ("HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, claude.environment[name])
    monkeypatch.chdir(claude.project)
    yield claude
    shutil.rmtree(claude.environment["HOME"])


@pytest.fixture
def memory(claude):
    return write_sample(locate(claude.project).default)


class Other:
    """One user's Codex or Gemini, and a project."""

    def __init__(self, name, work, scratch):
        install(OTHER_RIG, name, work)
        self.name = name
        self._common = [name, work, "--home", uuid.uuid4().hex]
        self.environment = json.loads(subprocess.check_output(self._rig("env")))
        self.project = scratch / "shop"
        self._scratch = scratch
        subprocess.run(["git", "init", "--quiet", self.project], check=True)

    def run(self, cwd, *turns, prompt="Hello", flags=()):
        """The requests that the model got in a session where it takes these turns.

        A turn that is a function is something that the person does, while a command runs.
        """
        os.mkfifo(pipe := self._scratch / f"{uuid.uuid4().hex}.pipe")
        script, report = pipe.with_suffix(".turns"), pipe.with_suffix(".json")
        wait = self.shell(f"cat {shlex.quote(str(pipe))}")
        script.write_text(json.dumps([wait if callable(turn) else turn for turn in turns]))
        flags = ["--", *["--skip-trust"] * (self.name == "gemini"), *flags]
        options = ["--cwd", cwd, "--script", script, "--timeout", "300", "--prompt", prompt]
        with (
            open(report, "wb") as output,
            subprocess.Popen(self._rig("run", *options, *flags), stdout=output) as rig,
        ):
            for act in filter(callable, turns):
                _while_read(pipe, rig, act)
        run = json.loads(report.read_bytes())
        assert (run["exit_code"], run["timed_out"], run["unused_turns"]) == (0, False, 0), run
        return run["requests"]

    def shell(self, command, folder=None):
        is_gemini = self.name == "gemini"
        place = {"dir_path" if is_gemini else "workdir": str(folder)} if folder else {}
        if is_gemini:
            return {"tool": "run_shell_command", "input": {"command": command} | place}
        return self._script("exec_command", {"cmd": command, "yield_time_ms": 30_000} | place)

    def write(self, file, text):
        if self.name == "gemini":
            return {"tool": "write_file", "input": {"file_path": str(file), "content": text}}
        lines = [f"*** Add File: {file}", *(f"+{line}" for line in text.splitlines())]
        return self._patch(lines)

    def edit(self, file, old, new):
        """Replaces one whole line."""
        if self.name == "gemini":
            change = {"file_path": str(file), "old_string": old, "new_string": new}
            return {"tool": "replace", "input": change | {"instruction": "Change it."}}
        return self._patch([f"*** Update File: {file}", "@@", f"-{old}", f"+{new}"])

    def memtend(self, tool, **arguments):
        if self.name == "gemini":
            return {"tool": f"mcp_memtend_{tool}", "input": arguments}
        return self._script(f"mcp__memtend__{tool}", arguments)

    def _patch(self, lines):
        return self._script("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))

    def _script(self, tool, arguments):
        """Codex's model calls tools from JavaScript, and by default moves on after ten seconds."""
        patience = '// @exec: {"yield_time_ms": 120000}'
        code = f"{patience}\ntext(await tools.{tool}({json.dumps(arguments)}))"
        return {"tool": "functions.exec", "input": code}

    def _rig(self, command, *options):
        return [sys.executable, OTHER_RIG, command, *self._common, *options]


def _while_read(pipe, rig, act):
    """Act once the session's command has the pipe open, which even a sandbox allows."""

    def opened():
        assert rig.poll() is None, "the session ended before the person's turn"
        with suppress(OSError):
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

    writer = wait_until(opened, timeout=300)
    try:
        act()
    finally:
        # The next turn of the person's must not meet this turn's reader.
        pipe.unlink()
        os.mkfifo(pipe)
        os.close(writer)


@pytest.fixture
def other(client, rig_folder, tmp_path, monkeypatch):
    """The client that the test's parameter names. memtend sees its home."""
    other = Other(client, rig_folder, tmp_path)
    for name in ("HOME", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, other.environment[name])
    yield other
    shutil.rmtree(other.environment["HOME"])


@pytest.fixture
def run(other):
    return other.run
