"""Takes in Nanjing clients and learns their names. A slow one keeps no other waiting."""

import logging
import socket
import time
from dataclasses import dataclass

from mustwin._core.errors import BadInputError, ConnectionFailedError
from mustwin._core.text import decoded
from mustwin.ewn.protocols._nanjing import MOST_NAME_BYTES, MOVE_SECONDS, Wire

_log = logging.getLogger("mustwin")
_QUIET_SECONDS = 0.5  # After which a name that lacks its terminator is taken.
_POLL_SECONDS = 0.005
_MOST_WAITING = 256


@dataclass
class _Arrival:
    wire: Wire
    last_heard: float


class Lobby:
    def __init__(self, host: str, port: int) -> None:
        if not 0 <= port <= 65535:
            raise BadInputError(f"A port is 0 to 65535, not {port}.")
        try:
            self._listener = socket.create_server((host, port), backlog=_MOST_WAITING)
        except (OSError, TypeError, ValueError) as error:
            raise ConnectionFailedError(f"Cannot listen on {host}:{port}: {error}") from error
        self._listener.settimeout(_POLL_SECONDS)
        self.port: int = self._listener.getsockname()[1]
        self._arrivals: list[_Arrival] = []

    def next_guest(self, seconds: float) -> tuple[str, Wire] | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._accept()
            for arrival in list(self._arrivals):
                if (name := self._name_of(arrival)) is not None:
                    return name, arrival.wire
        return None

    def _accept(self) -> None:
        try:
            if len(self._arrivals) < _MOST_WAITING:
                self._arrivals.append(_Arrival(Wire(self._listener.accept()[0]), time.monotonic()))
                return
        except TimeoutError:
            return
        except OSError:  # Gone again, or we are out of descriptors until another goes.
            pass
        time.sleep(_POLL_SECONDS)

    def _name_of(self, arrival: _Arrival) -> str | None:
        wire = arrival.wire
        if wire.receive(0):
            arrival.last_heard = time.monotonic()
        quiet = time.monotonic() - arrival.last_heard
        name, terminator, rest = wire.pending.replace(b"\n", b"\0").partition(b"\0")
        if len(name) <= MOST_NAME_BYTES and (terminator or (name and quiet > _QUIET_SECONDS)):
            self._arrivals.remove(arrival)
            wire.pending = rest
            return decoded(name, western=False) or name.decode(errors="replace")
        if len(name) > MOST_NAME_BYTES or wire.is_closed or quiet > MOVE_SECONDS:
            _log.warning(
                "Dropped a connection that sent no name of up to %d bytes.", MOST_NAME_BYTES
            )
            self._arrivals.remove(arrival)
            wire.close()
        return None

    def close(self) -> None:
        self._listener.close()
        for arrival in self._arrivals:
            arrival.wire.close()
