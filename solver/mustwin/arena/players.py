"""What the arena asks of a player, how users name one, and how their own classes are loaded."""

import functools
import importlib
import importlib.util
import random
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from mustwin.arena.clock import Limit
from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted

_MOST_CHARACTERS = 4000


class Player(Protocol):
    """A player may also have `new_game(seed)`, `end_game()`, `close()`, and a `source` that says
    where its last move came from."""

    def choose(self, position: Any, die: Any, limit: Limit) -> Any: ...


class Seeded:
    """A base for players whose random choices follow from the game's seed."""

    def __init__(self) -> None:
        self.chance = random.Random()

    def new_game(self, seed: int) -> None:
        self.chance.seed(seed)


class Kind(NamedTuple):
    """Where a built-in player's class is, and what converts each of its options."""

    module: str
    name: str
    options: dict[str, Callable[[str], Any]]

    def make(self, package: str, options: dict[str, Any]) -> Player:
        module = importlib.import_module(f"{package}.{self.module}")
        player: Player = getattr(module, self.name)(**options)
        return player


class PlayerSpec(NamedTuple):
    """`NAME` or `NAME:key=value,key=value`. `command=` and `class=` take the rest of the text."""

    name: str
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "PlayerSpec":
        if len(text) > _MOST_CHARACTERS:
            raise BadInputError(f"A player has at most {_MOST_CHARACTERS} characters.")
        name, _, rest = text.partition(":")
        options: dict[str, str] = {}
        while rest.strip():
            key, equals, value = rest.partition("=")
            key = key.strip().lower()
            if not equals or key in options:
                raise BadInputError(f"{quoted(text)} needs options as key=value, each key once.")
            value, _, rest = (
                (value, "", "") if key in ("command", "class") else value.partition(",")
            )
            options[key] = value.strip()
        return cls(name.strip().lower(), options)

    def kind_among(self, kinds: Mapping[str, Kind], *others: str) -> Kind:
        if self.name not in kinds:
            *names, last = *kinds, *others
            known = f"{', '.join(names)} and {last}"
            raise BadInputError(f"There is no player {quoted(self.name)}. Choose from {known}.")
        return kinds[self.name]

    def read(self, kinds: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
        """The options, converted by the function that `kinds` has for each key."""
        converted = {}
        for key, text in self.options.items():
            if key not in kinds:
                known = f"It takes {' and '.join(kinds)}." if kinds else "It takes none."
                raise BadInputError(f"The player {self.name} has no option {quoted(key)}. {known}")
            try:
                converted[key] = kinds[key](text)
            except BadInputError:
                raise
            except ValueError:
                kind = "a whole number" if kinds[key] is int else "a number"
                raise BadInputError(f"{key} is {kind}, not {quoted(text)}.") from None
        return converted


def load_player(address: str) -> Player:
    source, _, name = address.rpartition(":")
    if not source or not name.isidentifier():
        raise BadInputError(
            f"Name a class as FILE.py:CLASS or MODULE:CLASS, not {quoted(address)}."
        )
    try:
        is_file = source.endswith(".py")
        module = _run_file(Path(source).resolve()) if is_file else _import(source)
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
