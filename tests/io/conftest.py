import pytest


@pytest.fixture
def written(tmp_path):
    def write(content):
        path = tmp_path / "data.mat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
