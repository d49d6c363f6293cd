"""Puts the routes together, and turns every expected failure into a status and its cause."""

import contextlib
import mimetypes
from collections.abc import AsyncIterator
from importlib import metadata
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from mustwin._core.errors import BadInputError, MissingTableError, MustwinError
from mustwin._core.text import printable
from mustwin.ewn.live._desk import Desk
from mustwin.ewn.web._answer_routes import answer_routes
from mustwin.ewn.web._contest_routes import contest_routes
from mustwin.ewn.web._game_routes import game_routes
from mustwin.ewn.web._guard import Guard
from mustwin.ewn.web._watch_routes import watch_routes
from mustwin.ewn.web._workshop import Workshop


def make_app(workshop: Workshop, desk: Desk, state_folder: Path) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with contextlib.closing(workshop):
            yield

    app = FastAPI(
        title="mustwin",
        version=metadata.version("mustwin"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # Those pages would load scripts from the network.
        redoc_url=None,
        lifespan=lifespan,
    )
    for routes in (
        answer_routes(workshop),
        game_routes(workshop),
        contest_routes(workshop, desk),
        watch_routes(state_folder),
    ):
        app.include_router(routes, prefix="/api")

    @app.api_route("/api/{path:path}", methods=["GET", "POST"], include_in_schema=False)
    def unknown(request: Request) -> None:
        raise HTTPException(404, f"There is no such {request.method} route. See /api/openapi.json.")

    mimetypes.add_type("text/javascript", ".js")  # Windows may have been told otherwise.
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for kind in (MustwinError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard)
    return app


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, cause = 400, f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg']}."
    elif isinstance(error, MissingTableError):
        status, cause = 404, str(error)
    else:
        status, cause = 400 if isinstance(error, BadInputError) else 500, str(error)
    return JSONResponse({"error": printable(cause)}, status)
