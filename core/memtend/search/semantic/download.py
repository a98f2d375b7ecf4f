"""Fetching the model, and taking it away. Nothing else in memtend downloads anything."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from memtend.base.errors import MemtendError
from memtend.base.paths import data_home, make_private
from memtend.search.semantic.status import NETWORK, TOKENIZER, model_folder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Vectors of different models do not compare: raise the cache's FORMAT along with this.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def require_extra() -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise MemtendError(
            "The semantic extra is not installed. Install memtend again as 'memtend[semantic]', "
            "then repeat this command."
        )


def has_working_model() -> bool:
    from memtend.search.semantic.model import Model

    try:
        Model(model_folder())
    except MemtendError:
        return False
    return True


def download() -> None:
    """Put the model in place whole, or not at all."""
    from huggingface_hub import hf_hub_download

    with TemporaryDirectory(dir=make_private(data_home())) as scratch:
        fetched = Path(scratch, "model")
        try:
            for name in (TOKENIZER, NETWORK):
                hf_hub_download(REPOSITORY, name, revision=_REVISION, local_dir=fetched)
        except Exception as error:  # The hub's client passes on those of several libraries.
            raise MemtendError(
                f"Cannot download {REPOSITORY} from huggingface.co ({type(error).__name__}). "
                "Check the network and try again. Until then, recall goes by keywords."
            ) from error
        remove()
        model_folder().parent.mkdir(exist_ok=True)
        fetched.rename(model_folder())


def remove() -> bool:
    """Returns whether there was a model."""
    if found := model_folder().exists():
        shutil.rmtree(model_folder())
    return found
