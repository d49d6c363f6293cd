"""Strategies as arrays of words, in which equal steps are stored once.

A step is named by the place of its first word, and only refers to earlier ones. `words[0]` counts
the words in use.
"""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.gobang.tree_format import AT_ONCE, DEFAULT, FIRST_PAIR, FIRST_STEP, PAIRS

Words = NDArray[np.int32]

FULL = -1
_LEAST_WORDS = 1 << 14


class Store:
    """Any thread may read `words`. It must fetch them anew after it learns of a step."""

    def __init__(self, words: Words | None = None) -> None:
        self.lock = threading.Lock()  # For whoever adds steps.
        self.words = np.array([FIRST_STEP, 0], np.int32) if words is None else words
        self.grow()

    def grow(self) -> None:
        used = int(self.words[0])
        words = np.zeros(max(1 << len(self.words).bit_length(), _LEAST_WORDS), np.int32)
        words[:used] = self.words[:used]
        self.index = np.zeros(len(words) // 2, np.int32)
        _index_all(words, self.index)
        self.words = words

    def compacted(self, references: NDArray[np.int32]) -> Words:
        """Only the steps that are in use. The references are changed to match."""
        with self.lock:
            words = self.words[: self.words[0]].copy()
        starts = np.empty(len(words) // FIRST_PAIR, np.int32)
        _compact(words, references, starts, np.zeros(len(words), np.int32))
        return words[: words[0]]


@inlined
def _length(words: Any, step: int) -> Any:
    return FIRST_PAIR + 2 * words[step + PAIRS]


@inlined
def listed_after(words: Any, step: int, reply: int) -> Any:
    for pair in range(step + FIRST_PAIR, step + _length(words, step), 2):
        if words[pair] == reply:
            return as_int(words[pair + 1])
    return as_int(0)


@subroutine
def add_step(words: Any, index: Any, move: int, default: int, pairs: Any) -> int:
    """`pairs` lists replies and their steps in turn. Returns FULL if it does not fit."""
    step = as_int(words[0])
    if step + FIRST_PAIR + len(pairs) > len(words):
        return FULL
    words[step], words[step + DEFAULT], words[step + PAIRS] = move, default, len(pairs) // 2
    for number in range(len(pairs)):
        words[step + FIRST_PAIR + number] = pairs[number]
    found = _indexed(words, index, step)
    if found == step:
        words[0] = step + _length(words, step)
    return found


@subroutine
def _indexed(words: Any, index: Any, step: Any) -> int:
    """An equal step that is already in the index, or else this one, which then is."""
    length, mixed = _length(words, step), 0
    for number in range(length):
        mixed = (mixed + words[step + number]) * 0x2545F4914F6CDD1D
    slot = mixed >> 32 & len(index) - 1
    while index[slot]:
        number = 0
        while number < length and words[index[slot] + number] == words[step + number]:
            number += 1
        if number == length:
            return as_int(index[slot])
        slot = slot + 1 & len(index) - 1
    index[slot] = step
    return int(step)


@compiled
def are_well_formed(words: Words, references: Words, cells: int, is_step: NDArray[np.bool]) -> bool:
    """Other compiled code checks no bounds. `is_step` is scratch space, all false."""
    is_step[0], step = True, FIRST_STEP
    while step < len(words):
        if step + FIRST_PAIR > len(words) or not step + FIRST_PAIR <= step + _length(
            words, step
        ) <= len(words):
            return False
        for number in range(_length(words, step)):
            word = words[step + number]
            if number != PAIRS and not 0 <= word < (step if _is_reference(number) else cells):
                return False
            if _is_reference(number) and word != AT_ONCE and not is_step[word]:
                return False
        is_step[step] = True
        step += _length(words, step)
    for reference in references:  # noqa: SIM110 - numba has no generators.
        if reference > AT_ONCE and not is_step[reference]:
            return False
    return True


@inlined
def _is_reference(number: int) -> bool:
    """Whether this word of a step names another step."""
    return number == DEFAULT or (number > FIRST_PAIR and number % 2 == 0)


@compiled
def _index_all(words: Words, index: Words) -> None:
    step = as_int(FIRST_STEP)
    while step < words[0]:
        _indexed(words, index, step)
        step += _length(words, step)


@compiled
def _compact(words: Words, references: Words, starts: Words, new_place: Words) -> None:
    count, step = 0, FIRST_STEP
    while step < len(words):
        starts[count] = step
        count, step = count + 1, step + _length(words, step)
    for reference in references:
        new_place[max(reference, 0)] = True
    for step in starts[:count][::-1]:
        if new_place[step]:
            new_place[words[step + DEFAULT]] = True
            for pair in range(step + FIRST_PAIR, step + _length(words, step), 2):
                new_place[words[pair + 1]] = True
    new_place[0], new_place[AT_ONCE], used = 0, AT_ONCE, FIRST_STEP
    for step in starts[:count]:
        length = _length(words, step) if new_place[step] else 0
        for number in range(length):
            word = words[step + number]
            words[used + number] = new_place[word] if _is_reference(number) else word
        new_place[step], used = used, used + length
    words[0] = used
    for number in range(len(references)):
        if references[number] > 0:
            references[number] = new_place[references[number]]
