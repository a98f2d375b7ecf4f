"""Whether the model is installed, and which entries lack a vector. Asking loads no model."""

from pathlib import Path

from memtend.base.paths import data_home
from memtend.search.catalog import Catalog

NETWORK = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
PENDING = "FROM files WHERE kind = 'entry' AND id NOT IN (SELECT id FROM vectors)"


def model_folder() -> Path:
    return data_home() / "models" / "all-MiniLM-L6-v2"


def is_ready() -> bool:
    """Whether `memtend setup semantic` has put the model in place."""
    return (model_folder() / NETWORK).exists()


def count_pending(catalog: Catalog) -> int:
    with catalog.database() as database:
        return int(database.value(f"SELECT count(*) {PENDING}"))
