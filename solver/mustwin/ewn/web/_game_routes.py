"""The rules, the players and records. The page keeps a game itself, and knows no rule."""

import io
import itertools
from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from mustwin._core.errors import BadInputError
from mustwin.arena._players import Limit
from mustwin.ewn._objections import objection
from mustwin.ewn._position import Move, Position, checked_die, read_position, require_unfinished
from mustwin.ewn._review import review as review_record
from mustwin.ewn.live._views import position_view, record_view
from mustwin.ewn.records._reader import RecordError, read_records
from mustwin.ewn.records._record import Ply, Record
from mustwin.ewn.web._workshop import MOST_SECONDS, Workshop

_MOST_PLIES = 100  # No game is longer.
_MOST_GAMES = 500
_REVIEW_DEPTH = 5


class MoveRequest(BaseModel):
    position: str
    die: int
    player: str = "best"


class PlyModel(BaseModel):
    die: int | None
    move: str


class GameModel(BaseModel):
    start: str
    plies: Annotated[list[PlyModel], Field(max_length=_MOST_PLIES)]


def game_routes(workshop: Workshop) -> APIRouter:
    routes = APIRouter()

    @routes.get("/position")
    def position(position: str, die: int | None = None) -> dict[str, Any]:
        """A position in standard notation, its winner, and its legal moves with their results."""
        return position_view(*read_position(position, die))

    @routes.get("/players")
    def players() -> dict[str, Any]:
        return {"players": workshop.players}

    @routes.post("/move")
    def move(request: MoveRequest) -> dict[str, Any]:
        """A player's move."""
        position, die = read_position(request.position, request.die)
        require_unfinished(position)
        with workshop.searching():
            chosen, source = workshop.move(request.player, position, die or 0, Limit(MOST_SECONDS))
        return {"move": str(chosen), "source": source}

    @routes.post("/review")
    def review(game: GameModel) -> dict[str, Any]:
        """Judges each move of a game, as `ewn review` does."""
        record = _record_of(game)
        consultant = workshop.consultant(MOST_SECONDS / max(len(game.plies), 40), _REVIEW_DEPTH)
        with workshop.searching():
            return review_record(record, lambda position: consultant.answer(position, None))

    @routes.post("/records")
    async def records(request: Request) -> dict[str, Any]:
        """Reads the bytes of a record file."""
        return {"games": await run_in_threadpool(_games_in, await request.body())}

    return routes


def _record_of(game: GameModel) -> Record:
    start = position = Position.parse(game.start)
    plies = []
    for number, ply in enumerate(game.plies, 1):
        die = None if ply.die is None else checked_die(ply.die, position.red_to_move)
        if rule := objection(position, die, ply.move):
            raise BadInputError(f"Move {number} is illegal: {rule}.")
        plies.append(Ply(die, Move.parse(ply.move)))
        position = position.play(ply.move)
    return Record(start, plies)


def _games_in(content: bytes) -> list[dict[str, Any]]:
    games = list(itertools.islice(read_records(io.BytesIO(content), "The file"), _MOST_GAMES + 1))
    if len(games) > _MOST_GAMES:
        raise BadInputError(f"The file holds more than {_MOST_GAMES} games. Split it.")
    return [
        {"error": f"Line {game.line}: {game}."}
        if isinstance(game, RecordError)
        else record_view(game)
        for game in games
    ]
