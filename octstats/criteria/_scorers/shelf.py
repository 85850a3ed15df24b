"""Many fast scorers in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from ..._arrays import Floats, Mask

T = TypeVar("T")

# Together the scorers that are kept hold a few times this many numbers.
_KEPT_CELLS = 2**25
# For each set and column, a scorer holds about this many numbers, and more for each selected column.
_CELLS_AT_START = 16


class Shelf(Generic[T]):
    """Keeps the first few scorers from call to call, and makes the others anew each time."""

    def __init__(self, makers: Sequence[Callable[[], T]], X: Floats, sets: int, copies_data: bool) -> None:
        """Each scorer serves this many sets."""
        self._makers, self._kept = makers, [makers[0]()]
        self._cells_per_column, self._copied = sets * X.shape[1], X.size * copies_data
        self._room = len(makers)

    def kept(self, selected: Mask) -> list[T]:
        if self._room > 1:
            cells = self._cells_per_column * (int(selected.sum()) + _CELLS_AT_START) + self._copied
            self._room = min(self._room, max(_KEPT_CELLS // cells, 1))
            self._kept += [make() for make in self._makers[len(self._kept) : self._room]]
            del self._kept[self._room :]
        return self._kept

    @property
    def first(self) -> T:
        return self._kept[0]

    def each(self, selected: Mask) -> Iterator[T]:
        yield from self.kept(selected)
        for make in self._makers[self._room :]:
            yield make()
