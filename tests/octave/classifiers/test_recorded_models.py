import pytest

from tests.scripts import replay, scripts


@pytest.mark.parametrize("script", scripts("fitcdiscr") + scripts("fitcknn"))
def test_gives_octaves_values(script):
    replay(script)
