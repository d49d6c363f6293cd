"""The routes of `gobang web` say what the tree and the solver say."""

import sys

import httpx
import pytest

from mustwin.gobang import open_tree
from web_support import Server


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    nothing = tmp_path_factory.mktemp("no EWN tables")
    server = Server(nothing, nothing, (sys.executable, "-m", "mustwin.gobang"))
    with httpx.Client(base_url=f"{server.url}/api", trust_env=False, timeout=240) as client:
        yield client
    server.kill()


@pytest.mark.parametrize("moves", ["", "h8", "h8 h7", "h8 a1", "a1", "a1 h8", "h8 a1 a2"])
def test_a_position_is_proved_only_if_the_tree_says_so(api, moves):
    node = api.get("tree", params={"moves": moves}).json()
    assert node["is_proved"] == (open_tree().result(moves) == "win")


def test_the_main_line_ends_in_blacks_five(api):
    line = api.get("tree/line", params={"moves": "h8 h7"}).json()["line"]
    end = api.get("tree", params={"moves": " ".join(["h8 h7", *line])}).json()
    assert (end["winner"], end["is_over"], end["is_proved"]) == ("black", True, True)


def test_the_player_opens_from_the_tree(api):
    assert api.get("move").json() == {"move": "h8", "source": "tree"}
