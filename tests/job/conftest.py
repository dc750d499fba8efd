import pytest

from tests.support.job import kill_all


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "my lab"
    folder.mkdir()
    yield folder
    kill_all(folder)
