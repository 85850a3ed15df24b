"""Any scikit-learn estimator, as a criterion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Mask
from .._core.calls import real_criterion
from .._core.data import as_array, float_matrix, is_column, is_pandas, is_sparse
from .._core.errors import BadType, import_extra, shown
from .._core.labels import encode
from .._core.scalars import function
from ._criterion import Criterion, finite_where_used


@dataclass(frozen=True, init=False)
class estimator(Criterion):
    """The loss of a scikit-learn estimator or pipeline, which is cloned for each fit.

    Parameters
    ----------
    model : estimator
        It gets frames and sparse matrices as they are. With no column, a classifier predicts the commonest
        class and any other model the mean. NaN in X is refused, unless the model holds an imputer.
    loss : callable, optional
        ``loss(ytrue, ypredicted)``, *summed* over the rows. By default, the number of errors for a
        classifier and the squared error otherwise.
    """

    model: Any
    measure: Callable[..., Any] | None

    def __init__(self, model: Any, loss: Callable[..., Any] | None = None) -> None:
        vars(self).update(model=model, measure=loss)
        self.__post_init__()

    def _checked_fields(self) -> dict[str, Any]:
        base = import_extra("sklearn.base", "sklearn", "estimator")
        if isinstance(self.model, type) or not all(
            hasattr(self.model, name) for name in ("fit", "predict", "get_params")
        ):
            raise BadType(f"model must be a scikit-learn estimator, such as SVC(), not {shown(self.model)}")
        return {
            "model": base.clone(self.model),
            "measure": None if self.measure is None else function(self.measure, "loss"),
        }

    @property
    def _classifies(self) -> bool:
        from sklearn.base import is_classifier

        return bool(is_classifier(self.model))

    def read_predictors(
        self, value: Any, name: str, rows: Mask | None = None, columns: Mask | None = None
    ) -> Any:
        X: Any = value if is_pandas(value) or is_sparse(value) else as_array(value, name)
        if X.ndim == 1:
            X = X.to_frame() if is_pandas(X) else X.reshape(-1, 1)
        if is_sparse(X):
            suspect = not np.isfinite(X.tocsr().data).all()
            numbers = X if suspect else None
        elif is_pandas(X):
            numbers = np.zeros(X.shape)
            numeric = [dtype.kind in "biuf" for dtype in X.dtypes]
            numbers[:, numeric] = X.iloc[:, numeric].to_numpy(float, na_value=np.nan)
        else:
            numbers = X.reshape(len(X), -1) if X.dtype.kind == "f" and X.size else None
        if numbers is not None and not self.imputes:
            finite_where_used(float_matrix(numbers, name), name, rows, columns)
        return X

    @property
    def imputes(self) -> bool:
        return any(type(part).__name__.endswith("Imputer") for part in self.model.get_params().values())

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        responses = []
        for name, value in values.items():
            y = as_array(value, name)
            if not self._classifies:
                y = finite_where_used(float_matrix(y, name), name, rows)
            elif y.ndim == 1 or is_column(y):
                labels = encode(y, name)
                labels.check_complete(name, True if rows is None else rows)
                y = labels.levels[labels.codes]
            responses.append(y[:, 0] if is_column(y) else y)
        return self, responses

    def loss(self, Xtrain: Any, ytrain: Any, Xtest: Any, ytest: Any) -> float:
        from sklearn import base, dummy

        if Xtrain.shape[1]:
            model = base.clone(self.model)
        else:
            model = dummy.DummyClassifier() if self._classifies else dummy.DummyRegressor()
        # Copies, since an estimator may be set to overwrite its input.
        predicted = np.reshape(model.fit(Xtrain.copy(), ytrain.copy()).predict(Xtest.copy()), ytest.shape)
        if self.measure is not None:
            return real_criterion(self.measure(ytest.copy(), predicted))
        return (
            int(np.count_nonzero(predicted != ytest))
            if self._classifies
            else float(np.square(ytest - predicted).sum())
        )
