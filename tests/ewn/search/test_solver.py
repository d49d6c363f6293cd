import os
import signal
import time
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings

from mustwin.ewn import BadInputError, GameOverError, Position, open_tables, solve
from mustwin.ewn.search import fraction, solver
from references import reference_rows, references
from support import EWN, START, TWO_V_THREE, ewn, finish, positions, start

MIDGAME = references("midgame")


@cache
def plain_fraction(position):
    if position.winner:
        return Fraction(0)
    best = (
        max(1 - plain_fraction(position.play(move)) for move in position.legal_moves(die))
        for die in range(1, 7)
    )
    return sum(best) / 6


def test_without_tables_values_are_exact():
    for row in [*references("2-to-5-stones", "small-boards")[::2], *references("6-stones")[::4]]:
        answer = solve(row.position)
        assert (answer.source, row.error_of(answer) < 1e-12) == ("solved", True)
        assert answer.bounds[1] - answer.bounds[0] < 1e-14


@pytest.mark.parametrize(("folder", "tolerance"), [("coarse_folder", 5e-5), ("fine_folder", 2e-8)])
def test_with_tables_values_have_the_tables_error(folder, tolerance, request):
    tables = open_tables(request.getfixturevalue(folder))
    for row in [*references("6-stones")[::4], *MIDGAME[::40]]:
        answer = solve(row.position, tables=tables)
        assert (answer.source, row.error_of(answer) <= tolerance) == ("solved", True)
    assert solve(TWO_V_THREE, tables=tables).source == "table"


def test_a_partial_set_of_tables_serves_as_far_as_it_goes(small_folder):
    answer = solve(TWO_V_THREE, tables=open_tables(small_folder))
    assert answer.source == "solved"
    assert answer.bounds[0] < solve(TWO_V_THREE).value - 1e-5 < answer.bounds[1]


def test_fractions_are_those_of_the_reference():
    for row in reference_rows("fractions.tsv"):
        assert solve(row["position"], fraction=True).fraction == Fraction(row["fraction"])


def test_fractions_survive_the_solvers_rounding(monkeypatch):
    """As in games too long for 64 bits: no value that the solver gives is taken as it is."""
    monkeypatch.setattr(fraction, "EXACT_PLIES", 0)
    for row in reference_rows("fractions.tsv")[::3]:
        assert solve(row["position"], fraction=True).fraction == Fraction(row["fraction"])


@settings(max_examples=40)
@given(positions(sizes=(3,), most_stones=5))
def test_a_roll_gives_the_fraction_of_its_best_move(position):
    best = max(1 - plain_fraction(position.play(move)) for move in position.legal_moves(2))
    answer = solve(position, die=2, fraction=True)
    assert (answer.fraction, answer.value) == (best, pytest.approx(float(best), abs=1e-15))


def after_slices(monkeypatch, position, slices, **options):
    """Counts in place of the clock."""
    calls = iter(range(slices))
    monkeypatch.setattr(solver, "Deadline", lambda _: lambda: next(calls, None) is None)
    return solve(position, seconds=1e-3, **options)


def test_bounds_are_true_and_never_called_exact(monkeypatch, coarse_folder):
    bounded = 0
    for tables in (None, open_tables(coarse_folder)):
        for row in MIDGAME[::12]:
            for slices in (0, 3, 15):
                answer = after_slices(monkeypatch, row.position, slices, tables=tables)
                assert (answer.value is None) == (answer.source == "bounded")
                if answer.value is None:
                    row.error_of(answer)
                    bounded += answer.bounds != (0, 1)
    assert bounded > 20


def test_bounds_tighten_with_time_even_at_the_start(monkeypatch):
    (low, high), (later_low, later_high) = (
        after_slices(monkeypatch, START, slices).bounds for slices in (20, 500)
    )
    assert low < later_low < later_high < high


def test_a_win_at_once_is_solved_even_if_the_other_moves_are_not(monkeypatch):
    answer = after_slices(monkeypatch, "23.../45.../6...f/.e.1./.dcb. r", 3, die=1)
    assert (answer.source, answer.value, answer.moves[-1].value) == ("solved", 1, None)


def test_too_little_memory_gives_bounds():
    row = max(MIDGAME[:10], key=lambda row: len(row.moves))
    answer = solve(row.position, memory=1e6)
    row.error_of(answer)
    assert (answer.source, answer.value, answer.bounds[0] > 0) == ("bounded", None, True)


@pytest.mark.parametrize(
    "options", [{"seconds": 0}, {"seconds": float("nan")}, {"memory": 10}, {"die": 7}]
)
def test_bad_limits_are_refused(options):
    with pytest.raises(BadInputError):
        solve(START, **options)


def test_a_finished_game_is_refused():
    with pytest.raises(GameOverError):
        solve(Position.parse(".../.a./..1 b"))


def test_the_command_answers_a_file_in_order_on_several_jobs():
    rows = reference_rows("fractions.tsv")[:12]
    text = "\n".join([row["position"] for row in rows] + ["1../..a r"])
    result = ewn("solve", "--file", "-", "--fraction", "--json", "--jobs", 3, stdin=text.encode())
    assert [o.get("fraction") for o in result.objects] == [r["fraction"] for r in rows] + [None]
    assert (result.status, result.objects[-1]["line"]) == (2, 13)


def test_running_out_of_time_is_no_failure():
    result = ewn("solve", START, "--seconds", 0.05, "--json")
    assert (result.status, result.json["source"], result.json["value"]) == (0, "bounded", None)
    assert "proven bounds; not solved" in ewn("solve", START, "--seconds", 0.05).out


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_prints_the_bounds_so_far(tmp_path):
    (tmp_path / "rows").write_text(f"{TWO_V_THREE}\n{START}\n")
    process = start(*EWN, "solve", "--file", tmp_path / "rows", "--json")
    assert '"solved"' in process.stdout.readline()
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    result = finish(process)
    assert (result.status, result.json["source"]) == (130, "bounded")
