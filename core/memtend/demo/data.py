"""The files that the demo is made from, which lie beside its code."""

import tomllib
from pathlib import Path
from typing import Any


def read_text(path: str) -> str:
    return (Path(__file__).parent / path).read_text(encoding="utf-8")


def read_toml(path: str) -> dict[str, Any]:
    return tomllib.loads(read_text(path))
