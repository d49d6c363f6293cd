"""In which order the armies of the rows are solved, and which *slot* of memory each row takes.

A *wave* is a set of armies that do not lead to each other. A row's slot is free again after the
last wave that reads it. Waves by level alone would keep a third of all rows. So the stone with the
most room is weighted to sweep its rectangle line by line, and only about one line of it is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mustwin.core.jit import Array, Numbers, compiled
from mustwin.ewn.search.cone.armies import EMPTY, Armies, Stone

ZEROS = 0  # The slot of the empty army. A row that is not kept has it too, and is not written.
_ARMIES_FOR_THIN_WAVES = 30_000  # Thin waves save a sixth of the memory, but must fill the lanes.


class Schedule(NamedTuple):
    order: Numbers  # The armies, wave by wave, without the empty one.
    wave_starts: list[int]  # In `order`, and then its end.
    stones: Array[Array[Stone]]  # In that order. They name slots in place of armies.
    slots: Numbers  # [turn, army]: those of its rows, with itself and with the enemy to move.
    slot_count: int


def schedule_of(armies: Armies, is_attacked: Numbers, wanted: Sequence[Sequence[int]]) -> Schedule:
    """`is_attacked` says by place if an enemy can get there. `wanted` lists the armies whose rows
    must last to the end: first those of their own turn, then those of the enemy's."""
    wave, stones = _waves(armies), armies.stones()
    last_read = np.full((2, len(armies)), -1, np.int16)
    _note_reads(stones, wave, is_attacked, last_read)
    for turn, kept in enumerate(wanted):
        last_read[turn, kept] = wave.max()
    last_read[:, EMPTY] = -1
    order = np.argsort(wave, kind="stable")[1:]
    starts = np.searchsorted(wave[order], np.arange(1, wave.max() + 2)).tolist()
    slots, count = _allocate(np.concatenate([wave, wave]), last_read.ravel())
    slots, in_order = slots.reshape(2, -1), stones.take(order, axis=0)
    _name_slots(in_order, slots)
    return Schedule(order, sorted(set(starts)), in_order, slots, count)


@compiled
def _note_reads(
    stones: Array[Array[Stone]], wave: Numbers, is_attacked: Numbers, last_read: Numbers
) -> None:
    for army in range(len(stones)):
        for number in range(len(stones[army])):
            stone = stones[army, number]
            if is_attacked[stone.place]:
                last_read[0, stone.without] = max(last_read[0, stone.without], wave[army])
            for after in stone.moves:
                last_read[1, after] = max(last_read[1, after], wave[army])


@compiled
def _name_slots(stones: Array[Array[Stone]], slots: Numbers) -> None:
    for army in range(len(stones)):
        for number in range(len(stones[army])):
            stone = stones[army, number]
            stone.without = slots[0, stone.without]
            for direction in range(3):
                stone.moves[direction] = slots[1, stone.moves[direction]]


def _waves(armies: Armies) -> Numbers:
    """The weighted distance of all stones from the goal, where a captured one counts as none."""
    up, left = np.divmod((armies.board**2 - np.arange(32)) % armies.board**2, armies.board)
    sweeping = max(range(len(armies.ahead)), key=lambda stone: len(armies.ahead[stone]))
    start = armies.ahead[sweeping][-1]
    along, across = (left, up) if left[start] <= up[start] else (up, left)
    skew = 1 + (len(armies) >= _ARMIES_FOR_THIN_WAVES)
    wave = np.zeros(len(armies), np.int16)
    for stone, places in enumerate(armies.places):
        weights = skew * (along + (along[start] + 1) * across) if stone == sweeping else up + left
        wave += weights.astype(np.int16).take(places)
    return wave


def _allocate(written: Numbers, last_read: Numbers) -> tuple[Numbers, int]:
    """Each row's slot, and how many there are. Neighbouring rows get neighbouring slots."""
    rows, waves = np.flatnonzero(last_read >= 0), np.arange(1, written.max() + 1)

    def by_wave(when: Numbers) -> list[Numbers]:
        ordered = rows[np.argsort(when[rows], kind="stable")]
        return np.split(ordered, np.searchsorted(when[ordered], waves))

    slots, free, count = np.full(len(written), ZEROS, np.int32), np.zeros(0, np.int32), 1
    for new, done_with in zip(by_wave(written), by_wave(last_read), strict=True):
        lacking = max(len(new) - len(free), 0)
        free = np.append(free, np.arange(count, count + lacking, dtype=np.int32))
        slots[new], count = free[: len(new)], count + lacking
        free = np.sort(np.append(free[len(new) :], slots[done_with]))
    return slots, count
