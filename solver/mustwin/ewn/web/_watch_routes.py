"""The matches that other processes are showing, and a person's moves in them."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from mustwin.ewn.live._feed import read_feeds, send_move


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
