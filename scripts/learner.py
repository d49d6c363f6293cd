"""The evaluator's network in single precision, with its gradients and Adam."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import compiled
from mustwin.core.simd import LANES, add_floats, advance, larger_float, load, start_of, store
from mustwin.ewn.search.evaluation.features import FEATURES
from mustwin.ewn.search.evaluation.network import NARROW, WIDE
from self_play import Samples

Floats = NDArray[np.float32]

# The sparse layer is shipped in steps of 1/128: fine enough, and it then deflates to under 1 MB.
_STEPS_PER_UNIT = 128
_SPARSE_DECAY = 0.02
_KEEP_MEAN, _KEEP_SQUARE = 0.9, 0.998


class Learner:
    def __init__(self, random: np.random.Generator) -> None:
        shapes_and_spreads = {
            "sparse": ((FEATURES, WIDE), 0.05),
            "second": ((WIDE, NARROW), WIDE**-0.5),
            "second_bias": (NARROW, 0),
            "third": ((NARROW, NARROW), NARROW**-0.5),
            "third_bias": (NARROW, 0),
            "last": (NARROW, NARROW**-0.5),
            "last_bias": (1, 0),
        }
        self._weights = {
            name: random.normal(0, spread, shape).astype(np.float32)
            for name, (shape, spread) in shapes_and_spreads.items()
        }
        self._moments = {n: np.zeros((2, w.size), np.float32) for n, w in self._weights.items()}
        self._sparse_gradient = np.zeros((FEATURES, WIDE), np.float32)

    def quantised(self) -> dict[str, Any]:
        return {name: weights.copy() for name, weights in self._weights.items()} | {
            "sparse": np.rint(self._weights["sparse"] * _STEPS_PER_UNIT).astype(np.int16),
            "second": self._weights["second"] / _STEPS_PER_UNIT,
        }

    def step(self, samples: Samples, rows: NDArray[np.int64], rate: float) -> float:
        """Descends the cross-entropy once, and returns the mean squared error before it."""
        w = self._weights
        wide = np.empty((len(rows), WIDE), np.float32)
        _gather(w["sparse"], samples, rows, wide)
        second = np.maximum(wide @ w["second"] + w["second_bias"], 0)
        third = np.maximum(second @ w["third"] + w["third_bias"], 0)
        error = (1 + np.tanh((third @ w["last"] + w["last_bias"]) / 2)) / 2 - samples.labels[rows]

        at_third = np.outer(error, w["last"]) * (third > 0)
        at_second = at_third @ w["third"].T * (second > 0)
        _scatter(at_second @ w["second"].T, wide, samples, rows, self._sparse_gradient)
        gradients = {
            "sparse": self._sparse_gradient,
            "second": wide.T @ at_second,
            "second_bias": at_second.sum(axis=0),
            "third": second.T @ at_third,
            "third_bias": at_third.sum(axis=0),
            "last": error @ third,
            "last_bias": error.sum(keepdims=True),
        }
        for name, gradient in gradients.items():
            own_rate, decay = (rate, _SPARSE_DECAY) if name == "sparse" else (rate / 3, 0.0)
            _adam(w[name].ravel(), gradient.ravel(), *self._moments[name], own_rate, decay)
        return float(error @ error) / len(rows)


@compiled
def _gather(weights: Floats, samples: Samples, rows: NDArray[np.int64], wide: Floats) -> None:
    for sample in range(len(rows)):
        features, out = samples.features[rows[sample]], start_of(wide[sample])
        for unit in range(0, WIDE, 2 * LANES):
            row = advance(start_of(weights), features[0] * WIDE + unit)
            low, high = load(row, 0), load(row, LANES)
            for feature in range(1, samples.counts[rows[sample]]):
                row = advance(start_of(weights), features[feature] * WIDE + unit)
                low, high = add_floats(low, load(row, 0)), add_floats(high, load(row, LANES))
            store(out, unit, larger_float(low, 0))
            store(out, unit + LANES, larger_float(high, 0))


@compiled
def _scatter(
    at_wide: Floats, wide: Floats, samples: Samples, rows: NDArray[np.int64], gradient: Floats
) -> None:
    for sample in range(len(rows)):
        passed = at_wide[sample]
        for unit in range(WIDE):
            passed[unit] = passed[unit] if wide[sample, unit] > 0 else np.float32(0)
        for feature in range(samples.counts[rows[sample]]):
            row = start_of(gradient[samples.features[rows[sample], feature]])
            for unit in range(0, WIDE, LANES):
                store(row, unit, add_floats(load(row, unit), load(start_of(passed), unit)))


@compiled
def _adam(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, decay: float
) -> None:
    """Also clears the gradient. The tiny terms keep unused weights clear of slow subnormals."""
    tiny, step, kept = np.float32(1e-15), np.float32(rate), np.float32(1 - rate * decay)
    for i in range(len(weights)):
        slope = gradient[i] + tiny
        mean[i] += np.float32(1 - _KEEP_MEAN) * (slope - mean[i])
        square[i] += np.float32(1 - _KEEP_SQUARE) * (slope * slope - square[i])
        weights[i] = kept * weights[i] - step * mean[i] / (np.sqrt(square[i]) + np.float32(1e-4))
        gradient[i] = 0
