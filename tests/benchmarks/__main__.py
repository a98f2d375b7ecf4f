"""Run the named benchmarks, or all of them, and print one Markdown table."""

import importlib
import pkgutil
import sys
import traceback

from tests import benchmarks
from tests.benchmarks.harness import Figure, report, scratch


def discover():
    """A benchmark is a module here that has a `measure`."""
    names = (found.name for found in pkgutil.iter_modules(benchmarks.__path__))
    modules = {
        name: importlib.import_module(f"{benchmarks.__name__}.{name}")
        for name in names
        if name != "__main__"
    }
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def figures(measures, failed):
    """One benchmark that fails does not cost the rest of a long run."""
    for name, measure in measures.items():
        try:
            with scratch():
                yield from measure()
        except Exception:
            traceback.print_exc()
            failed.append(name)
            yield Figure(name, "failed")


if __name__ == "__main__":
    known = discover()
    if unknown := sorted(set(sys.argv[1:]) - set(known)):
        sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(known)}.")
    failed = []
    report(figures({name: known[name] for name in sys.argv[1:] or known}, failed))
    sys.exit(bool(failed))
