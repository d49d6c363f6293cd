"""Trains a small agent in the Gymnasium environment, and grades it against exact values.

    python examples/train_agent.py [ROUNDS]

The agent is a network with one hidden layer, in NumPy, that values the position after each move.
Each round it plays against `greedy`, and then learns the values of all that it has met: exact ones
where there are tables, and the evaluator's estimates elsewhere.
"""

import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Threads only slow down matrices this small.

import numpy as np

from mustwin import ewn

HIDDEN, GAMES_A_ROUND, STEPS_A_ROUND, BATCH, RATE = 64, 1000, 6000, 64, 1.0
NUMBERS = np.arange(6)


def features(planes):
    """For each stone: its side, its cell, and how many faces of the die move it."""
    stones = planes[..., :12].reshape(-1, 25, 2, 6).swapaxes(1, 2).astype(np.float32)
    alive = stones.any(axis=2)[:, :, None]
    below = np.where(alive & (NUMBERS[:, None] > NUMBERS), NUMBERS, -1).max(axis=3)
    above = np.where(alive & (NUMBERS[:, None] < NUMBERS), NUMBERS, 6).min(axis=3)
    return (stones @ np.eye(6, dtype=np.float32)[above - below - 2]).reshape(-1, 300)


class Agent:
    """With `choose` it is a player: ewn match python:class=train_agent.py:Agent greedy"""

    def __init__(self, weights=None):
        self.first, self.second = weights or np.load("agent.npz").values()

    def forward(self, inputs):
        hidden = np.maximum(inputs @ self.first, 0)
        return hidden, 0.5 + 0.5 * np.tanh(hidden @ self.second)

    def choose(self, position, die, limit=None):
        moves = position.legal_moves(die)
        after = [position.play(move) for move in moves]
        _, theirs = self.forward(features(np.array([ewn.observe(each) for each in after])))
        return moves[np.where([each.winner is None for each in after], theirs, -1).argmin()]

    def learn(self, inputs, values):
        hidden, guesses = self.forward(inputs)
        step = RATE * (values - guesses) / len(values)
        self.first += inputs.T @ (step[:, None] * self.second * (hidden > 0))
        self.second += step @ hidden


def play(agent, env, seed):
    """The positions that the agent had to choose among in one game, and whether it won."""
    (_, info), is_over, met = env.reset(seed=seed), False, []
    while not is_over:
        position, die = info["position"], info["die"]
        met += [position.play(move) for move in position.legal_moves(die)]
        _, reward, is_over, _, info = env.step(agent.choose(position, die).action)
    return [each for each in met if not each.winner], reward > 0


def train(rounds):
    chance = np.random.default_rng(1)
    env, tables = ewn.make_gymnasium_env("greedy"), ewn.open_tables()
    agent = Agent([chance.normal(0, 0.1, shape).astype("f4") for shape in ((300, HIDDEN), HIDDEN)])
    inputs, values = np.zeros((0, 300), "f4"), np.zeros(0, "f4")
    for number in range(rounds):
        games = [play(agent, env, number * GAMES_A_ROUND + n) for n in range(GAMES_A_ROUND)]
        print(f"Round {number + 1}: won {np.mean([won for _, won in games]):.0%}", flush=True)
        positions = [position for met, _ in games for position in met]
        batch = [p.to_array() for p in positions], [p.red_to_move for p in positions]
        exact = tables.values(*batch, missing="nan")
        labels = np.where(np.isnan(exact), ewn.evaluate(*batch), exact)
        inputs = np.concatenate([inputs, features(ewn.observe_batch(*batch))])
        values = np.concatenate([values, labels], dtype="f4")
        for rows in chance.integers(len(values), size=(STEPS_A_ROUND, BATCH)):
            agent.learn(inputs[rows], values[rows])
    return agent


def main():
    agent = train(int(sys.argv[1]) if sys.argv[1:] else 8)
    np.savez("agent.npz", agent.first, agent.second)
    print("Wrote agent.npz.")
    for name, player in (("The agent", agent), ("greedy", ewn.make_player("greedy"))):
        grade = ewn.grade(player)
        loss = f"{100 * grade['loss']:.2f} +- {100 * grade['margin']:.2f} points a move"
        print(f"{name} loses {loss}, and finds {grade['best_share']:.0%} of the best moves.")


if __name__ == "__main__":
    main()
