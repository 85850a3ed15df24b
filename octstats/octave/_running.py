"""What sequentialfs and crossval both do with the function they are given."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .._core.calls import Runner, check_parameters, parameter_names
from .._core.errors import BadType
from ..criteria import Criterion
from ._progress import Progress, progress_of
from ._workers import runner_for


def check_function(fun: Any, data_arguments: int, in_sample: bool) -> None:
    if isinstance(fun, Criterion):
        fun.check_use(data_arguments, in_sample)
    elif isinstance(fun, type) and issubclass(fun, Criterion):
        raise BadType(f"a built-in criterion must be made first; write criteria.{fun.__name__}()")
    else:
        suffixes = [""] if in_sample else ["train", "test"]
        check_parameters(fun, "fun", parameter_names(data_arguments, *suffixes))


@contextmanager
def running(caller: str, fun: Any, options: Mapping[str, Any]) -> Iterator[tuple[Runner, Progress]]:
    # A fast scorer is done before workers could start.
    parallel = options["Options"]["UseParallel"] and not (isinstance(fun, Criterion) and fun.has_scorer)
    with progress_of(caller, options["Progress"]) as progress, runner_for(caller, parallel) as run:
        yield progress.watching(run), progress
