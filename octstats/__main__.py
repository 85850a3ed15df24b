"""Select among the ingredients of cement, in three ways: `python -m octstats`."""

import numpy as np

from . import cvpartition, load, mldivide, sequentialfs, statset, stepwiselm
from ._arrays import Floats


def sse(Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
    b = mldivide(np.column_stack([np.ones(len(Xtrain)), Xtrain]), ytrain)
    return float(np.sum((ytest - b[0] - Xtest @ b[1:]) ** 2))


def main() -> None:
    d = load("hald")
    cv = cvpartition(13, "LeaveOut")
    print("Which ingredients predict the heat of cement? Least squares, by leave-one-out.\n")
    tf = sequentialfs(sse, d.ingredients, d.heat, "CV", cv, "Options", statset("Display", "iter"))
    print("tf =", tf.astype(int))
    print("\nThe same, backward from all four.\n")
    tf, history = sequentialfs(sse, d.ingredients, d.heat, "CV", cv, "Direction", "backward", nargout=2)
    print(history)
    print("tf =", tf.astype(int))
    print("history.Crit =", *(f"{value:8.4f}" for value in history.Crit))
    print("\nStepwise regression, by F tests.\n")
    print(f"\n{stepwiselm(d.ingredients, d.heat)}")


if __name__ == "__main__":
    main()
