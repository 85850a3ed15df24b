import pytest

from tests.scripts import replay, scripts


@pytest.mark.parametrize("script", [*scripts("fitlm"), *scripts("fitglm"), *scripts("stepwise")])
def test_script(script):
    is_glm = any("glm" in line for line in script["lines"])
    replay(script, rtol=1e-4 if is_glm else 1e-6)
