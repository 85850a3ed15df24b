"""Error-correcting output codes as models."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from ..._arrays import Floats, Ints
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.pickling import exported
from ..._core.scalars import one_of
from ..._core.streams import Seed
from ..._models.fitting import with_rows
from ..._models.learner import ClassLearner
from ..._models.svm.ecoc import EcocLearner, two_sides
from ..shared.models.classes import Classifier, LearnedModel
from ..shared.models.options import PARALLEL, ModelOptions, lacking
from ..shared.models.setup import setting
from ..shared.models.template import Template
from ..shared.options import Option
from .fitcdiscr import ClassificationDiscriminant
from .fitcknn import ClassificationKNN
from .fitcnb import ClassificationNaiveBayes
from .fitcsvm import ClassificationSVM
from .fitctree import ClassificationTree

_KINDS: dict[str, type[LearnedModel]] = {
    "svm": ClassificationSVM,
    "discriminant": ClassificationDiscriminant,
    "knn": ClassificationKNN,
    "naivebayes": ClassificationNaiveBayes,
    "tree": ClassificationTree,
}
_KIND = one_of(*_KINDS)


@cache
def _default_template(name: str, dialect: Dialect) -> Template:
    return Template(_KINDS[name], (), {}, dialect)


def _template(learners: str | Template, dialect: Dialect) -> Template:
    return _default_template(learners, dialect) if isinstance(learners, str) else learners


def _learners(value: object, name: str) -> str | Template:
    if not isinstance(value, Template):
        return _KIND(value, f"{name}, unless it is a template,")
    recipe = value._recipe
    if not isinstance(recipe.learner, ClassLearner) or isinstance(recipe.learner, EcocLearner):
        raise BadValue(f"{name} must tell two classes apart, which is not for a {value._kind.__name__}")
    has_prior = not isinstance(recipe.prior, str) or recipe.prior.lower() != "empirical"
    if has_prior or recipe.classes is not None or recipe.cost is not None:
        raise BadValue(f"give ClassNames, Prior and Cost beside {name}, not in its template")
    return value


@exported
class ClassificationECOC(Classifier):
    """What `fitcecoc` gives."""

    _options = ModelOptions(
        Option("Learners", _learners, "svm", words=_KIND.words),
        Option("Coding", one_of("onevsone", "onevsall"), "onevsone"),
        lacking(
            "FitPosterior", "for posteriors, use fitcdiscr or scikit-learn's CalibratedClassifierCV", False
        ),
        lacking("Verbose", "", 0),
        lacking("ObservationsIn", "transpose X", "rows"),
        PARALLEL,
    )
    CodingName = setting("Coding")

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> EcocLearner:
        binary: Any = _template(options["Learners"], dialect)._recipe.learner
        return EcocLearner(binary, options["Coding"] == "onevsall")

    def _later_outputs(self, X: Floats, codes: Ints, scores: Floats) -> tuple[Floats]:
        """Each learner's score for its class 1."""
        rows, kept = self._fit._readable(X)
        values: Floats = self._trained.values(rows)
        return (values if kept is None else with_rows(values, kept, float("nan")),)

    @property
    def CodingMatrix(self) -> Ints:
        """A row for each class and a column for each learner: 1, -1, or 0 for a class that it leaves out."""
        return with_rows(self._trained.coding, self._fit.prior > 0, 0)

    @cached_property
    def BinaryLearners(self) -> tuple[Classifier, ...]:
        """The model of each column of `CodingMatrix`. Its classes are -1 and 1."""
        template, data = _template(self._setup.settings["Learners"], self._setup.recipe.dialect), self._data
        return tuple(
            template._part_of(self, code[data.y] != 0, two_sides(data, code), part)
            for code, part in zip(self.CodingMatrix.T, self._trained.parts)
        )


@public
def fitcecoc(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Tell up to 200 classes apart with learners for two, by default linear support vector machines.

    A class's score is minus its mean loss over the learners that use it: ``max(0, 1 - y f) / 2`` for an SVM,
    and ``(1 - y (2 s - 1))^2 / 2`` for a posterior s. The third output of `predict` is each f or s.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    Learners : {'svm', 'discriminant', 'knn', 'naivebayes', 'tree'} or a template
        Each is fitted, and standardised, on the rows of its own classes.
    Coding : {'onevsone', 'onevsall'}
        A learner for each pair of classes, or for each class against the rest.
    Options
        Accepted, and changes no result.

    Returns
    -------
    ClassificationECOC

    Examples
    --------
    >>> from octstats import fitcecoc, load, resubEdge, templateSVM
    >>> d = load("fisheriris")
    >>> round(resubEdge(fitcecoc(d.meas, d.species, "Learners", templateSVM("Standardize", True))), 4)
    0.744
    """
    return ClassificationECOC._from_call("fitcecoc", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateECOC(*pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Template:
    """The options of `fitcecoc`, without data. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateECOC
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateECOC())(d.meas, d.species)
    1
    """
    return Template(ClassificationECOC, pairs, keywords, dialect, nargout)
