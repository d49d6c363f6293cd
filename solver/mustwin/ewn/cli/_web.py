"""`ewn web`."""

import contextlib
import socket
import sys
from typing import Annotated

from typer import Option

from mustwin._core.errors import ConnectionFailedError, MustwinError
from mustwin._core.text import quoted
from mustwin.ewn.cli._options import Folder

_HOST = "127.0.0.1"
_SWITCH_SECONDS = 0.0005  # A lookup waits so long for Python's lock, several times over.


def web(
    port: Annotated[int, Option(min=0, max=65535, metavar="P", help="0 takes any.")] = 8650,
    player: Annotated[
        list[str] | None,
        Option(metavar="P", help="One more player for the page to offer. May be repeated."),
    ] = None,
    tables: Folder = None,
) -> None:
    """Serve a board to the browser: play, analyse, operate at a contest, watch matches."""
    try:
        import uvicorn

        from mustwin.ewn.web._app import make_app
    except ModuleNotFoundError as error:
        raise MustwinError("ewn web needs more. Run: pip install fastapi uvicorn") from error
    from mustwin._core.locks import only_holder
    from mustwin._core.progress import say
    from mustwin.ewn.live._desk import Desk
    from mustwin.ewn.live._folder import state_folder
    from mustwin.ewn.tables._tables import open_tables
    from mustwin.ewn.web._workshop import Workshop

    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise ConnectionFailedError(
            f"Cannot listen on {_HOST}:{port}: {error.strerror}. Choose another with --port."
        ) from error
    folder = state_folder()
    busy = f"Another ewn web is using {folder}. Stop it, or set EWN_STATE to another folder."
    with listener, only_holder(folder / ".web.lock", busy):
        say("Getting ready. After an install, this compiles for half a minute.")
        desk = Desk(folder / "contest.json", say)
        with contextlib.redirect_stdout(sys.stderr):
            workshop = Workshop(open_tables(tables), player or [], say)
        if (
            desk.view()["contest"]
            and (needed := desk.contest.settings.player) not in workshop.players
        ):
            say(f"The saved contest needs: ewn web --player {quoted(needed, 4000)}")
        app = make_app(workshop, desk, folder)
        # Accepted sockets inherit this. Without it, a reply in two pieces waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sys.setswitchinterval(_SWITCH_SECONDS)
        print(f"Open http://{_HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops)", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
