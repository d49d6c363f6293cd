"""A real `ewn web`, in a process of its own."""

import re

from support import EWN, start


class Server:
    def __init__(self, tables, state):
        self.environment = {"EWN_TABLES": str(tables), "EWN_STATE": str(state)}
        self._start(port=0)

    def _start(self, port):
        self._process = start(*EWN, "web", "--port", port, env=self.environment, stderr=None)
        self.url, self.port = re.search(
            r"(http://\S+:(\d+))/", self._process.stdout.readline()
        ).groups()

    def kill(self):
        self._process.kill()
        self._process.communicate()

    def restart(self):
        self.kill()
        self._start(self.port)
