"""fitlm, fitglm and the stepwise fits against statsmodels."""

import numpy as np

import octstats as oc
from tests.benchmarks.timing import classes_of, regression_data, seconds, speedup
from tests.stepwise_loop import chi_squared_test, stepwise_loop


def _table(results):
    return results.params, results.bse, results.tvalues, results.pvalues


def _two_classes(y):
    return classes_of(y + 3 * np.sin(np.arange(len(y))), 2).astype(float)


def _row(work, ours, peer_name, peer, target):
    return speedup(work, seconds(ours), peer_name, seconds(peer), target)


def _on_arrays(n, p):
    import statsmodels.api as sm

    X, y = regression_data(n, p, 0.3)
    two = _two_classes(y)
    yield _row(
        f"`fitlm` and its table, {n:,} x {p}",
        lambda: oc.fitlm(X, y).Coefficients,
        "statsmodels, four bare arrays",
        lambda: _table(sm.OLS(y, sm.add_constant(X)).fit()),
        2,
    )
    yield _row(
        f"`fitglm`, binomial, and its table, {n:,} x {p}",
        lambda: oc.fitglm(X, two, "Distribution", "binomial").Coefficients,
        "statsmodels, four bare arrays",
        lambda: _table(sm.GLM(two, sm.add_constant(X), sm.families.Binomial()).fit()),
        2,
    )


def _on_table(what, table, linear, logistic, target):
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    yield _row(
        f"`fitlm` with a formula, {what}",
        lambda: oc.fitlm(table, linear).Coefficients,
        "statsmodels' formulas",
        lambda: _table(smf.ols(linear, table).fit()),
        target,
    )
    yield _row(
        f"`fitglm` with a formula, {what}",
        lambda: oc.fitglm(table, logistic, "Distribution", "binomial").Coefficients,
        "statsmodels' formulas",
        lambda: _table(smf.glm(logistic, table, family=sm.families.Binomial()).fit()),
        target,
    )


def fits():
    import pandas as pd
    import statsmodels.api as sm

    for n, p in ((150, 4), (3000, 15), (100_000, 50)):
        yield from _on_arrays(n, p)
    X, y = regression_data(150, 4, 0.3)
    frame, series = pd.DataFrame(X, columns=list("abcd")), pd.Series(y)
    yield _row(
        "`fitlm` and its table, a DataFrame of 150 x 4",
        lambda: oc.fitlm(frame, series).Coefficients,
        "statsmodels",
        lambda: _table(sm.OLS(series, sm.add_constant(frame)).fit()),
        2,
    )
    table = frame.assign(y=y, two=_two_classes(y))
    yield from _on_table("150 x 4", table, "y ~ a + b + c + d", "two ~ a + b + c + d", 5)
    cars = oc.readtable("carbig.csv").assign(frugal=lambda table: 1.0 * (table.MPG > 25))
    terms = "Weight * Origin + Horsepower + Model_Year"
    yield from _on_table(
        "carbig", cars.replace({"Origin": _EUROPE}), f"MPG ~ {terms}", f"frugal ~ {terms}", 2
    )


# On their own, some have too few cars for a slope.
_EUROPE = dict.fromkeys(["England", "France", "Germany", "Italy", "Sweden"], "Europe")


def _searches(what, X, y, target, family=None):
    import statsmodels.api as sm

    blocks = list(X.T[:, :, None])

    def ours():
        return (
            oc.stepwiseglm(X, y, distribution="binomial", verbose=0)
            if family
            else oc.stepwiselm(X, y, verbose=0)
        )

    def peer():
        if family:
            return list(stepwise_loop(blocks, lambda A: sm.GLM(y, A, family).fit(), doubt=chi_squared_test))
        return list(stepwise_loop(blocks, lambda A: sm.OLS(y, A).fit()))

    name = "`stepwiseglm`, binomial" if family else "`stepwiselm`"
    return _row(f"{name}, {what}, up to interactions", ours, "a statsmodels loop", peer, target)


def stepwise():
    import statsmodels.api as sm

    X, y = regression_data(1000, 20, 0.3)
    yield _searches("1,000 x 20", X, y, 20)
    yield _searches("1,000 x 20", X, _two_classes(y), 2, sm.families.Binomial())
    yield _searches("10,000 x 20", *regression_data(10_000, 20, 0.3), 2)
    cars = oc.load("carbig")
    names = ("Cylinders", "Displacement", "Horsepower", "Weight", "Acceleration", "Model_Year", "MPG")
    rows = oc.rmmissing(np.column_stack([cars[name] for name in names]))
    yield _searches("carbig", rows[:, :-1], rows[:, -1], 2)


TABLES = {"regressions": fits, "stepwise": stepwise}
