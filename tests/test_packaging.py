"""memtend works when installed, far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.cli.terminal import on_terminal
from tests.support import REPOSITORY, contents

# Read now: the scratch home of each test hides how this machine reaches its package index.
UV = shutil.which("uv")
INSTALLER_ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("UV_", "SSL_", "XDG_CACHE")) or name.upper().endswith("_PROXY")
}
CACHE = UV and subprocess.check_output([UV, "cache", "dir"], text=True).strip()

PACKAGES = ("core/memtend", "tui/memtend_tui", "themes/memtend_themes")

pytestmark = pytest.mark.skipif(not UV, reason="uv is not installed")


def uv(*arguments):
    command = [UV, "--quiet", "--cache-dir", CACHE, *arguments]
    subprocess.run(command, env=os.environ | INSTALLER_ENVIRONMENT, check=True)


def without_bytecode(root):
    return {path for path in contents(root) if "__pycache__" not in path}


@pytest.fixture
def source(tmp_path):
    """A repository of the present working tree, less whatever .gitignore drops."""
    copy = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(REPOSITORY / package, copy / package)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "Copy"]):
        subprocess.run([*git, *arguments], check=True)
    return copy


def wheel(source):
    # With no --wheel, it is built from the source distribution, so that is tested too.
    uv("build", "--python", sys.executable, source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_an_install_has_every_file_and_runs(requirement, source, tmp_path, folder):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, requirement(source))

    site = next(environment.rglob("site-packages"))
    for package in map(source.joinpath, PACKAGES):
        assert without_bytecode(site / package.name) == without_bytecode(package)
    shutil.rmtree(source, ignore_errors=True)

    program = environment / ("Scripts" if os.name == "nt" else "bin") / "memtend"
    found = subprocess.check_output([program, "--dir", folder, "find", "latncy"], text=True)
    assert "reference_latency.md" in found
    with on_terminal("demo", program=[program], columns=140) as terminal:
        terminal.answer("all 2.1", "q")
        assert terminal.finish() == 0


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize(
    "platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "windows", "linux"]
)
def test_the_base_install_needs_no_compiler(platform, python, tmp_path):
    """Told to take only wheels, uv would go back to older releases, so the choices must agree."""
    target = ("--python", sys.executable, "--python-platform", platform, "--python-version", python)
    for name, options in {"any": (), "wheels": ("--only-binary", ":all:")}.items():
        output = ("--no-header", "--output-file", tmp_path / name)
        uv("pip", "compile", REPOSITORY / "pyproject.toml", *target, *options, *output)
    assert (tmp_path / "any").read_text() == (tmp_path / "wheels").read_text()
