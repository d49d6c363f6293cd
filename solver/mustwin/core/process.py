"""Another program, which ends when we do, with all that it has started."""

import contextlib
import os
import shlex
import shutil
import subprocess
from typing import Any

import psutil

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted

# Its input closes even if we are killed outright.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


def split_command(command: str) -> list[str]:
    """As a shell would split it, though no shell runs it."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise BadInputError(f"Cannot read the command {quoted(command)}: {error}.") from None
    if not words or shutil.which(words[0]) is None:
        raise BadInputError(f"The command {quoted(command)} names no program that can be run.")
    return words


class Child:
    def __init__(self, words: list[str], **streams: Any) -> None:
        self.process = subprocess.Popen(words, start_new_session=True, bufsize=0, **streams)
        self._watchdog = None
        if os.name == "posix":
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(self.process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def stop(self, grace_seconds: float = 0) -> None:
        family = []
        with contextlib.suppress(psutil.Error):
            if self.process.returncode is None:
                family = psutil.Process(self.process.pid).children(recursive=True)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_seconds)
        if self._watchdog:
            self._watchdog.communicate()
        for member in (self.process, *family):
            with contextlib.suppress(psutil.Error, OSError):
                member.kill()
        self.process.wait()
