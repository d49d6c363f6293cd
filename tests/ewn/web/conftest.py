import pytest

from web_support import Server


@pytest.fixture(scope="session")
def server(coarse_folder, tmp_path_factory):
    running = Server(coarse_folder, tmp_path_factory.mktemp("web state"))
    yield running
    running.kill()
