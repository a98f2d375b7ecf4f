import pytest

from memtend.search.catalog import Catalog
from tests.search.support import states_of


@pytest.fixture
def empty(tmp_path):
    catalog = Catalog(tmp_path / "cache.db")
    yield catalog
    catalog.close()


@pytest.fixture
def catalog(empty, folder):
    empty.update(states_of(folder), "first")
    return empty
