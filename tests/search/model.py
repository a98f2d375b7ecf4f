"""The real model, downloaded once into a cache that outlives the tests."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from memtend.search.semantic.status import NETWORK
from tests.support import scratch_environment

_CACHE = Path(tempfile.gettempdir(), "memtend-test-model")
# Read on import, before any test has emptied the environment.
HUB_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_")) or name == "HF_ENDPOINT"
}


def downloaded_model():
    """Its folder, or None if it cannot be had."""
    if not find_spec("onnxruntime"):
        return None
    model = _CACHE / "model"
    if not (model / NETWORK).exists():
        _CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
            script = "from memtend.search.semantic.installing import download; download()"
            environment = scratch_environment(Path(scratch)) | HUB_SETTINGS
            subprocess.run([sys.executable, "-c", script], env=environment, check=False)
            for fetched in Path(scratch).glob("memtend/models/*"):
                # Another worker may have been quicker.
                if not model.exists():
                    fetched.rename(model)
    return model if model.exists() else None
