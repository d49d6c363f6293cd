"""The learned evaluator for 5x5: a sparse layer of 256 units, then two dense ones of 32.

The sparse layer adds 16-bit integers. The rest is single precision in a fixed order, so no result
depends on the processor's vectors. scripts/train_evaluator.py makes the weights.
"""

import functools
import math
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core import simd
from mustwin.core.jit import Array, Numbers, Struct, compiled, field, inlined, subroutine
from mustwin.core.simd import (
    LANES,
    Pointer,
    add,
    add_floats,
    advance,
    load,
    multiply_floats,
    start_of,
    store,
)
from mustwin.ewn.search.evaluation.features import FEATURES, FeatureScratch, list_features
from mustwin.ewn.search.evaluation.race import RaceTable

WIDE, NARROW = 256, 2 * LANES
WEIGHTS_VERSION = 1
_EVEN_BITS = 0x5555_5555_5555_5555


class Scratch(FeatureScratch):
    """One thread's activations."""

    wide: Numbers = field("f4", WIDE)
    narrow: Numbers = field("f4", (2, NARROW))


class Network(Struct):
    sparse: Numbers = field("i2", (FEATURES, WIDE))
    second: Numbers = field("f4", (WIDE, NARROW))
    second_bias: Numbers = field("f4", NARROW)
    third: Numbers = field("f4", (NARROW, NARROW))
    third_bias: Numbers = field("f4", NARROW)
    last: Numbers = field("f4", NARROW)
    last_bias: float = field("f4")


def network_of(weights: Mapping[str, Any]) -> Any:
    network: Any = simd.aligned_zeros(1, Network.dtype)
    for name in Network.dtype.names or ():
        network[name] = weights[name]
    return network


@functools.cache
def shipped_network() -> Any:
    with resources.files(__package__).joinpath("network.npz").open("rb") as file:
        return network_of(np.load(file))


@subroutine
def network_chance(
    network: Network, race: RaceTable, scratch: Scratch, mover: int, waiter: int
) -> float:
    _sparse_layer(network, scratch, list_features(race, scratch, mover, waiter))
    second, third = scratch.narrow[0], scratch.narrow[1]
    _dense_layer(scratch.wide, network.second, network.second_bias, second)
    _dense_layer(second, network.third, network.third_bias, third)
    logit = network.last_bias
    for unit in range(NARROW):
        logit += third[unit] * network.last[unit]
    return 1 / (1 + math.exp(-float(logit)))


@inlined
def _sparse_layer(network: Network, scratch: Scratch, count: int) -> None:
    for unit in range(0, WIDE, 4 * LANES):
        weights = advance(start_of(network.sparse), unit)
        row = advance(weights, scratch.active[0] * WIDE)
        a, b, c, d = load(row, 0), load(row, LANES), load(row, 2 * LANES), load(row, 3 * LANES)
        for feature in range(1, count):
            row = advance(weights, scratch.active[feature] * WIDE)
            a, b = add(a, load(row, 0)), add(b, load(row, LANES))
            c, d = add(c, load(row, 2 * LANES)), add(d, load(row, 3 * LANES))
        out = advance(start_of(scratch.wide), unit)
        store(out, 0, simd.larger_float(simd.to_floats(a), 0))
        store(out, LANES, simd.larger_float(simd.to_floats(b), 0))
        store(out, 2 * LANES, simd.larger_float(simd.to_floats(c), 0))
        store(out, 3 * LANES, simd.larger_float(simd.to_floats(d), 0))


@inlined
def _dense_layer(inputs: Numbers, weights: Numbers, bias: Numbers, out: Numbers) -> None:
    """Skips the inputs that are zero, as most are. Even and odd ones have sums of their own."""
    a, b = load(start_of(bias), 0), load(start_of(bias), LANES)
    c = d = multiply_floats(a, 0)
    for first in range(0, len(inputs), 64):
        positive = 0
        for lane in range(0, min(len(inputs) - first, 64), LANES):
            positive |= simd.positive_lanes(load(start_of(inputs), first + lane)) << lane
        rows, values = advance(start_of(weights), first * NARROW), advance(start_of(inputs), first)
        a, b = _with_rows_added(a, b, rows, values, positive & _EVEN_BITS)
        c, d = _with_rows_added(c, d, rows, values, positive & ~_EVEN_BITS)
    store(start_of(out), 0, simd.larger_float(add_floats(a, c), 0))
    store(start_of(out), LANES, simd.larger_float(add_floats(b, d), 0))


@inlined
def _with_rows_added(low: Any, high: Any, rows: Pointer, inputs: Pointer, units: int) -> Any:
    while units:
        unit = simd.lowest_bit(units)
        row, units = advance(rows, unit * NARROW), units & units - 1
        low = add_floats(low, multiply_floats(load(row, 0), inputs[unit]))
        high = add_floats(high, multiply_floats(load(row, LANES), inputs[unit]))
    return low, high


@compiled
def evaluate_all(
    networks: Array[Network],
    races: Array[RaceTable],
    scratches: Array[Scratch],
    sides: NDArray[np.int64],
    chances: NDArray[np.float64],
) -> None:
    for row in range(len(sides)):
        mover, waiter = sides[row, 0], sides[row, 1]
        chances[row] = network_chance(networks[0], races[0], scratches[0], mover, waiter)
