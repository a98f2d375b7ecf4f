"""Where the model is kept. Hooks ask here before they import anything else of this package."""

from pathlib import Path

from memtend.base.paths import data_home

NETWORK = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"


def model_folder() -> Path:
    return data_home() / "models" / "all-MiniLM-L6-v2"


def is_ready() -> bool:
    """Whether `memtend setup semantic` has put the model in place."""
    return (model_folder() / NETWORK).exists()
