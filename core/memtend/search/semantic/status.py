"""What is set up, and which entries it has yet to read. Asking loads no model."""

from pathlib import Path

from memtend.base.paths import data_home
from memtend.base.settings import FULL_MODEL
from memtend.search.catalog import Catalog

NETWORK = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
WIDTH = 384
# An entry says what it is about at its start. Words find the details further down.
START_LENGTH = 900
PENDING = "FROM files WHERE kind = 'entry' AND id NOT IN (SELECT id FROM vectors)"
UNSKETCHED = "FROM files WHERE kind = 'entry' AND id NOT IN (SELECT id FROM sketch_signs)"


def model_folder() -> Path:
    return data_home() / "models" / "all-MiniLM-L6-v2"


def table_path() -> Path:
    return data_home() / "models" / "word-vectors.db"


def is_ready() -> bool:
    """Whether `memtend setup semantic` has put the model in place."""
    return (model_folder() / NETWORK).exists()


def has_table() -> bool:
    return table_path().exists()


def prompts_use_model() -> bool:
    return is_ready() and (not has_table() or FULL_MODEL.read_or_default())


def has_unread(catalog: Catalog) -> bool:
    return bool(
        (has_table() and count_unsketched(catalog)) or (is_ready() and count_pending(catalog))
    )


def count_pending(catalog: Catalog) -> int:
    with catalog.database() as database:
        return int(database.value(f"SELECT count(*) {PENDING}"))


def count_unsketched(catalog: Catalog) -> int:
    # Every prompt asks, and two counts are quicker than a look at each entry.
    entries = "SELECT count(*) FROM files WHERE kind = 'entry'"
    with catalog.database() as database:
        return int(database.value(f"SELECT ({entries}) - (SELECT count(*) FROM sketch_signs)"))
