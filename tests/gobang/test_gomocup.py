import sys
from pathlib import Path

import pytest

from gobang_support import gobang, position_of
from mustwin.arena.clock import Limit
from mustwin.gobang.players.catalogue import make_player
from mustwin.gobang.rules.board import Rules
from support import ROOT, command_text

SAVED = ROOT / "tests/data/saved"
# It notes each byte that it is sent, and replies from a list.
SCRIPTED = """
import sys
with open("heard", "ab", 0) as heard:
    for line in sys.stdin.buffer:
        heard.write(line)
        if line.split()[0].decode() in "START RESTART BEGIN TURN PLAY DONE".split():
            reply, *rest = open("replies").read().split("|")
            with open("replies", "w") as replies:
                replies.write("|".join(rest))
            sys.stdout.buffer.write(reply.encode() + b"\\r")
            sys.stdout.flush()
"""


def engine(path):
    return f"engine:command={command_text(sys.executable, path)}"


def brain(commands, player="random"):
    return gobang("engine", "--player", player, stdin=commands.encode()).out.splitlines()


def conversation(replies, *lines, limit=Limit()):  # noqa: B008
    """The engine's moves after these lines, and all that it was sent before END."""
    Path("engine.py").write_text(SCRIPTED)
    Path("replies").write_text(replies)
    player = make_player(engine("engine.py"))
    try:
        player.begin(Rules())
        moves = [player.choose(position_of(line), None, limit) for line in lines]
        return moves, Path("heard").read_bytes().decode().split("\r\n")[:-1]
    finally:
        player.close()


@pytest.mark.parametrize("random_moves", [0, 2])
@pytest.mark.parametrize("name", ["strict", "suggests"])
def test_standard_engines_play_whole_games(name, random_moves):
    options = ("--games", 2, "--board", 7, "--random-moves", random_moves, "--jobs", 1, "--seed", 1)
    result = gobang("match", engine(SAVED / f"engine-{name}.py"), "random", *options, "--json")
    assert result.json["reasons"] == {"5 in a row": 2}


def test_the_manager_sends_limits_once_and_then_single_moves():
    replies = f"OK ready|7,7|MESSAGE {'x' * 5000}\nSUGGEST 1,1|2,2"
    moves, heard = conversation(replies, "", "h8 a1", limit=Limit(20, 60))
    assert moves == ["h8", "c13"]
    assert heard == [
        *("START 15", "INFO timeout_turn 18000", "INFO timeout_match 60000", "INFO rule 0"),
        *("INFO time_left 60000", "BEGIN", "INFO time_left 60000", "TURN 0,14", "PLAY 1,1"),
    ]


@pytest.mark.parametrize(("reply", "afresh"), [("OK", []), ("UNKNOWN|OK", ["END", "START 15"])])
def test_an_open_game_is_cleared_before_another_board(reply, afresh):
    _, heard = conversation(f"OK|0,0|{reply}|1,1", "h8", "h8 h9 i9")
    assert [line for line in heard if not line.startswith("INFO")] == [
        *("START 15", "TURN 7,7", "RESTART", *afresh),
        *("BOARD", "7,7,2", "7,6,1", "8,6,2", "DONE"),
    ]


@pytest.mark.parametrize(
    ("rule", "name"), [(8, "caro"), (9, "caro"), (2, "continuous"), (16, "16")]
)
def test_the_brain_names_a_rule_that_it_lacks(rule, name):
    commands = (SAVED / "gomocup-caro.txt").read_text().replace("rule 8", f"rule {rule}")
    ok, *errors = brain(commands)
    assert (ok, [e.startswith("ERROR") and name in e for e in errors]) == ("OK", [True, True])


@pytest.mark.parametrize("end", ["\r\n", "\n", "\r"])
def test_the_brain_stays_in_step_after_what_it_does_not_know(end):
    lines = ["START 20", "SWAP2BOARD", "7,7", "8,7", "9,9", "DONE", "x" * 9000, "PLAY 1,1"]
    lines += [f"INFO folder {'é' * 5000}", "RESTART", "BOARD", "1,1,2", "END", "DONE"]
    replies = [reply.split()[0] for reply in brain(end.join(lines))]
    assert replies == ["OK", "UNKNOWN", "UNKNOWN", "UNKNOWN", "OK"]


def test_the_brain_takes_back_stones_of_a_board_in_any_order():
    board = "BOARD\n0,0,2\n0,2,2\n1,0,1\n2,0,1\n0,1,2\nDONE\n"
    replies = brain(f"START 15\n{board}TAKEBACK 0,0\nTAKEBACK 1,0\nTAKEBACK 1,0\nTURN 0,0\n")
    assert replies[2:5] == ["OK", "OK", "ERROR there is no stone on 1,0"]
    assert replies[5][0].isdigit()


def test_the_brain_says_once_that_it_needs_more_memory():
    _, warning, *moves = brain("INFO max_memory 1000\nSTART 15\nBEGIN\nRESTART\nBEGIN\n")
    assert (warning.startswith("MESSAGE"), "max_memory is 1 kB" in warning) == (True, True)
    assert len(moves) == 3


def test_the_brain_moves_when_it_has_no_time():
    commands = "START 20\nINFO timeout_turn 0\nINFO time_left -5\nTURN 9,9\n"
    x, y = map(int, brain(commands, "best:tree=no")[1].split(","))
    assert 0 < max(abs(x - 9), abs(y - 9)) <= 2
