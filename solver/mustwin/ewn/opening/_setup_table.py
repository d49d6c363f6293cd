"""The first mover's estimated chance for each pair of set-ups, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin._core import sealed
from mustwin.ewn._setups import Setup
from mustwin.ewn.opening._method import Method
from mustwin.ewn.opening._setup_game import Floats

SETUP_FORMAT = sealed.Format("mustwin EWN set-up table", 1)
SCALE = 6**6


@dataclass(frozen=True, eq=False)
class SetupTable:
    method: Method
    setups: NDArray[np.uint8]
    scaled: NDArray[np.uint16]  # By the first mover's set-up and the second's. 0 is not searched.
    mixes: Floats  # The first mover's and the second's. All zero until the table is complete.

    @property
    def is_complete(self) -> bool:
        return bool(self.mixes.any())

    def chances(self, first: bool) -> Floats:
        """Of the first or the second mover, with a row for each of its set-ups."""
        return self.scaled / SCALE if first else 1 - self.scaled.T / SCALE

    def mix(self, first: bool) -> Floats:
        mix: Floats = self.mixes[0 if first else 1]
        return mix

    def setup(self, number: int) -> Setup:
        return tuple(self.setups[number].tolist())

    def number_of(self, setup: Setup) -> int:
        return int(np.argmax((self.setups == setup).all(axis=1)))

    def save(self, path: Path) -> None:
        datasets = {"setups": self.setups, "chances": self.scaled, "mixes": self.mixes}
        sealed.write_whole(path, SETUP_FORMAT, self.method._asdict() | {"scale": SCALE}, datasets)


def read_setup_table(path: Path) -> SetupTable:
    content: Any = sealed.read_whole(path, SETUP_FORMAT)
    method = Method(*(content[name] for name in Method._fields))
    return SetupTable(method, content["setups"], content["chances"], content["mixes"])
