"""The real model and its table, downloaded once into a cache that outlives the tests."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from memtend.search.semantic.status import model_folder, table_path
from tests.support import scratch_environment

_CACHE = Path(tempfile.gettempdir(), "memtend-test-models")
# Read on import, before any test has emptied the environment.
HUB_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.startswith("SSL_CERT_") or name.upper() in ("HF_ENDPOINT", "HTTPS_PROXY")
}


def downloaded_model():
    """Its folder, or None if it cannot be had."""
    return _downloaded(model_folder().name) if find_spec("onnxruntime") else None


def downloaded_table():
    """Its file, or None if it cannot be had."""
    return _downloaded(table_path().name)


def _downloaded(name):
    if not (_CACHE / name).exists():
        _CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
            script = "from memtend.search.semantic.download import install; install()"
            environment = scratch_environment(Path(scratch)) | HUB_SETTINGS
            subprocess.run([sys.executable, "-c", script], env=environment, check=False)
            for fetched in Path(scratch).glob("memtend/models/*"):
                # Another worker may have been quicker.
                if not (_CACHE / fetched.name).exists():
                    fetched.rename(_CACHE / fetched.name)
    return _CACHE / name if (_CACHE / name).exists() else None
