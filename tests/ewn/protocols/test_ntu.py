import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from support import EWN, command_text, ewn, finish, posix_only, start

# Fails in its first game as told, and is our own engine after that.
_ENGINE = """
import os, subprocess, sys, time
if os.path.exists("pids"):
    from mustwin.ewn.cli import main
    sys.argv[1:] = ["engine", "--player", "random"]
    main()
sleep = [sys.executable, "-c", "import time; time.sleep(99)"]
helper = subprocess.Popen(sleep, stdout=subprocess.DEVNULL)
with open("pids", "w") as file:
    file.write(f"{os.getpid()} {helper.pid}")
for line in sys.stdin:
    if line.startswith("get"):
        open("asked", "w").close()
        exec(sys.argv[1])
    else:
        print(1, flush=True)
"""


def faulty_engine(fault):
    Path("engine.py").write_text(_ENGINE)
    return "engine:command=" + command_text(sys.executable, "engine.py", fault)


def survivors():
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids, deadline = list(map(int, Path("pids").read_text().split())), time.monotonic() + 10
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(is_alive, pids))


def test_the_engine_answers_each_command_with_one_line():
    dialogue = [
        ("name", "mustwin"),
        ("time_setting 240", "1"),
        ("board_setting 5 6 2", "1"),
        ("get R 5 0 0 0 0 0 A5 0 0 0 0 D4 0", "D4 E5"),
        ("get B 1 B2 0 0 0 0 0 0 0 0 0 0 E1\r", "B2 A1"),
        ("get B 9 0", "error: 'get B 9 0' is not a whole command"),
        ("get R 1 B2 0 0 0 0 0 B2 0 0 0 0 0", "error: two stones stand on B2"),
    ]
    commands = "".join(f"{command}\n" for command, _ in dialogue) + "ini B\nexit\nname\n"
    result = ewn("engine", "--player", "greedy", stdin=commands.encode())
    *replies, setup = result.out.splitlines()
    assert (result.status, replies) == (0, [reply for _, reply in dialogue])
    assert sorted(setup.split()) == ["C5", "D4", "D5", "E3", "E4", "E5"]
    assert ewn("engine", "--player", "greedy", stdin=b"x" * 5000).status == 2


def test_our_engine_plays_through_a_match_on_several_jobs():
    engine = "engine:command=" + command_text(*EWN, "engine", "--player", "greedy")
    options = ("--games", 4, "--jobs", 2, "--setups", "chosen", "--no-luck", "--json")
    report = finish(start(*EWN, "match", engine, "random", *options)).json
    assert (report["games"], report["forfeits"]) == (4, 0)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("os._exit(1)", "crash"),
        ("time.sleep(99)", "timeout"),
        ("print('A1 E5', flush=True)", "illegal move"),
        ("print('x' * 10**7, flush=True)", "illegal move"),
    ],
)
def test_a_faulty_engine_forfeits_one_game_and_leaves_no_process(fault, reason):
    options = ("--games", 2, "--jobs", 1, "--move-seconds", 1, "--no-luck", "--json")
    report = ewn("match", faulty_engine(fault), "random", *options).json
    assert (report["forfeits"], report["reasons"][reason]) == (1, 1)
    assert survivors() == []


@pytest.mark.parametrize(
    ("name", "jobs"),
    [
        ("SIGTERM", 1),  # On Windows it kills outright.
        ("SIGTERM", 2),
        pytest.param("SIGINT", 2, marks=posix_only),
        pytest.param("SIGKILL", 2, marks=posix_only),
    ],
)
def test_no_engine_outlives_a_run_that_is_stopped(name, jobs):
    engine = faulty_engine("time.sleep(99)")
    process = start(*EWN, "match", engine, "random", "--games", 4, "--jobs", jobs, "--no-luck")
    while not Path("asked").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(getattr(signal, name))
    finish(process)
    assert survivors() == []
