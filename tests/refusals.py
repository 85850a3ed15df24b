import pytest


def assert_refused(call, kind, name, piece):
    """The error is exactly of this kind, starts with the function's name, and names the cause."""
    with pytest.raises(kind) as caught:
        call()
    assert type(caught.value) is kind
    assert str(caught.value).startswith(f"{name}: ")
    assert piece in str(caught.value)
