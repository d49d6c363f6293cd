"""Every game that a player has seen end is saved and counted, however the run is stopped."""

import os
import signal
import time
from pathlib import Path

import filelock
import pytest

from support import EWN, finish, start

_COUNTING_BOT = """
class Bot:
    def choose(self, position, die, limit):
        self.last = position.play(move := position.legal_moves(die)[0])
        return move
    def end_game(self):
        if self.last.winner:
            with open("won", "a") as file:
                file.write("x")
"""
_PARENT_BOT = """
import glob, subprocess, sys, time
CHILD = '''
import filelock, time, uuid
with filelock.FileLock(f"lock.{(name := uuid.uuid4())}"):
    open(f"child.{name}", "w").close()
    print(flush=True)
    time.sleep(60)
'''
class Bot:
    def __init__(self):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.child = subprocess.Popen([sys.executable, "-c", CHILD], **streams)
        self.child.stdout.readline()
    def choose(self, position, die, limit):
        while len(glob.glob("child.*")) < 2:
            time.sleep(0.01)
        return position.legal_moves(die)[0]
    def close(self):
        self.child.kill()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize(("trust", "games"), [(["--trusted"], 600), ([], 30)])
def test_a_stopped_parallel_run_keeps_its_finished_games(name, trust, games):
    Path("bot.py").write_text(_COUNTING_BOT)
    players, won = ["python:class=bot.py:Bot"] * 2, Path("won")
    options = ("--games", 10**6, "--jobs", 2, "--no-luck", "--records", "records", "--json")
    process = start(*EWN, "tournament", *players, *options, *trust, start_new_session=True)
    while not won.exists() or won.stat().st_size < games:
        assert process.poll() is None, finish(process)
        time.sleep(0.01)
    os.killpg(process.pid, getattr(signal, name))
    result, saved = finish(process), len(list(Path("records").glob("*.txt")))
    if name == "SIGKILL":  # One game of each worker may be on its way, and one being saved.
        assert 0 <= won.stat().st_size - saved <= 3
    else:
        assert (result.status, "Traceback" in result.err) == (130, False)
        assert won.stat().st_size == saved == result.json["games"]


def test_what_a_player_has_started_ends_with_a_parallel_match():
    Path("bot.py").write_text(_PARENT_BOT)
    options = ("--games", 5000, "--sprt", "0,200", "--jobs", 2, "--no-luck", "--no-records")
    assert finish(start(*EWN, "match", "python:class=bot.py:Bot", "greedy", *options)).status == 0
    children = list(Path().glob("child.*"))
    assert len(children) >= 2
    for child in children:  # Locks show who lives, as Windows soon gives a process's number away.
        with filelock.FileLock(f"lock{child.suffix}", timeout=10) as lock:
            assert lock.is_locked
