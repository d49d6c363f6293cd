"""The folder of tables: where it is, what it holds, and how to tell a user to fill it."""

import os
import shlex
import subprocess
from pathlib import Path

import platformdirs

from mustwin.core.errors import BadInputError
from mustwin.core.files import storage_errors
from mustwin.ewn.tables.spec import Spec, in_order

DEFAULT_STONES = 5
# They share the folder: the book, the set-up table, and one that is being built.
OPENING_FILES = ("ewn-5x5-book.h5", "ewn-5x5-setups.h5", "ewn-5x5-setups-unfinished.h5")


def folder_or_default(folder: str | os.PathLike[str] | None) -> Path:
    default = os.environ.get("EWN_TABLES") or platformdirs.user_data_path("mustwin", False) / "ewn"
    path = Path(os.path.expanduser(default if folder is None else folder)).absolute()  # noqa: PTH111
    with storage_errors("read", path):
        if path.is_file():
            raise BadInputError(f"{path} is a file. Name the folder that holds the tables.")
    return path


def file_names(folder: Path) -> list[str]:
    with storage_errors("read", folder):
        return sorted(path.name for path in folder.iterdir()) if folder.exists() else []


def specs_in(folder: Path) -> list[Spec]:
    return in_order({spec for name in file_names(folder) if (spec := Spec.of_file_name(name))})


def command(folder: Path, *arguments: str) -> str:
    """An `ewn` command line that works on `folder`, ready to be pasted."""
    launcher = os.environ.get("EWN_LAUNCHER")
    words = [*([launcher] if launcher else []), "ewn", *arguments]
    if folder != folder_or_default(None):
        words += ["--tables", str(folder)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def build_command(folder: Path, spec: Spec) -> str:
    """The command that builds a table, or replaces it if it is damaged."""
    arguments = ["build"]
    if spec.stones > DEFAULT_STONES:
        arguments += ["--material", spec.material]
    if spec.board != 5:
        arguments += ["--board", str(spec.board)]
    if spec.bits != 16:
        arguments += ["--bits", str(spec.bits)]
    return command(folder, *arguments)
