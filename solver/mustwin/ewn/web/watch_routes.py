"""The runs that are watched, their earlier games, and the moves of a person who sits in one."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from mustwin.ewn.web.feed import read_feeds, read_games, send_move

_BRIEF = ("id", "command", "is_running", "ending", "question")


class SeatMove(BaseModel):
    run: str
    question: int
    move: str


def watch_routes(state_folder: Path) -> APIRouter:
    routes = APIRouter(prefix="/watch", include_in_schema=False)

    @routes.get("")
    def watch(only: str | None = None) -> dict[str, Any]:
        """With `only`, the other runs come without their games."""
        runs = [
            run if only in (None, run["id"]) else {key: run[key] for key in _BRIEF}
            for run in read_feeds(state_folder)
        ]
        return {"runs": runs}

    @routes.get("/games")
    def games(run: str, last: Annotated[int, Query(ge=1, le=10**9)]) -> dict[str, Any]:
        return {"games": read_games(state_folder, run, last)}

    @routes.post("")
    def answer(reply: SeatMove) -> dict[str, Any]:
        send_move(state_folder, reply.run, reply.question, reply.move)
        return {}

    return routes
