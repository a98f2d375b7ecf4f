import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.platforms import WINDOWS, apply_time_zone, use_utf8_and_lf_in_tests
from tests.support import scratch_environment, write_sample

# Drawing makes many small objects. At the default, collecting them takes a quarter of a run.
gc.set_threshold(30_000, 20, 20)

if WINDOWS:
    use_utf8_and_lf_in_tests()

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("long" if os.environ.get("MEMTEND_LONG_TESTS") else "quick")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real home folder, agent settings and keys."""
    scratch = tmp_path_factory.mktemp("scratch")
    environment = scratch_environment(scratch)
    for name in os.environ.keys() - environment.keys():
        if not name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT_")):
            monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch)
    apply_time_zone()
    return scratch / "home"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def folder(tmp_path):
    """A small memory folder in Claude Code's layout."""
    return write_sample(tmp_path / "memory")


@pytest.fixture
def store(folder):
    from memtend import Store

    with Store.open(folder) as store:
        yield store
