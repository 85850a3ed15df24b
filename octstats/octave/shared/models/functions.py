"""The methods of models, as functions."""

from collections.abc import Callable
from typing import Any, TypeVar

from ...._arrays import Floats
from ...._core.errors import BadType, public, shown
from .base import Described, Model
from .classes import Classifier, LearnedModel
from .partitioned import ClassificationPartitionedModel, PartitionedModel

T = TypeVar("T")
M = TypeVar("M", bound=Model)

_WANTED: dict[type, str] = {
    Model: "a fitted model",
    LearnedModel: "a fitted classifier, tree or forest",
    Classifier: "a fitted classifier",
    PartitionedModel: "what crossval makes of a model",
    ClassificationPartitionedModel: "what crossval makes of a classifier",
}


def checked_model(model: T, kind: type[Described], wanted: str | None = None) -> T:
    if isinstance(model, kind):
        return model
    given = f"a {type(model).__name__}" if isinstance(model, Described) else shown(model)
    hint = ""
    if isinstance(model, PartitionedModel) and issubclass(kind, Model):
        hint = "; use the kfold functions, or one of its models, such as .Trained[0]"
    raise BadType(f"the first argument must be {wanted or _WANTED[kind]}, not {given}{hint}")


@public
def predict(model: Model, X: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """The model's answer for each row of ``X``.

    Parameters
    ----------
    model : a fitted model
    X : shape (m, p), or a table
        A table is read by column name. A vector is one row.
    *pairs, **keywords
        Only the models of `fitlm` and `fitglm` take options.
    nargout : int
        A classifier gives ``[label, score, cost]``: the class of least expected cost (the first of equals),
        in the type that the labels came in; a score for each class; and each answer's expected cost. A row
        that cannot be scored gets NaN scores and the class of highest prior, with a warning. Trees give
        ``[label, score, node, class number]`` or ``[response, node]``, from 1. SVMs and forests have no cost.

    Examples
    --------
    >>> from octstats import fitcdiscr, load, predict
    >>> d = load("fisheriris")
    >>> predict(fitcdiscr(d.meas, d.species), [5.8, 3.0, 3.8, 1.2]).tolist()
    ['versicolor']
    """
    return checked_model(model, Model).predict(X, *pairs, nargout=nargout, **keywords)


@public
def loss(model: Model, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
    """The weighted mean loss of a model on new rows.

    A classifier's weights are scaled so that each class has its prior. So this is not the plain error rate
    if the rows have other class shares than the training rows had.

    Parameters
    ----------
    model : a classifier, or a regression tree or forest
    X : shape (m, p), or a table
    Y : shape (m,), or the name of a column of the table
        It may be left out if the table holds the response. Rows with a missing one do not count.
    LossFun : text or callable
        For a classifier 'mincost' (the default, but 'classiferror' for SVM and ECOC), 'classifcost',
        'classiferror', 'hinge', 'logit', 'quadratic', 'exponential', 'binodeviance', or
        ``fun(C, S, W, Cost)`` with a bool matrix of the true classes and the scores. For a regression 'mse'
        or ``fun(Y, Yfit, W)``.
    Weights : shape (m,)

    Examples
    --------
    >>> from octstats import fitcdiscr, load, loss
    >>> d = load("fisheriris")
    >>> round(loss(fitcdiscr(d.meas[::2], d.species[::2]), d.meas[1::2], d.species[1::2]), 4)
    0.04
    """
    return checked_model(model, Model).loss(X, Y, *pairs, nargout=nargout, **keywords)


@public
def compact(model: M, *, nargout: int = 1) -> M:
    """A copy of a model. Unlike the original's, it keeps the training rows, and so does its pickle."""
    return checked_model(model, Model).compact(nargout=nargout)


@public
def margin(model: Classifier, X: Any, Y: Any = None, *, nargout: int = 1) -> Floats:
    """For each row, the score of its true class less the best other. ``X`` and ``Y`` are as for `loss`."""
    return checked_model(model, Classifier).margin(X, Y, nargout=nargout)


@public
def edge(model: Classifier, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
    """The mean `margin`, weighted as in `loss`. The one option is ``Weights``."""
    return checked_model(model, Classifier).edge(X, Y, *pairs, nargout=nargout, **keywords)


@public
def resubPredict(model: LearnedModel, *, nargout: int = 1) -> Any:
    """`predict` on the training rows."""
    return checked_model(model, LearnedModel).resubPredict(nargout=nargout)


@public
def resubLoss(model: LearnedModel, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
    """`loss` on the training rows. The one option is ``LossFun``."""
    return checked_model(model, LearnedModel).resubLoss(*pairs, nargout=nargout, **keywords)


@public
def resubMargin(model: Classifier, *, nargout: int = 1) -> Floats:
    """`margin` on the training rows."""
    return checked_model(model, Classifier).resubMargin(nargout=nargout)


@public
def resubEdge(model: Classifier, *, nargout: int = 1) -> float:
    """`edge` on the training rows."""
    return checked_model(model, Classifier).resubEdge(nargout=nargout)


@public
def kfoldPredict(model: PartitionedModel, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """`predict` for each row of ``model.X``, by the model that did not see it.

    A row that no set tests, as in a holdout, gets NaN scores and a missing label. ``Options`` is as
    for `kfoldLoss`.
    """
    return checked_model(model, PartitionedModel).kfoldPredict(*pairs, nargout=nargout, **keywords)


@public
def kfoldLoss(model: PartitionedModel, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """The loss of a cross-validated model on the rows that were held out, pooled by their weights ``W``.

    ``crossval(model)`` takes ``KFold`` (10), ``Holdout``, ``Leaveout`` or ``CVPartition``, and ``rng``. It
    draws one partition, stratified for a classifier, and fits each training set afresh with the model's
    options. A fit function that is given one of these, or ``'CrossVal', 'on'``, does the same.

    Parameters
    ----------
    model : ClassificationPartitionedModel or RegressionPartitionedModel
    LossFun : text or callable
        As for `loss`, but the default is 'classiferror' or 'mse'.
    Mode : {'average', 'individual'}
        The second gives each set's loss.
    Folds : vector
        The sets that count, from 1.
    Options
        Accepted, here and by ``crossval(model)``, and changes no result.

    Examples
    --------
    >>> from octstats import crossval, fitcdiscr, kfoldLoss, load
    >>> d = load("fisheriris")
    >>> round(kfoldLoss(crossval(fitcdiscr(d.meas, d.species), "Leaveout", "on")), 4)
    0.02
    """
    return checked_model(model, PartitionedModel).kfoldLoss(*pairs, nargout=nargout, **keywords)


@public
def kfoldMargin(model: ClassificationPartitionedModel, *, nargout: int = 1) -> Floats:
    """Each row's `margin`, by the model that did not see it; NaN if no set tests it."""
    return checked_model(model, ClassificationPartitionedModel).kfoldMargin(nargout=nargout)


@public
def kfoldEdge(model: ClassificationPartitionedModel, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """The weighted mean of `kfoldMargin`. ``Mode`` and ``Folds`` are as for `kfoldLoss`."""
    return checked_model(model, ClassificationPartitionedModel).kfoldEdge(*pairs, nargout=nargout, **keywords)


@public
def kfoldfun(model: PartitionedModel, fun: Callable[..., Any], *, nargout: int = 1) -> Floats:
    """Call ``fun(model, Xtrain, Ytrain, Wtrain, Xtest, Ytest, Wtest)`` on each fold, with that fold's model.

    Scalars come back as a vector, and vectors as a row each.
    """
    return checked_model(model, PartitionedModel).kfoldfun(fun, nargout=nargout)
