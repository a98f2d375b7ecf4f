from pathlib import Path

import pytest

from tests.safety.scenes import Machine


@pytest.fixture
def machine_for(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMTEND_DIR", str(Path.cwd() / "memory"))
    return lambda steps: Machine(Path.cwd(), tmp_path / "spare", steps)
