"""The environments, under their libraries' own checks and against the rules."""

import collections
import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, strategies
from pettingzoo.test import api_test, render_test, seed_test

from mustwin.ewn import (
    BadInputError,
    MustwinError,
    Position,
    make_gymnasium_env,
    make_pettingzoo_env,
    observe,
    observe_batch,
)
from support import TWO_V_THREE, positions


@given(positions(), strategies.integers(1, 6))
def test_an_observation_is_the_board_as_the_mover_sees_it(position, die):
    planes, board = observe(position, die), position.to_array()
    if not position.red_to_move:
        board = np.where(board > 0, (board + 5) % 12 + 1, 0)[::-1, ::-1]
    assert (planes[..., :12] == (board[..., None] == np.arange(1, 13))).all()
    assert (planes[..., 12:] == (np.arange(1, 7) == die)).all()
    batch = observe_batch([position.to_array()] * 2, position.red_to_move, [die, 7 - die])
    assert (batch == [planes, observe(position, 7 - die)]).all()
    assert (observe_batch([board], True)[0] == observe(position)).all()


# It advises against a Dict with a mask, but for its own board games, which it knows by name.
@pytest.mark.filterwarnings(
    "error", "ignore:Observation is not a NumPy", "ignore:Observation space for each"
)
def test_pettingzoos_own_tests_pass():
    api_test(make_pettingzoo_env(), num_cycles=300)
    seed_test(make_pettingzoo_env)
    render_test(make_pettingzoo_env)


def test_two_agents_play_by_the_rules_with_fair_dice():
    env, chance, seen = make_pettingzoo_env(), np.random.default_rng(1), collections.Counter()
    for seed in range(150):
        env.reset(seed=seed)
        expected, rewards = None, {}
        seen[env.agent_selection] += 1
        for agent in env.agent_iter():
            observation, reward, is_over, _, info = env.last()
            position, die = info["position"], info["die"]
            assert expected in (None, position)
            if is_over:
                rewards[agent] = reward
                env.step(None)
                continue
            moves = position.legal_moves(die)
            assert (agent, reward) == ("player_0" if position.red_to_move else "player_1", 0)
            assert np.flatnonzero(observation["action_mask"]).tolist() == [m.action for m in moves]
            assert (observation["observation"] == observe(position, die)).all()
            move = moves[chance.integers(len(moves))]
            expected, seen[die] = position.play(move), seen[die] + 1
            env.step(move.action)
        red = 1 if expected.winner == "red" else -1
        assert rewards == {"player_0": red, "player_1": -red}
    assert 50 < seen["player_0"] < 100
    rolls = np.array([seen[die] for die in range(1, 7)])
    assert rolls / rolls.sum() == pytest.approx(1 / 6, abs=0.03)


def test_a_masked_action_loses_and_a_meaningless_one_is_refused():
    env = make_pettingzoo_env()
    env.reset(options={"position": TWO_V_THREE, "die": 1})
    assert not env.observe("player_1")["action_mask"].any()
    for action in (18, -1, 1.5, None):
        with pytest.raises(BadInputError, match="0 to 17"):
            env.step(action)
    env.step(0)
    assert env.rewards == {"player_0": -1, "player_1": 1}
    assert env.infos["player_0"]["illegal_move"]


@pytest.mark.filterwarnings("error")
def test_gymnasium_makes_it_from_its_id():
    name = "mustwin/EinSteinWuerfeltNicht-v0"
    made = gymnasium.make(f"mustwin.ewn.gym:{name}", opponent="random")
    assert mean_reward(made.unwrapped, 20) == mean_reward(make_gymnasium_env("random"), 20)
    assert gymnasium.make(name).reset(seed=1)[1]["action_mask"].any()


def test_gymnasiums_own_check_passes():
    check_env(make_gymnasium_env("greedy"))


def mean_reward(env, games):
    total, chance = 0, np.random.default_rng(1)
    for seed in range(games):
        (planes, info), is_over = env.reset(seed=seed), False
        is_red = info["position"].red_to_move
        while not is_over:
            assert info["position"].red_to_move == is_red
            assert (planes == observe(info["position"], info["die"])).all()
            assert (env.action_masks() == info["action_mask"]).all()
            planes, reward, is_over, _, info = env.step(
                chance.choice(np.flatnonzero(info["action_mask"]))
            )
        assert reward == (1 if (info["position"].winner == "red") == is_red else -1)
        total += reward
    return total / games


def test_a_random_agent_ties_with_random_and_loses_to_a_search():
    assert abs(mean_reward(make_gymnasium_env("random"), 200)) < 0.2
    assert mean_reward(make_gymnasium_env("race:depth=2"), 100) < -0.4


class Mine:
    def __init__(self, reply=None):
        self.reply, self.calls = reply, []

    def new_game(self, seed):
        self.calls.append("new")

    def end_game(self):
        self.calls.append("end")

    def choose(self, position, die, limit):
        return self.reply or str(position.legal_moves(die)[0])


def test_the_opponent_may_be_an_object_and_must_play_legally():
    mine = Mine()
    mean_reward(make_gymnasium_env(mine), 2)
    assert mine.calls == ["new", "end"] * 2
    env = make_gymnasium_env(Mine("12|up"))
    _, info = env.reset(options={"position": Position.parse(TWO_V_THREE), "die": 1})
    assert (str(info["position"]), info["die"]) == (TWO_V_THREE, 1)
    with pytest.raises(MustwinError, match="B6 is no longer on the board"):
        env.step(3)
    with pytest.raises(gymnasium.error.ResetNeeded):  # It would be a move for the opponent.
        env.step(0)
    with pytest.raises(BadInputError, match="choose"):
        make_gymnasium_env(Mine)


def test_a_program_that_cannot_start_a_game_is_named():
    with (
        make_gymnasium_env(f'engine:command="{sys.executable}" -c pass') as env,
        pytest.raises(MustwinError, match=r"'engine:command=.* forfeits in"),
    ):
        env.reset(seed=1)


def test_environments_can_be_vectorised_and_copied():
    envs = gymnasium.vector.SyncVectorEnv([make_gymnasium_env] * 3)
    (planes, info), endings = envs.reset(seed=1), 0
    for _ in range(40):
        planes, _, is_over, _, info = envs.step(info["action_mask"].argmax(axis=1))
        endings += is_over.sum()
        assert not info["illegal_move"].any()
    assert (planes.shape, endings > 3) == ((3, 5, 5, 18), True)
    for env in (make_pettingzoo_env("ansi"), make_gymnasium_env(render_mode="ansi")):
        env.reset(seed=1)
        assert pickle.loads(pickle.dumps(env)).render() == env.render()


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(MustwinError, match="pip install gymnasium pettingzoo"):
        make_pettingzoo_env()
