"""Keeping credentials out of what the agent writes."""

from memtend.base.errors import MemtendError
from memtend.text.secrets import find_secrets


def refuse_secrets(text: str, place: str, *, before: str = "") -> None:
    """Raise if `text` holds a secret that was not there `before`. The message never quotes it."""
    for secret in find_secrets(text):
        if text[secret.start : secret.end] not in before:
            line = text.count("\n", 0, secret.start) + 1
            raise MemtendError(
                f"Nothing was saved: line {line} of {place} holds a secret ({secret.kind}). "
                "Leave the value out, say where it is kept (a variable, a vault), and call again."
            )
