"""Run the named benchmarks, or all of them, and print one Markdown table."""

import importlib
import pkgutil
import sys

from tests import benchmarks
from tests.benchmarks.harness import report, scratch


def figures(names):
    for name in names:
        module = importlib.import_module(f"{benchmarks.__name__}.{name}")
        if hasattr(module, "measure"):
            with scratch():
                yield from module.measure()


if __name__ == "__main__":
    known = [found.name for found in pkgutil.iter_modules(benchmarks.__path__)]
    known = [name for name in known if name not in ("__main__", "harness")]
    if unknown := sorted(set(sys.argv[1:]) - set(known)):
        sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(known)}.")
    report(figures(sys.argv[1:] or known))
