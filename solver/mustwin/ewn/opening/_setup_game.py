"""Both sides choose a set-up at once, knowing who starts: a matrix game, and a linear program.

A matrix holds the chooser's chances, with a row for each of its set-ups.
"""

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.opening._setup_space import Corner, space_of

Floats = NDArray[np.float64]

_NEGLIGIBLE = 1e-12


def equilibrium(corner: Corner, matrix: Floats) -> Floats:
    """The mix that does best against the best reply, with equal weights on set-ups that are alike.

    Mirroring only one side makes another game, so a mirror image is no duplicate row. But a mix's
    image is as good as the mix, and so is the mean of the two.
    """
    from scipy.optimize import linprog  # Slow to import.

    starts = np.sort(space_of(corner).start_of, axis=1)
    _, family, sizes = np.unique(starts, axis=0, return_inverse=True, return_counts=True)
    shares = (family.ravel() == np.arange(len(sizes))[:, None]) / sizes[:, None]
    # In points from the mean, so that the solver's tolerances are far below what matters.
    payoffs = shares @ (100 * (matrix - matrix.mean())) @ shares.T
    count = len(sizes)
    found = linprog(
        c=[*[0] * count, -1],
        A_ub=np.column_stack([-payoffs.T, np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=[[*[1] * count, 0]],
        b_eq=[1],
        bounds=[*[(0, None)] * count, (None, None)],
    )
    weights = np.where(found.x[:count] > _NEGLIGIBLE, found.x[:count], 0)
    mix: Floats = weights @ shares / weights.sum()
    return mix


def exploitability(chances: Floats, first_mix: Floats, second_mix: Floats) -> float:
    """What the two best replies gain between them. It is 0 at an equilibrium."""
    return max(float((chances @ second_mix).max() - (first_mix @ chances).min()), 0.0)
