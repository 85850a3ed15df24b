"""What the searches and crossval all do with the function they are given."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from ..._core.calls import Runner, Runners, check_parameters, parameter_names, serially
from ..._core.errors import BadType
from ..._core.workers import runner_for
from ...criteria import Criterion
from .progress import Progress, progress_of


def check_function(fun: Any, data_arguments: int, in_sample: bool) -> None:
    if isinstance(fun, Criterion):
        fun.check_use(data_arguments, in_sample)
    elif isinstance(fun, type) and issubclass(fun, Criterion):
        raise BadType(f"a built-in criterion must be made first; write criteria.{fun.__name__}()")
    else:
        suffixes = [""] if in_sample else ["train", "test"]
        check_parameters(fun, "fun", parameter_names(data_arguments, *suffixes))


@contextmanager
def running(caller: str, options: Mapping[str, Any]) -> Iterator[tuple[Runners, Progress]]:
    with progress_of(caller, options["Progress"]) as progress, ExitStack() as pools:
        # Workers start only if something is spread over them.
        pool = cache(lambda: pools.enter_context(runner_for(caller, options["Options"]["UseParallel"])))
        spread: Runner = lambda *arguments: pool()(*arguments)  # noqa: E731
        yield Runners(progress.watching(serially), progress.watching(spread)), progress
