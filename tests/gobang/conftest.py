import pytest

from gobang_support import QUIET_WIN, gobang


@pytest.fixture(scope="session")
def tree_file(tmp_path_factory):
    """Tests leave it unchanged."""
    path = tmp_path_factory.mktemp("trees") / "quiet.h5"
    assert gobang("prove", QUIET_WIN, "--tree", path, "--no-shipped").status == 0
    return path
