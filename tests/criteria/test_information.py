import numpy as np
import pytest

from octstats import bestsubset, criteria, fitglm, sequentialfs
from tests.criteria import contract
from tests.hard_data import copies, exact_fit, plain, wide
from tests.recorded import with_ones
from tests.refusals import assert_refused


def test_halds_published_figures(hald):
    """Hald's cement in Draper and Smith: Cp is 2.68 for columns 1 and 2, and 5 for all four."""
    X, y = hald
    _, history = bestsubset(criteria.cp(), X, y, cv="none", nargout=2)
    assert history.Crit.round(2).tolist() == [138.73, 2.68, 3.02, 5]
    # AIC and AICc of the full model are 63.837 and 72.408.
    assert criteria.aicc()(X, y) - criteria.aic()(X, y) == pytest.approx(72.408 - 63.837, abs=1e-3)
    squares = np.linalg.lstsq(with_ones(X), y, rcond=None)[1][0]
    assert criteria.adjusted_r2()(X, y) == pytest.approx(squares / 8 / y.var(ddof=1))


@pytest.mark.parametrize(
    ("name", "response", "family"), [("binomial", "binary", "Binomial"), ("poisson", "counts", "Poisson")]
)
def test_glms_against_statsmodels(name, response, family, random):
    sm = pytest.importorskip("statsmodels.api")
    X, y = plain(random)
    y = contract.RESPONSES[response](y).astype(float)
    peer = sm.GLM(y, with_ones(X), getattr(sm.families, family)()).fit(tol=1e-12)
    assert criteria.aic(name)(X, y) == pytest.approx(peer.aic)
    assert criteria.bic(name)(X, y) == pytest.approx(peer.bic_llf)


def test_a_glms_criterion_is_its_models(hald):
    model = fitglm(*hald, "Distribution", "gamma", "Link", "log")
    assert criteria.aicc("gamma", "log")(*hald) == pytest.approx(model.ModelCriterion.AICc)


@pytest.mark.filterwarnings("ignore:.*(MCReps is set to 1|residual freedom):octstats.OctstatsWarning")
@pytest.mark.parametrize("family", [plain, copies, exact_fit, wide])
@pytest.mark.parametrize(
    ("criterion", "response"),
    [
        (criteria.aicc(), "real"),
        (criteria.cp(2), "real"),
        (criteria.adjusted_r2(), "real"),
        (criteria.bic("poisson"), "counts"),
    ],
    ids=str,
)
def test_contract(criterion, response, family):
    contract.check_any_moves(criterion, response, family)
    if family is not wide:
        contract.check_family(criterion, response, family, validations=1)


def test_cp_needs_a_variance(hald, random):
    assert_refused(lambda: criteria.cp()(*hald), ValueError, "cp", "criteria.cp(variance)")
    assert_refused(
        lambda: sequentialfs(criteria.cp(), *wide(random), cv="none"),
        ValueError,
        "sequentialfs",
        "criteria.cp(variance)",
    )
