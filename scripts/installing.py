"""Installs the checkout for `launch.py`: with uv, which is several times faster, or else pip."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

_BASE_PIP = (getattr(sys, "_base_executable", sys.executable), "-m", "pip")


def create_environment(folder: Path) -> None:
    venv.create(folder, clear=True, symlinks=os.name != "nt")


def install(python: Path, project: Path, extras: list[str]) -> None:
    try:
        _install(python, project, extras)
    finally:
        link_by_relative_path(python.parents[1], project / "solver")


def link_by_relative_path(folder: Path, source: Path) -> None:
    """The link is written in UTF-8, but Python 3.11 reads it in the code page, such as GBK."""
    for link in folder.glob("Lib/site-packages/*mustwin*.pth"):
        link.write_text(os.path.relpath(source, link.parent), "ascii")


def _install(python: Path, project: Path, extras: list[str]) -> None:
    folder, suffix = python.parents[1], f"[{','.join(extras)}]" if extras else ""
    print(f"Installing mustwin{suffix} and its dependencies into {folder} ...", file=sys.stderr)
    wanted = ("--editable", f".{suffix}")

    def succeeds(*command: object, quietly: bool = False) -> bool:
        output = subprocess.DEVNULL if quietly else sys.stderr
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.call(list(map(str, command)), cwd=project, **streams) == 0

    def find_uv() -> str | None:
        places = (str(folder / "uv" / name) for name in ("bin", "Scripts"))
        return shutil.which("uv", path=os.pathsep.join(places))

    if not find_uv():
        succeeds(*_BASE_PIP, "install", "--target", folder / "uv", "uv>=0.11", quietly=True)
    if uv := find_uv():
        options = ("--quiet", "--system-certs", "--python", python, *_mirror_options())
        if succeeds(uv, "pip", "install", *options, "pip", *wanted, quietly=True):
            return
    # pip knows all of a user's settings, such as a proxy, and it says what is wrong.
    if not (
        succeeds(python, "-m", "pip", "--version", quietly=True)
        or succeeds(python, "-m", "ensurepip", "--default-pip")
    ) or not succeeds(python, "-m", "pip", "install", "-qq", "--no-compile", *wanted):
        sys.exit("The install failed, as shown above. The same command tries again.")


def _mirror_options() -> list[str]:
    """uv does not read the settings of pip, where many users have named a nearby mirror."""
    listing = subprocess.run(
        [*_BASE_PIP, "config", "list"], stdin=subprocess.DEVNULL, capture_output=True
    )
    return mirror_options(listing.stdout.decode(errors="replace"))


def mirror_options(listing: str) -> list[str]:
    settings = dict(re.findall(r"^(\S+)='(.*)'", listing, re.MULTILINE))
    for section in (":env:", "install", "global"):
        if mirror := settings.get(f"{section}.index-url"):
            return ["--default-index", mirror]
    return []
