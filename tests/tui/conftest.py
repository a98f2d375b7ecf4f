import gc
import itertools

import pytest

from memtend import Store
from memtend_tui import input
from tests.machine.support import client_folder, memory_of, project_at, record_session
from tests.support import write_sample

_TESTS = itertools.count(1)
# Collecting is too slow to do before each.
_TESTS_PER_COLLECTION = 10


@pytest.fixture(autouse=True)
def _patient_keyboard(monkeypatch):
    """On a busy machine, keys typed ahead would otherwise overtake the opening of a store."""
    monkeypatch.setattr(input, "_LONGEST_WAIT", 10)


@pytest.fixture(autouse=True)
def _earlier_apps_collected():
    """An app freezes all that exists, which would keep the last one's databases open for good."""
    if next(_TESTS) % _TESTS_PER_COLLECTION == 0:
        gc.unfreeze()
        gc.collect()


@pytest.fixture
def shop_store():
    """The sample, where the client keeps the memory of a project."""
    project = project_at("code/shop")
    record_session(project)
    with Store.open(write_sample(client_folder(project) / "memory"), project=project) as store:
        yield store


@pytest.fixture
def blog():
    """The memory folder of a second project."""
    project = project_at("code/my_blog.site")
    record_session(project)
    return memory_of(project, drafts="Drafts wait for a week.\n", theme="The font is Garamond.\n")
