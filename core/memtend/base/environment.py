"""What the environment says to memtend. For hooks that have no time to import `pathlib`."""

import os
import sys

# Set while the model command runs. If that is a client, its hooks would call the model again.
MODEL_CALL = "MEMTEND_MODEL_CALL"


def data_folder() -> str:
    return _folder("XDG_DATA_HOME", ".local/share")


def config_folder() -> str:
    return _folder("XDG_CONFIG_HOME", ".config")


def _folder(variable: str, usual: str) -> str:
    # Not platformdirs: importing it would take a quarter of all the time that a hook may add.
    if chosen := os.path.expanduser(os.environ.get("MEMTEND_HOME", "")):
        return chosen if os.path.isabs(chosen) else os.path.join(os.getcwd(), chosen)
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        return os.path.join(chosen, "memtend")
    native = {"darwin": "Library/Application Support", "win32": "AppData/Local"}
    return os.path.join(os.path.expanduser("~"), native.get(sys.platform, usual), "memtend")
