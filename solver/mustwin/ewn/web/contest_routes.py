"""The operator's contest. Each change names the revision that it was meant for."""

import threading
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from mustwin.ewn.contest.series import GAME_SECONDS, Contest, Settings
from mustwin.ewn.contest.store import ContestStore
from mustwin.ewn.records.record import file_stem, record_text
from mustwin.ewn.web.services import MOST_SECONDS, Services

Name = Annotated[str, Field(min_length=1, max_length=100)]
Seconds = Annotated[float, Field(ge=0, le=36_000)]


class Change(BaseModel):
    revision: int


class NewContest(Change):
    we: Name
    they: Name
    we_start: bool
    player: str
    game_seconds: Seconds = GAME_SECONDS
    typing_seconds: Annotated[float, Field(ge=0, le=60)] = 4


class NewGame(Change):
    ours: str
    theirs: str
    we_are_red: bool
    we_start: bool


class Roll(Change):
    die: int


class EnteredMove(Change):
    move: str


class Clock(Change):
    seconds: Seconds


class Ruling(Change):
    we_win: bool


def contest_routes(services: Services, store: ContestStore) -> APIRouter:
    routes, lock = APIRouter(prefix="/contest", include_in_schema=False), threading.Lock()

    def apply(change: Change, action: Callable[[], None]) -> dict[str, Any]:
        with lock:
            if change.revision != store.revision:
                raise HTTPException(409, "The contest has changed since this page showed it.")
            action()
            return store.view()

    def edit(change: Change, step: Callable[[Contest], Contest]) -> dict[str, Any]:
        return apply(change, lambda: store.record(step(store.contest)))

    @routes.get("")
    def show() -> dict[str, Any]:
        return store.view()

    @routes.post("/new")
    def new(change: NewContest) -> dict[str, Any]:
        services.require_player(change.player)
        settings = Settings(**change.model_dump(exclude={"revision"}))
        return apply(change, lambda: store.begin(Contest(settings)))

    @routes.post("/game")
    def game(change: NewGame) -> dict[str, Any]:
        setups = change.ours, change.theirs
        return edit(change, lambda c: c.with_game(*setups, change.we_are_red, change.we_start))

    @routes.post("/roll")
    def roll(change: Roll) -> dict[str, Any]:
        """Ours is two steps, so that one undo lets the operator enter our move by hand."""

        def roll_and_answer() -> None:
            store.record(contest := store.contest.with_roll(change.die))
            if contest.game.is_our_turn:
                limit, position = contest.limit(MOST_SECONDS), contest.game.position
                move, source = services.move(contest.settings.player, position, change.die, limit)
                store.record(contest.with_move(str(move), source))

        return apply(change, roll_and_answer)

    @routes.post("/move")
    def move(change: EnteredMove) -> dict[str, Any]:
        return edit(change, lambda contest: contest.with_move(change.move))

    @routes.post("/clock")
    def clock(change: Clock) -> dict[str, Any]:
        return apply(change, lambda: store.amend(store.contest.with_clock(change.seconds)))

    @routes.post("/ruling")
    def ruling(change: Ruling) -> dict[str, Any]:
        return edit(change, lambda contest: contest.with_ruling(change.we_win))

    @routes.post("/undo")
    def undo(change: Change) -> dict[str, Any]:
        return apply(change, store.undo)

    @routes.post("/redo")
    def redo(change: Change) -> dict[str, Any]:
        return apply(change, store.redo)

    @routes.get("/record")
    def record(game: int, encoding: Literal["utf-8", "gb18030"] = "utf-8") -> Response:
        played, began = store.contest.record(game)
        when = datetime.fromtimestamp(began)
        name = quote(f"{file_stem(played, when)}-{game}.txt")
        return Response(
            record_text(played, when).encode(encoding),
            media_type=f"text/plain; charset={encoding}",
            headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        )

    return routes
