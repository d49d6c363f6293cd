"""Draws the shipped set-up table for the docs."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot

from mustwin.ewn.opening.files import SETUPS

TARGET = Path(__file__).parents[1] / "docs" / "setups.png"


def main() -> None:
    percent = 100 * SETUPS.shipped.content.chances(first=True)
    ranked = percent[np.ix_(np.argsort(-percent.mean(axis=1)), np.argsort(percent.mean(axis=0)))]
    figure, axes = pyplot.subplots(figsize=(6.4, 5.2), layout="constrained")
    reach = np.abs(percent - 50).max()
    image = axes.imshow(ranked, "RdBu_r", vmin=50 - reach, vmax=50 + reach, extent=(1, 720, 720, 1))
    axes.set_xlabel("The second mover's set-up, from best to worst")
    axes.set_ylabel("The first mover's set-up, from best to worst")
    figure.colorbar(image, label="The first mover's estimated chance, %")
    figure.savefig(TARGET, dpi=90, metadata={"Software": None})


if __name__ == "__main__":
    main()
