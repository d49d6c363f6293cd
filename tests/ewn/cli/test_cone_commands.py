"""`solve --dry-run`, `--memory`, Ctrl-C in a pass, and `review --exact`."""

import os
import signal
import tracemalloc
from pathlib import Path

import pytest

from mustwin.ewn import open_tables, solve
from mustwin.ewn.search.cone.retrograde import Cone
from mustwin.ewn.search.root import Root
from references import played
from support import EWN, START, TWO_V_THREE, ewn, finish, start

EIGHT = played(8)[2]  # 2.2e9 entries.


@pytest.fixture(autouse=True)
def _tables(_no_users_tables, monkeypatch, coarse_folder):
    monkeypatch.setenv("EWN_TABLES", str(coarse_folder))


def test_a_dry_run_predicts_and_solves_nothing(monkeypatch):
    monkeypatch.delattr(Cone, "solve")
    rows = f"{TWO_V_THREE}\n{EIGHT.position}\n{START}\n".encode()
    table, eight, opening = ewn("solve", "--file", "-", "--dry-run", "--json", stdin=rows).objects
    assert (table["seconds"], table["bytes"], table["fits"]) == (0, 0, True)
    assert (eight["fits"], 0.5e9 < eight["bytes"] < 1e9) == (True, True)
    assert (opening["fits"], opening["seconds"] > 1000 * eight["seconds"]) == (False, True)
    for limit in (("--memory", 0.5), ("--seconds", 0.01)):
        assert "does not fit" in ewn("solve", EIGHT.position, "--dry-run", *limit).out
    assert ewn("solve", EIGHT.position, "--dry-run", "--fraction").status == 2


def test_too_little_memory_is_told_with_what_would_do():
    result = ewn("solve", EIGHT.position, "--memory", 0.002, "--json")
    assert (result.json["source"], "add --memory 1." in result.err) == ("bounded", True)
    assert result.json["bounds"][0] <= EIGHT.value <= result.json["bounds"][1]


def test_the_memory_that_a_dry_run_names_is_enough():
    ask = ("solve", ".1.../...../.6f2a/..be./..... b", "--dry-run", "--json", "--memory")
    needed = ewn(*ask, 0.01).json["bytes"]
    assert [ewn(*ask, needed * n / 1e9).json["fits"] for n in (0.99, 1.01)] == [False, True]


def test_a_refused_cone_holds_no_memory():
    planned, refused = (Cone([Root(EIGHT.position, None)], 16, 1) for _ in range(2))
    too_little = planned.bytes - 1
    tracemalloc.start()
    assert not refused.fits(too_little)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < peak / 20


def test_the_answer_is_the_same_on_any_threads():
    answers = [ewn("solve", played(7)[0].position, "--json", "--jobs", n).json for n in (1, 3)]
    assert answers[0] == answers[1]
    assert answers[0]["source"] == "solved"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_in_a_pass_gives_the_bounds_so_far():
    script = "from mustwin.core import progress as p; p._SECONDS_BETWEEN_LINES = 0\n"
    script += "from mustwin.ewn.cli import main; main()"
    process = start(EWN[0], "-c", script, "solve", played(8)[6].position, "--json", "--jobs", 2)
    while "Solving" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    result = finish(process)
    assert (result.status, result.json["source"], "100%" in result.err) == (130, "bounded", False)


def test_an_exact_review_solves_the_ending_in_one_pass(monkeypatch):
    ewn("match", "greedy", "random", "--games", 1, "--no-luck", "--seed", 3, "--records", "games")
    passes, run = [], Cone.solve
    monkeypatch.setattr(Cone, "solve", lambda cone, *rest: passes.append(cone) or run(cone, *rest))
    options = (Path("games"), "--depth", 1, "--json")
    moves = ewn("review", *options, "--exact", "--memory", 0.1).json["moves"]
    sources = [move["source"] for move in moves]
    first = sources.index("solved")
    assert (len(passes), set(sources[first:]) <= {"solved", "table"}) == (1, True)
    assert ewn("review", *options).json["moves"][first]["source"] == "search"
    before = ewn("solve", moves[first - 1]["position"], "--dry-run", "--memory", 0.1, "--json")
    assert not before.json["fits"]
    for move in moves[first:]:
        alone = solve(move["position"], move["die"], tables=open_tables())
        assert (move["exact"], move["best_value"]) == (True, pytest.approx(alone.value, abs=1e-4))
