"""Run the named benchmarks, or all of them, and print one Markdown table."""

import importlib
import pkgutil
import sys

from tests import benchmarks
from tests.benchmarks.harness import report, scratch


def discover():
    """A benchmark is a module here that has a `measure`."""
    names = (found.name for found in pkgutil.iter_modules(benchmarks.__path__))
    modules = {
        name: importlib.import_module(f"{benchmarks.__name__}.{name}")
        for name in names
        if name != "__main__"
    }
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def figures(measures):
    for measure in measures:
        with scratch():
            yield from measure()


if __name__ == "__main__":
    known = discover()
    if unknown := sorted(set(sys.argv[1:]) - set(known)):
        sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(known)}.")
    report(figures(known[name] for name in sys.argv[1:] or known))
