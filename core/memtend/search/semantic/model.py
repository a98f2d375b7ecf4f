"""From text to vectors of length one, whose dot product says how alike two texts are."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from memtend.base.errors import MemtendError
from memtend.search.schema import stored_text
from memtend.search.semantic.status import NETWORK, TOKENIZER, WIDTH, model_folder

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_MAX_CHARACTERS = 2_000
_FATAL_ONLY = 4


class Model:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Texts are short, so more threads mostly spin.
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._network = onnxruntime.InferenceSession(
                folder / NETWORK, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower class.
            raise MemtendError(
                f"Cannot load the model in {folder}. `memtend setup semantic` fetches it again."
            ) from error

    def vector(self, text: str) -> Vectors:
        encoded = self._tokenizer.encode(stored_text(text[:_MAX_CHARACTERS]))
        ids = np.array([encoded.ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        [tokens] = self._network.run(None, inputs)[0]
        return direction(tokens)


def embed(texts: Sequence[str]) -> Vectors:
    """One row for each text, from about its first hundred words."""
    model = _loaded(model_folder())
    # One at a time: in a batch, a quantised model's result depends on the other texts.
    return np.array([model.vector(text) for text in texts], np.float32).reshape(-1, WIDTH)


def direction(vectors: Vectors) -> Vectors:
    """The mean of the rows, at length one."""
    total = vectors.sum(axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32)


@cache
def _loaded(folder: Path) -> Model:
    return Model(folder)
