"""A user's own player, from `my_bot.py:MyBot` or `my.module:MyBot`."""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.arena._players import Player


def load_player(address: str) -> Player:
    place, _, name = address.rpartition(":")
    if not place or not name.isidentifier():
        raise BadInputError(
            f"Name a class as FILE.py:CLASS or MODULE:CLASS, not {quoted(address)}."
        )
    try:
        is_file = place.endswith(".py")
        module = _run_file(Path(place).resolve()) if is_file else _import(place)
        player: Player = getattr(module, name)()
    except (Exception, SystemExit) as error:
        raise BadInputError(f"Cannot load {address}: {type(error).__name__}: {error}") from error
    if not callable(getattr(player, "choose", None)):
        raise BadInputError(f"{address} needs a method choose(position, die, limit).")
    return player


def _import(name: str) -> ModuleType:
    _search_in(Path.cwd())
    return importlib.import_module(name)


@functools.cache
def _run_file(path: Path) -> ModuleType:
    _search_in(path.parent)
    # Two entrants' files may have the same name, or that of an installed module.
    name = f"mustwin_player_{_run_file.cache_info().currsize}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
