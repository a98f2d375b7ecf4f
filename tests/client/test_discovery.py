from pathlib import Path

from memtend.folder.discovery import locate
from tests.folder.setups import SETUPS, lay_out


def test_memtend_finds_the_folder_that_the_client_names(claude, tmp_path, monkeypatch):
    for number, (name, setup) in enumerate(SETUPS.items()):
        with monkeypatch.context() as patch:
            start, expected = lay_out(setup, tmp_path / str(number), patch)
            named = Path(claude.opening(start, setup.variables)["memory_paths"]["auto"])
            assert locate(start).default == named == expected, name
