"""Fetching the model, and taking it away. Nothing else in memtend downloads anything."""

import os
import shutil
from hashlib import sha256
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from memtend.base.errors import MemtendError
from memtend.base.paths import data_home, make_private
from memtend.search.semantic.status import NETWORK, TOKENIZER, has_table, model_folder, table_path
from memtend.search.semantic.table import Table, pieces_of_model, write_table

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Vectors of different models do not compare: raise the cache's FORMAT along with this.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DIGESTS = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_PACKAGES = ("numpy", "onnxruntime", "tokenizers")
_SILENT_SECONDS = 60


def has_extra() -> bool:
    return all(map(find_spec, _PACKAGES))


def has_whole_model() -> bool:
    files = {name: model_folder() / name for name in _DIGESTS}
    return all(path.is_file() and _is_whole(name, path) for name, path in files.items())


def has_whole_table() -> bool:
    if not has_table():
        return False
    try:
        with Table(table_path()) as table:
            return table.value("PRAGMA quick_check") == "ok" and any(table.vector("memory"))
    except MemtendError:
        return False


def must_download() -> bool:
    return not has_whole_model() and (has_extra() or not has_whole_table())


def install() -> None:
    """Put in place what is missing or damaged: the table, and with the extra the model too."""
    with TemporaryDirectory(dir=make_private(data_home())) as scratch:
        model = model_folder()
        if must_download():
            _fetch(model := Path(scratch, "model"))
        model_folder().parent.mkdir(exist_ok=True)
        if not has_whole_table():
            write_table(table := Path(scratch, "table"), pieces_of_model(model))
            table.replace(table_path())
        # A model that nothing can run would only stand in the table's way.
        if model != model_folder() or not has_extra():
            shutil.rmtree(model_folder(), ignore_errors=True)
            if has_extra():
                model.rename(model_folder())


def remove() -> bool:
    """Returns whether anything was set up."""
    found = model_folder().exists() or has_table()
    table_path().unlink(missing_ok=True)
    if model_folder().exists():
        shutil.rmtree(model_folder())
    return found


def _fetch(folder: Path) -> None:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    for name in _DIGESTS:
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            address = f"{hub}/{REPOSITORY}/resolve/{_REVISION}/{name}"
            with urlopen(address, timeout=_SILENT_SECONDS) as response:
                path.write_bytes(response.read())
            if not _is_whole(name, path):
                raise ValueError(f"{name} is not the file that was published")
        except (OSError, HTTPException, ValueError) as error:
            raise MemtendError(
                f"Cannot download {REPOSITORY} from {hub} ({getattr(error, 'reason', error)}). "
                "Check the network and try again. Until then, recall goes by keywords."
            ) from error


def _is_whole(name: str, path: Path) -> bool:
    return sha256(path.read_bytes()).hexdigest() == _DIGESTS[name]
