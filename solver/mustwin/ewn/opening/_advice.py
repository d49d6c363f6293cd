"""What the set-up table recommends to the first or the second mover."""

import random
from typing import Any

import numpy as np

from mustwin.ewn._setups import Setup, setup_text
from mustwin.ewn.opening._setup_game import exploitability
from mustwin.ewn.opening._setup_table import SetupTable


def drawn_setup(table: SetupTable, first: bool, chance: random.Random) -> Setup:
    """From the equilibrium mix."""
    return table.setup(chance.choices(range(len(table.setups)), table.mix(first).tolist())[0])


def advice(table: SetupTable, first: bool, against: Setup | None) -> dict[str, Any]:
    """The object that `ewn book setup --json` prints. Chances are those of the side that asks."""
    chances = table.chances(first)
    if against is None:
        weights, to_rank = table.mix(first), chances.mean(axis=1)
        value = weights @ chances @ table.mix(not first)
    else:
        to_rank = chances[:, table.number_of(against)]
        value, is_best = to_rank.max(), to_rank == to_rank.max()
        weights = is_best / is_best.sum()

    def listed(name: str, figures: Any) -> list[dict[str, Any]]:
        order = np.argsort(-figures, kind="stable").tolist()
        return [{"setup": setup_text(table.setup(n)), name: float(figures[n])} for n in order]

    return {
        "side": "first" if first else "second",
        "against": against and setup_text(against),
        "value": float(value),
        "bounds": None,
        "source": "book",
        "depth": table.method.depth,
        "evaluator": table.method.evaluator,
        "exploitability": exploitability(table.chances(True), *table.mixes),
        "setups": [row for row in listed("weight", weights) if row["weight"]],
        "ranking": listed("value", to_rank),
    }
