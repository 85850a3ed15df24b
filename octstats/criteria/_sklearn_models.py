"""A scikit-learn estimator, as the learner of `estimator`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Array, Floats, Mask
from .._core.data import as_array, float_matrix, is_column, is_pandas, is_sparse
from .._core.errors import BadType, import_extra, shown
from .._core.labels import encode
from .._core.pickling import stored
from ._criterion import finite_where_used


@stored
@dataclass(frozen=True, eq=False)
class SklearnModel:
    model: Any

    takes_tables = True

    @staticmethod
    def checked(model: Any) -> Any:
        if isinstance(model, type) or not all(
            hasattr(model, name) for name in ("fit", "predict", "get_params")
        ):
            raise BadType(
                "model must be a template, such as templateKNN(), a fitted model, or a scikit-learn "
                f"estimator, such as SVC(), not {shown(model)}"
            )
        return import_extra("sklearn.base", "sklearn", "estimator").clone(model)

    @property
    def classifies(self) -> bool:
        from sklearn.base import is_classifier

        return bool(is_classifier(self.model))

    @property
    def takes_nan(self) -> bool:
        """A pipeline's own tags do not say, so if any part may take NaN then scikit-learn is the judge."""
        from sklearn.base import BaseEstimator
        from sklearn.utils import get_tags

        parts = (self.model, *self.model.get_params().values())
        return any(isinstance(part, BaseEstimator) and get_tags(part).input_tags.allow_nan for part in parts)

    def read_predictors(self, value: Any, name: str, rows: Mask | None, columns: Mask | None) -> Any:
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
        if numbers is not None and not self.takes_nan:
            finite_where_used(float_matrix(numbers, name), name, rows, columns, X)
        return X

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None) -> tuple[Self, list[Any]]:
        responses = []
        for name, value in values.items():
            y = as_array(value, name)
            if not self.classifies:
                y = finite_where_used(float_matrix(y, name), name, rows, None, value)
            elif y.ndim == 1 or is_column(y):
                labels = encode(y, name)
                labels.check_complete(name, True if rows is None else rows)
                y = labels.levels[labels.codes]
            responses.append(y[:, 0] if is_column(y) else y)
        return self, responses

    def for_rows(self, Xtrain: Any, Xtest: Any) -> tuple[Self, Any, Any]:
        # Copies, here and in `fit`, since an estimator may be set to overwrite its input.
        return self, Xtrain, Xtest.copy()

    def fit(self, X: Any, y: Array, weights: Floats | None = None) -> Any:
        from sklearn import base, dummy

        if X.shape[1]:
            model = base.clone(self.model)
        else:
            model = dummy.DummyClassifier() if self.classifies else dummy.DummyRegressor()
        return model.fit(X.copy(), y.copy(), **({} if weights is None else {"sample_weight": weights}))

    def as_given(self, y: Array) -> Array:
        return y.copy()
