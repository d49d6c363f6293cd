"""Gobang's network in single precision, with its gradients and Adam.

A shape's vector is the sum of its own and that of its *kind*: the shapes whose windows hold the
same numbers of stones. So a rare shape learns from common ones.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mustwin.gobang.threats import patterns
from mustwin.gobang.threats.board import HIDDEN, UNITS
from mustwin.gobang.threats.network import MOST_UNIT, SHARE_OF_SUMS

Floats = NDArray[np.float32]

_WEIGHT_OF_VALUES = 4
_DECAYS = {"own": 0.5}
_USUAL_DECAY, _KEEP_MEAN, _KEEP_SQUARE = 0.02, 0.9, 0.995

_vectorised = numba.njit(nogil=True, fastmath=True, error_model="numpy")


class Sample(NamedTuple):
    words: NDArray[np.int64]  # The mover's patterns at each cell near the stones.
    move: int  # The best one's place among those cells, or -1.
    chance: float  # The mover's, or NaN if only the move is known.


def _kind_of(picture: str) -> tuple[int, ...]:
    windows = (picture[first : first + patterns.K] for first in range(len(picture) - 4))
    return tuple(sorted(window.count("X") for window in windows))


class Learner:
    def __init__(self, random: np.random.Generator) -> None:
        self._shape_of, pictures = patterns.shapes()
        kinds = sorted(set(map(_kind_of, pictures)))
        self._kinds = np.array([kinds.index(_kind_of(picture)) for picture in pictures])
        self._members = np.eye(len(kinds), dtype=np.float32)[self._kinds]
        shapes_and_spreads = {
            "own": ((2, len(pictures), UNITS), 0),
            "kinds": ((2, len(kinds), UNITS), 0.06),
            "dense": ((2 * UNITS, HIDDEN), 0.03),
            "dense_bias": (HIDDEN, 0.1),
            "value": (HIDDEN + 1, 0.05),
            "policy": ((HIDDEN + 1, UNITS), 0.03),
        }
        self._weights = {
            name: random.normal(0, spread, shape).astype(np.float32)
            for name, (shape, spread) in shapes_and_spreads.items()
        }
        self._moments = {n: np.zeros((2, *w.shape), np.float32) for n, w in self._weights.items()}

    def weights(self) -> dict[str, Any]:
        found = dict(self._weights)
        found["shapes"] = found.pop("own") + found.pop("kinds")[:, self._kinds]
        return found

    def step(self, batch: list[Sample], rate: float) -> tuple[float, float, float]:
        """Descends once. Returns the chances' squared error, the moves' loss and their hit rate."""
        w, ones = self.weights(), np.ones((len(batch), 1), np.float32)
        words = np.concatenate([sample.words for sample in batch])
        starts = np.cumsum([0, *(len(sample.words) for sample in batch)])
        moves, labels = (np.array([sample[part] for sample in batch]) for part in (1, 2))
        units = np.empty((len(words), UNITS), np.float32)
        pooled = np.zeros((len(batch), 2 * UNITS), np.float32)
        _forward(w["shapes"], self._shape_of, words, starts, units, pooled)
        hidden = np.hstack([np.maximum(pooled @ w["dense"] + w["dense_bias"], 0), ones])
        errors = np.nan_to_num((1 + np.tanh(hidden @ w["value"] / 2)) / 2 - labels)

        at_value = (_WEIGHT_OF_VALUES * errors).astype(np.float32)
        cell_weights, at_logits = hidden @ w["policy"], np.zeros(len(words), np.float32)
        at_weights = np.zeros_like(cell_weights)
        loss, hits = _softmax(units, starts, cell_weights, moves, at_logits, at_weights)
        at_hidden = (np.outer(at_value, w["value"]) + at_weights @ w["policy"].T) * (hidden > 0)
        at_pooled, at_shapes = at_hidden[:, :-1] @ w["dense"].T, np.zeros_like(w["shapes"])
        slopes = at_pooled, at_logits, cell_weights
        _backward(at_shapes, self._shape_of, words, starts, units, pooled, *slopes)
        gradients = {
            "own": at_shapes,
            "kinds": self._members.T @ at_shapes,
            "dense": pooled.T @ at_hidden[:, :-1],
            "dense_bias": at_hidden[:, :-1].sum(axis=0),
            "value": at_value @ hidden,
            "policy": hidden.T @ at_weights,
        }
        for name, gradient in gradients.items():
            self._adam(name, gradient, rate)
        known = max(np.isfinite(labels).sum(), 1), max((moves >= 0).sum(), 1)
        return float(errors @ errors) / known[0], loss / known[1], hits / known[1]

    def _adam(self, name: str, gradient: Floats, rate: float) -> None:
        weights, (mean, square) = self._weights[name], self._moments[name]
        gradient += 1e-12  # Keeps unused weights clear of slow subnormals.
        mean += (1 - _KEEP_MEAN) * (gradient - mean)
        square += (1 - _KEEP_SQUARE) * (gradient * gradient - square)
        weights *= 1 - rate * _DECAYS.get(name, _USUAL_DECAY)
        weights -= rate * mean / (np.sqrt(square) + 1e-2)


@_vectorised
def _shapes_at(shape_of: Any, word: int, line: int) -> tuple[int, int]:
    pattern = word >> 16 * line & 0xFFFF
    return shape_of[pattern], shape_of[(pattern & 255) << 8 | pattern >> 8]


@_vectorised
def _forward(
    shapes: Floats, shape_of: Any, words: Any, starts: Any, units: Floats, pooled: Floats
) -> None:
    for sample in range(len(pooled)):
        sums, most = pooled[sample, :UNITS], pooled[sample, UNITS:]
        for cell in range(starts[sample], starts[sample + 1]):
            row = units[cell]
            row[:] = 0
            for line in range(4):
                own, other = _shapes_at(shape_of, words[cell], line)
                for unit in range(UNITS):
                    row[unit] += shapes[0, own, unit] + shapes[1, other, unit]
            for unit in range(UNITS):
                row[unit] = min(max(row[unit], np.float32(0)), np.float32(MOST_UNIT))
                sums[unit] += np.float32(SHARE_OF_SUMS) * row[unit]
                most[unit] = max(most[unit], row[unit])


@_vectorised
def _softmax(
    units: Floats, starts: Any, weights: Floats, moves: Any, at_logits: Floats, at_weights: Floats
) -> tuple[float, int]:
    loss, hits = 0.0, 0
    for sample in np.flatnonzero(moves >= 0):
        rows = units[starts[sample] : starts[sample + 1]]
        slopes = at_logits[starts[sample] : starts[sample + 1]]
        for cell in range(len(rows)):
            total = np.float32(0)
            for unit in range(UNITS):
                total += rows[cell, unit] * weights[sample, unit]
            slopes[cell] = total
        hits += slopes.argmax() == moves[sample]
        slopes[:] = np.exp(np.maximum(slopes - slopes.max(), np.float32(-20)))
        slopes /= slopes.sum()
        loss -= np.log(slopes[moves[sample]])
        slopes[moves[sample]] -= 1
        for cell in range(len(rows)):
            for unit in range(UNITS):
                at_weights[sample, unit] += slopes[cell] * rows[cell, unit]
    return loss, hits


@_vectorised
def _backward(
    at_shapes: Floats,
    shape_of: Any,
    words: Any,
    starts: Any,
    units: Floats,
    pooled: Floats,
    at_pooled: Floats,
    at_logits: Floats,
    weights: Floats,
) -> None:
    slopes = np.empty(UNITS, np.float32)
    for sample in range(len(pooled)):
        most, at_sums, at_most = (
            pooled[sample, UNITS:],
            at_pooled[sample],
            at_pooled[sample, UNITS:],
        )
        for cell in range(starts[sample], starts[sample + 1]):
            row = units[cell]
            for unit in range(UNITS):
                slope = np.float32(SHARE_OF_SUMS) * at_sums[unit]
                slope += at_logits[cell] * weights[sample, unit]
                slope += at_most[unit] * np.float32(row[unit] == most[unit])
                slopes[unit] = slope * np.float32((row[unit] > 0) & (row[unit] < MOST_UNIT))
            for line in range(4):
                for side, shape in enumerate(_shapes_at(shape_of, words[cell], line)):
                    target = at_shapes[side, shape]
                    for unit in range(UNITS):
                        target[unit] += slopes[unit]
