import pytest

from tests.sync.machines import machines_in_step


@pytest.fixture
def pair(tmp_path):
    """Two machines that have just synced the sample store."""
    with machines_in_step(tmp_path, 2) as machines:
        yield machines
