"""The Python interface: `memtend.__all__`, and the members that docs/reference/python.md lists."""

import inspect
import re

import memtend
from memtend.sessions.conversation import Conversation, ImportReport, SessionInfo, Turn
from memtend.sessions.search.index import SessionHit
from tests.support import REPOSITORY

PAGE = REPOSITORY / "docs/reference/python.md"

# Returned by `Sessions`, but not for import.
_RESULTS = {
    "session": SessionInfo,
    "session hit": SessionHit,
    "import report": ImportReport,
    "conversation": Conversation,
    "turn": Turn,
}


def members():
    """Each one's class and name, and for a method, the signature that the page gives."""
    for owner in (memtend.Store, memtend.Sessions):
        for listed, _ in _rows(owner.__name__):
            for name, call, parameters in re.findall(r"`(\w+)(\((.*?)\))?`", listed):
                stand_in = eval(f"lambda {parameters}: None", {"Filter": memtend.Filter})
                yield owner, name, inspect.signature(stand_in) if call else None


def attributes():
    """Each one's label on the page, its class and its name."""
    for label, listed in _rows("Values"):
        owner = _RESULTS.get(label) or getattr(memtend, label.strip("`"))
        for name in re.findall(r"`(\w+)`", listed):
            yield label.strip("`"), owner, name


def parameters_of(owner, name):
    parameters = inspect.signature(getattr(owner, name)).parameters
    return {key: value for key, value in parameters.items() if key != "self"}


def python_surface():
    for name in memtend.__all__:
        value = getattr(memtend, name)
        is_error = issubclass(value, Exception)
        yield f"python {name}" + (f" extends {value.__base__.__name__}" if is_error else "")
    yield from (f"python {label} has {name}" for label, _, name in attributes())
    ambiguity = memtend.AmbiguousEntryError("", [])
    yield from (f"python AmbiguousEntryError has {name}" for name in vars(ambiguity))
    for owner, name, documented in members():
        member = f"python {owner.__name__}.{name}"
        if documented is None:
            yield member
            continue
        real = parameters_of(owner, name)
        needed = [key for key, each in real.items() if each.default is each.empty]
        yield f"{member}({', '.join(_spelt(real[key]) for key in needed)})"
        for place, (key, each) in enumerate(real.items(), 1):
            if key in documented.parameters and key not in needed:
                where = "by keyword" if each.kind is each.KEYWORD_ONLY else f"at {place}"
                yield f"{member} takes {_spelt(each)} {where}"


def _spelt(parameter):
    is_plain = isinstance(parameter.default, memtend.Filter) and not any(parameter.default)
    if is_plain:
        return f"{parameter.name}=Filter()"
    return str(parameter.replace(annotation=parameter.empty))


def _rows(heading):
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?m)^\| (.*?) \| (.*) \|$", section)[2:]
