import pytest

from mustwin.ewn import make_openspiel_bot, make_player

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("seat", [0, 1])
def test_the_bot_beats_a_random_one_from_either_seat(seat):
    game = pyspiel.load_game("einstein_wurfelt_nicht")
    bots = [pyspiel.make_uniform_random_bot(player, 1) for player in (0, 1)]
    bots[seat] = make_openspiel_bot(make_player("best:depth=2"))
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed) for seed in range(40)]
    assert sum(result[seat] > 0 for result in returns) >= 30
