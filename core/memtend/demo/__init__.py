"""A sample store, and a scripted agent that writes to it. Their files lie beside this code."""

import tomllib
from pathlib import Path
from typing import Any


def read_text(path: str) -> str:
    return (Path(__file__).parent / path).read_text(encoding="utf-8")


def read_toml(path: str) -> dict[str, Any]:
    return tomllib.loads(read_text(path))
