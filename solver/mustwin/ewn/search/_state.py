"""The record in which one thread's search keeps its settings, its counters and its stack."""

import numpy as np

from mustwin.ewn.search._network import NETWORK_SCRATCH

# Chances are integers, so that windows and ties are exact. Six of them still fit in 64 bits.
EXACT_PLIES = 23
CERTAIN = 6**EXACT_PLIES

# No game is this long, so a search of this depth meets no horizon.
TO_THE_END = 100

# What a position is worth at the horizon.
NETWORK = 0
RACE = 1
CLASSIC = 2
# The mover there is taken to win. So an odd depth proves a lower bound, and an even one an upper.
CAUTIOUS = 3

MOST_WANTED = 64

_MOVE = np.dtype(
    [(name, "i8") for name in ("mover", "waiter", "key", "handle", "low", "high", "merit")]
)
# The mover's stones lie in ascending order from index 1, between two that no face moves.
_STONE = np.dtype(
    [
        *(
            (name, "i8")
            for name in ("low", "high", "guess", "own_faces", "faces_with_next", "moves")
        ),
        ("order", "i8", 3),
    ]
)

STATE = np.dtype(
    [
        ("board", "i8"),
        ("horizon", "i8"),
        ("generation", "i8"),  # Entries of any other are free.
        ("buckets", "i8"),
        ("entries_added", "i8"),
        ("nodes", "i8"),
        ("node_limit", "i8"),  # Any thread may lower it to stop the search.
        # Tables, with a bit for each material.
        ("materials", "i8"),
        ("materials_used", "i8"),
        ("table_stones", "i8"),
        ("waits_for_slabs", "i8"),  # Whether an unchecked slab stops the search, or is a miss.
        ("wanted_count", "i8"),
        ("wanted", "i8", MOST_WANTED),  # The handles of unchecked slabs.
        # By place.
        ("mirror", "u1", 32),
        ("cells_ahead", "u1", 32),
        *NETWORK_SCRATCH,
    ],
    align=True,
)


def new_stack() -> tuple[np.ndarray, np.ndarray]:
    """By ply, the stones of the mover, and each stone's moves."""
    return np.zeros((TO_THE_END, 8), _STONE), np.zeros((TO_THE_END, 8, 3), _MOVE)
