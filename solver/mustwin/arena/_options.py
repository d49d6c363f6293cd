"""Options of every game's matches."""

from typing import Annotated

from typer import Option

MOST_GAMES = 10_000_000

Games = Annotated[
    int, Option(min=1, max=MOST_GAMES, metavar="N", help="Games for each pair of players.")
]
MoveSeconds = Annotated[float | None, Option(metavar="S", help="A slower move forfeits the game.")]
GameSeconds = Annotated[float | None, Option(metavar="S", help="Each side's clock for a game.")]
