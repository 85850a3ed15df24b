"""Print the tables of docs/performance.md: `python -m tests.benchmarks [table ...]`."""

import importlib
import os
import pkgutil
import sys

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

from tests import benchmarks
from tests.benchmarks.timing import HEADER

MODULES = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]
TABLES = {
    name: table
    for module in MODULES
    for name, table in getattr(importlib.import_module(f"tests.benchmarks.{module}"), "TABLES", {}).items()
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        if name not in TABLES:
            sys.exit(f"the tables are {', '.join(TABLES)}")
        print(f"\n{name}\n\n{getattr(TABLES[name], 'header', HEADER)}")
        for row in TABLES[name]():
            print(row, flush=True)
