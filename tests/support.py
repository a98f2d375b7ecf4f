"""Builders and probes that tests and benchmarks share."""

import os
import shutil
import tarfile
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
# Real folders and labelled queries. They are other people's work, so they live outside the project.
SHARED = Path(os.environ.get("MEMTEND_SHARED", REPOSITORY.parent / "shared"))
REAL_FOLDERS = sorted(path.name for path in SHARED.glob("data/folders/*") if path.is_dir())

needs_real_data = pytest.mark.skipif(not REAL_FOLDERS, reason=f"no real data in {SHARED}")

_SYSTEM_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP")

SAMPLE_INDEX = """\
# Memory

## Feedback
- [Use a real DB](feedback_real_db.md) — integration tests never mock the database
- [No force push](feedback_no_force_push.md) — not even on your own branch

## Projects
- [Checkout v2](project_checkout.md) — new payment flow, behind a flag

## Reference
- [Latency board](reference_latency.md) — where to look when the API is slow
"""


def scratch_environment(scratch):
    """A whole environment whose home folders are under `scratch`, with no inherited keys."""
    (scratch / "home").mkdir(parents=True, exist_ok=True)
    inherited = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
    return inherited | {
        "HOME": str(scratch / "home"),
        "USERPROFILE": str(scratch / "home"),
        "CLAUDE_CONFIG_DIR": str(scratch / "claude"),
        "MEMTEND_HOME": str(scratch / "memtend"),
        "MEMTEND_MANAGED_DIR": str(scratch / "managed"),
        "MEMTEND_CEILING": str(scratch.parent),
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }


def entry_text(name, description, type="project", body="Some text.\n"):
    return (
        f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {type}\n---\n\n{body}"
    )


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def write_sample(root):
    return write_files(
        root,
        {
            "MEMORY.md": SAMPLE_INDEX,
            "feedback_real_db.md": entry_text(
                "real-db",
                "Integration tests hit a real database",
                "feedback",
                "Integration tests use a real Postgres.\n\n"
                "**Why:** mocks hid a bad migration.\n"
                "**How to apply:** start the container before the test run.\n",
            ),
            "feedback_no_force_push.md": entry_text(
                "no-force-push",
                "Never force push a shared branch",
                "feedback",
                "Do not force push.\n\n**Why:** a review was lost.\n"
                "**How to apply:** add a commit instead.\n",
            ),
            "project_checkout.md": entry_text(
                "checkout-v2",
                "The new payment flow and its rollout",
                "project",
                "Checkout v2 is behind a flag. Its tests follow [[real-db]].\n"
                "Watch [the board](reference_latency.md) during the rollout.\n",
            ),
            "reference_latency.md": entry_text(
                "latency-board",
                "Dashboard of API response times",
                "reference",
                "The latency dashboard shows slow requests by route.\n",
            ),
            "user_role.md": entry_text(
                "role", "Backend engineer, new to React", "user", "Explain frontend ideas fully.\n"
            ),
        },
    )


def save_like_the_agent(path, text):
    """Write a temporary file and rename it over the target, taking no lock."""
    temporary = path.with_name(f"{path.name}.tmp.1234.0123456789ab")
    temporary.write_bytes(text.encode())
    temporary.replace(path)


def contents(root):
    """Every file under `root`, as {relative path: bytes}."""
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def unpack(file, destination):
    with tarfile.open(file) as tar:
        # Python has had filters since 3.11.4, and warns without one from 3.12.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(destination)


def copy_real_folder(name, destination):
    return shutil.copytree(
        SHARED / "data/folders" / name, destination, copy_function=shutil.copyfile
    )


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def in_tags(text: str) -> str:
    """The text in tag characters, which a model reads and a screen does not draw."""
    return "".join(chr(0xE0000 + ord(each)) for each in text)
