"""What the arena asks of a player, and how users name one."""

import importlib
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted

_MOST_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Limit:
    """The seconds that a player may take for this move, and has left for the whole game."""

    seconds: float | None = None
    clock: float | None = None


def seconds_allowed(limit: Limit, default: float) -> float:
    return min((s for s in (limit.seconds, limit.clock) if s is not None), default=default)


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
