"""The rules, the players, records, and watched matches. The page itself knows no rule."""

import io
import itertools
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from mustwin.arena.clock import Limit
from mustwin.core.decoding import check_encoding
from mustwin.core.errors import BadInputError
from mustwin.ewn.records.reader import RecordError, read_records
from mustwin.ewn.records.record import Ply, Record
from mustwin.ewn.records.views import position_view, record_view
from mustwin.ewn.review import review as review_record
from mustwin.ewn.rules.legality import objection
from mustwin.ewn.rules.position import (
    Move,
    Position,
    checked_die,
    read_position,
    require_unfinished,
)
from mustwin.ewn.web.feed import read_feeds, send_move
from mustwin.ewn.web.services import MOST_SECONDS, Services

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


def game_routes(services: Services) -> APIRouter:
    routes = APIRouter()

    @routes.get("/position")
    def position(position: str, die: int | None = None) -> dict[str, Any]:
        """A position in standard notation, its winner, and its legal moves with their results."""
        return position_view(*read_position(position, die))

    @routes.get("/players")
    def players() -> dict[str, Any]:
        return {"players": services.players}

    @routes.post("/move")
    def move(request: MoveRequest) -> dict[str, Any]:
        """A player's move."""
        position, die = read_position(request.position, request.die)
        require_unfinished(position)
        with services.searching():
            chosen, source = services.move(request.player, position, die or 0, Limit(MOST_SECONDS))
        return {"move": str(chosen), "source": source}

    @routes.post("/review")
    def review(game: GameModel) -> dict[str, Any]:
        """Judges each move of a game, as `ewn review` does."""
        record = _record_of(game)
        analyser = services.analyser(MOST_SECONDS / max(len(game.plies), 40), _REVIEW_DEPTH)
        with services.searching():
            return review_record(record, analyser.answer_game(record.positions[:-1]))

    @routes.post("/records")
    async def records(request: Request, encoding: str | None = None) -> dict[str, Any]:
        """Reads the bytes of a record file."""
        check_encoding(encoding)
        return {"games": await run_in_threadpool(_games_in, await request.body(), encoding)}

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


def _games_in(content: bytes, encoding: str | None) -> list[dict[str, Any]]:
    records = read_records(io.BytesIO(content), "The file", encoding)
    games = list(itertools.islice(records, _MOST_GAMES + 1))
    if len(games) > _MOST_GAMES:
        raise BadInputError(f"The file holds more than {_MOST_GAMES} games. Split it.")
    return [
        {"error": f"Line {game.line}: {game}."}
        if isinstance(game, RecordError)
        else record_view(game)
        for game in games
    ]


class SeatMove(BaseModel):
    run: str
    question: int
    move: str


def watch_routes(state_folder: Path) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/watch")
    def watch() -> dict[str, Any]:
        return {"runs": read_feeds(state_folder)}

    @routes.post("/watch")
    def answer(reply: SeatMove) -> dict[str, Any]:
        send_move(state_folder, reply.run, reply.question, reply.move)
        return {}

    return routes
