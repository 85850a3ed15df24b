"""All that differs between Octave and MATLAB. Other code asks the record, and never for its name."""

from collections.abc import Iterable
from dataclasses import dataclass

from .._random.generators import Uniforms
from .streams import uniforms_for


@dataclass(frozen=True, repr=False)
class Dialect:
    name: str
    abbreviates: bool
    """Whether an option's name, or a word that is its value, may be cut to a unique beginning."""
    pools_rows: bool
    """Whether crossval('mse') averages over all tested rows, and not over the sets."""
    folds_keep_priors: bool
    """Whether crossval(model) fits each training set with the priors of the whole sample."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name

    def completed(self, text: str, words: Iterable[str]) -> str:
        """The one of these lower-case words that `text` is short for, or else `text` as it is."""
        if not self.abbreviates or not text:
            return text
        matches = [word for word in words if word.startswith(text.lower())]
        return matches[0] if len(matches) == 1 else text

    def uniforms(self, rng: object = None) -> Uniforms:
        """This dialect's stream, or the private one that the keyword `rng` asks for."""
        return uniforms_for(rng)


OCTAVE = Dialect("OCTAVE", abbreviates=False, pools_rows=False, folds_keep_priors=False)
