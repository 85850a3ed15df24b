"""Print the tables of docs/performance.md: `python -m tests.benchmarks [table ...]`."""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

from tests.benchmarks import files, functions, searches
from tests.benchmarks.timing import HEADER

TABLES = {
    "linear": searches.linear,
    "classifiers": searches.classifiers,
    "validation": searches.validation,
    "own": searches.own_function,
    "shapes": searches.untuned_shapes,
    "targets": functions.targets,
    "functions": functions.every_function,
    "files": files.formats,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        if name not in TABLES:
            sys.exit(f"the tables are {', '.join(TABLES)}")
        print(f"\n{name}\n\n{getattr(TABLES[name], 'header', HEADER)}")
        for row in TABLES[name]():
            print(row, flush=True)
