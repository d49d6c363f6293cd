"""The tree that comes with the package: 15x15 freestyle, after h8."""

from pathlib import Path

SHIPPED_TREE = Path(__file__).with_name("h8.h5")


def tree_path(name: Path) -> Path:
    return SHIPPED_TREE if str(name) == "shipped" else name.expanduser()
