"""The real Claude Code client, run against a scripted model with no network and no account.

MEMTEND_RIG names a folder that keeps the client between runs. With MEMTEND_NEEDS_CLIENT set, a
machine that cannot run it fails these tests instead of skipping them.
"""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from memtend.folder.discovery import locate
from tests.support import SHARED, write_sample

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
        options += self.options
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


@pytest.fixture
def run(client, rig_folder, tmp_path, monkeypatch):
    """Runs Codex or Gemini in a folder, and gives the requests. memtend sees the client's home."""
    install(OTHER_RIG, client, rig_folder)
    common = [client, rig_folder, "--home", uuid.uuid4().hex]

    def rig(command, *options):
        arguments = [sys.executable, OTHER_RIG, command, *common, *options]
        return json.loads(subprocess.check_output(arguments))

    def run(cwd, *turns, prompt="Hello", flags=()):
        (script := tmp_path / "turns.json").write_text(json.dumps(turns))
        flags = ["--", *["--skip-trust"] * (client == "gemini"), *flags]
        options = ["--cwd", cwd, "--script", script, "--timeout", "180", "--prompt", prompt]
        result = rig("run", *options, *flags)
        assert result["exit_code"] == 0, result
        return result["requests"]

    environment = rig("env")
    for name in ("HOME", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, environment[name])
    subprocess.run(["git", "init", "--quiet", tmp_path / "shop"], check=True)
    yield run
    shutil.rmtree(environment["HOME"])
