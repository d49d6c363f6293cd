import random
from pathlib import Path

import pytest
from hypothesis import given, strategies

from mustwin.ewn import make_openspiel_bot, make_player
from mustwin.ewn.protocols.openspiel import action_of, state_of
from support import ewn, positions

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("seat", [0, 1])
def test_the_bot_beats_a_random_one_from_either_seat(seat):
    game = pyspiel.load_game("einstein_wurfelt_nicht")
    bots = [pyspiel.make_uniform_random_bot(player, 1) for player in (0, 1)]
    bots[seat] = make_openspiel_bot(make_player("best:depth=2"))
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed) for seed in range(40)]
    assert sum(result[seat] > 0 for result in returns) >= 30


@given(positions(sizes=[5]), strategies.integers(1, 6), strategies.integers(0, 99))
def test_openspiel_plays_on_from_any_position_as_we_do(position, die, seed):
    state = state_of(pyspiel.load_game("einstein_wurfelt_nicht"), position, die)
    chance = random.Random(seed)
    while not position.winner:
        moves = {action_of(position, move): move for move in position.legal_moves(die)}
        assert sorted(moves) == state.legal_actions()
        state.apply_action(action := chance.choice(list(moves)))
        position, die = position.play(moves[action]), chance.randint(1, 6)
        assert state.is_terminal() == bool(position.winner)
        if not position.winner:
            state.apply_action(die - 1)
    assert state.returns()[position.winner == "blue"] == 1


def test_its_own_search_beats_its_random_bot_in_our_match():
    players = ("openspiel:simulations=100", "openspiel:bot=random")
    options = ("--games", 20, "--jobs", 1, "--seed", 1, "--no-luck", "--json")
    report = ewn("match", *players, *options).json
    assert (report["forfeits"], report["wins"] >= 15) == (0, True)


@pytest.mark.parametrize("player_id", [0, 1])
def test_a_users_bot_enters_with_its_options_and_keeps_its_grade(player_id):
    """The bot is our own player, wrapped for OpenSpiel, so each move goes there and back."""
    Path("theirs.py").write_text(
        "from mustwin.ewn import make_openspiel_bot, make_player\n"
        "def make(game, player_id, inner):\n"
        f"    assert (game.num_players(), player_id) == (2, {player_id})\n"
        "    return make_openspiel_bot(make_player(inner))\n"
    )
    Path("inner.py").write_text(
        "class Bot:\n"
        "    def choose(self, position, die, limit):\n"
        "        return position.legal_moves(die)[-1]\n"
    )
    wrapped = f"openspiel:class=theirs.py:make,player_id={player_id},inner=inner.py"
    graded = ewn("grade", wrapped, "inner.py", "--positions", 60, "--jobs", 1, "--json").json
    through, own = graded["players"]
    assert (through["forfeits"], through["worst"]) == ([], own["worst"])


def test_an_illegal_action_forfeits():
    Path("bad.py").write_text("class Bad:\n    def step(self, state): return 1000\n")
    result = ewn(
        "match", "openspiel:class=bad.py", "random", "--games", 2, "--jobs", 1, "--no-luck"
    )
    assert result.err.count("forfeits (illegal move). It chose the action '1000'") == 2
