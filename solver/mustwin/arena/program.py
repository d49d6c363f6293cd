"""Another program that answers in lines. Its faults are forfeits."""

import contextlib
import queue
import subprocess
import threading
from collections.abc import Callable

from mustwin.arena.referee import Forfeit, ForfeitError
from mustwin.core.process import Child


class Program:
    def __init__(
        self,
        words: list[str],
        most_line_bytes: int,
        most_replies: int,
        is_remark: Callable[[bytes], bool] = lambda line: False,
    ) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        try:
            self._child = Child(words, stdin=pipe, stdout=pipe, stderr=nowhere)
        except OSError as error:
            raise ForfeitError(Forfeit.CRASH, f"could not be started: {error.strerror}") from None
        self._most_line_bytes = most_line_bytes
        self._replies: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._read, args=(most_replies, is_remark), daemon=True).start()

    def _read(self, most_replies: int, is_remark: Callable[[bytes], bool]) -> None:
        """A thread gives timeouts on Windows too. It keeps no more than a game can need."""
        assert self._child.process.stdout
        with self._child.process.stdout as output:
            while most_replies and (line := output.readline(self._most_line_bytes + 1)):
                if not is_remark(line):
                    self._replies.put(line)
                    most_replies -= 1
        self._replies.put(b"")

    def tell(self, command: str) -> None:
        """If the program has gone, the next `ask` says so."""
        assert self._child.process.stdin
        with contextlib.suppress(OSError):
            self._child.process.stdin.write(f"{command}\n".encode())

    def ask(self, command: str, seconds: float) -> bytes:
        asked, process = f"'{command.split()[0]}'", self._child.process
        self.tell(command)
        try:
            line = self._replies.get(timeout=max(seconds, 0))
        except queue.Empty:
            detail = f"did not answer {asked} in {seconds:.3g} s"
            raise ForfeitError(Forfeit.TIMEOUT, detail) from None
        if not line:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
            detail = f"ended with status {process.returncode} when asked {asked}"
            raise ForfeitError(Forfeit.CRASH, detail)
        if len(line) > self._most_line_bytes:
            detail = f"sent a line of more than {self._most_line_bytes} bytes"
            raise ForfeitError(Forfeit.ILLEGAL_MOVE, detail)
        return line

    def stop(self, farewell: str) -> None:
        self.tell(farewell)
        self._child.stop(grace_seconds=0.2)
        if self._child.process.stdin:
            self._child.process.stdin.close()
