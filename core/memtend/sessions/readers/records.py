"""JSON records whose shape cannot be trusted: a value of the wrong type reads as a missing one."""

import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]

_YEAR_3000 = 32_503_680_000


def parse_record(source: str) -> Record | None:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: object, *keys: str) -> str:
    # Not through value_at: this is the readers' innermost loop.
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, str):
        return ""
    # Clients cut output in the middle of an emoji, and SQLite refuses the half that is left.
    return value if value.isascii() else value.encode(errors="replace").decode()


def record_at(value: object, *keys: str) -> Record:
    record = value_at(value, *keys)
    return record if isinstance(record, dict) else {}


def records_at(value: object, *keys: str) -> list[Record]:
    items = value_at(value, *keys)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def texts_at(value: object, *keys: str) -> list[str]:
    """The texts of a message's content, which is one string or a list of parts."""
    content = value_at(value, *keys)
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return [text_at(text) for text in texts if text and isinstance(text, str)]


def moment_at(value: object, *keys: str) -> float:
    """Seconds since the epoch, or 0 where there is no believable time."""
    try:
        moment = datetime.fromisoformat(text_at(value, *keys))
    except ValueError:
        return 0.0
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return seconds if 0 < seconds < _YEAR_3000 else 0.0
