"""The cone solver, against the tables, the fraction solver and the search."""

import random
import threading
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from mustwin.core.deadline import Deadline
from mustwin.ewn import BadInputError, Position, analyse, make_player, open_tables, solve
from mustwin.ewn.search.cone import retrograde, schedule
from mustwin.ewn.search.cone.armies import Armies, count_armies
from mustwin.ewn.search.cone.retrograde import Cone
from mustwin.ewn.search.root import Root, sides_of
from mustwin.ewn.search.state import CERTAIN
from references import played, references
from support import START, positions

SEVEN = played(7)[0]


def cone_of(*game, bits=16, jobs=1):
    return Cone([Root(position, None) for position in game], bits, jobs)


def random_game(position, seed):
    chance, game = random.Random(seed), []
    while not position.winner:
        game.append(position)
        position = position.play(chance.choice(position.legal_moves()))
    return game


@pytest.mark.parametrize(("folder", "bits"), [("coarse_folder", 16), ("fine_folder", 32)])
def test_every_move_of_a_game_has_exactly_the_value_that_the_tables_hold(folder, bits, request):
    tables = open_tables(request.getfixturevalue(folder))

    @settings(max_examples=50)
    @given(positions(sizes=(3,), most_stones=6) | positions(most_stones=5), strategies.integers())
    def check(start, seed):
        game = random_game(start, seed)
        found = cone_of(*game, bits=bits).solve(Deadline(None))
        for position, values in zip(game, found, strict=True):
            stored = {option.move: option.value for option in tables.probe(position).moves}
            assert {move: v / CERTAIN for move, v in values.items()} == pytest.approx(
                stored, abs=1e-13
            )

    check()


@settings(max_examples=40)
@given(positions(sizes=(3, 4), most_stones=5), strategies.sampled_from([16, 32]))
def test_the_error_bound_holds_against_fractions_and_certainty_is_exact(position, bits):
    cone = cone_of(position, bits=bits)
    for move, value in cone.solve(Deadline(None))[0].items():
        after = position.play(move)
        exact = Fraction(1) if after.winner else 1 - solve(after, fraction=True).fraction
        assert abs(Fraction(value, CERTAIN) - exact) <= cone.error
        assert (value in (0, CERTAIN)) == (exact in (0, 1))


@settings(max_examples=30)
@given(positions(sizes=(3, 4)))
def test_armies_are_counted_without_listing_them_and_lead_only_to_earlier_ones(position):
    side = sides_of(position)[0]
    if count_armies(position.size, side) < 100_000:
        armies = Armies(position.size, side)
        assert len(armies) == count_armies(position.size, side)
        assert (armies.stones()["moves"][1:].max(axis=(1, 2)) < np.arange(1, len(armies))).all()


def test_neither_threads_nor_the_order_of_waves_change_a_value(monkeypatch):
    alone = cone_of(SEVEN.position).solve(Deadline(None))
    monkeypatch.setattr(retrograde, "_ENTRIES_A_TASK", 1)
    monkeypatch.setattr(schedule, "_ARMIES_FOR_THIN_WAVES", 0)
    counted, cone = [], cone_of(SEVEN.position, jobs=5)
    assert cone.solve(Deadline(None), counted.append) == alone
    assert sum(counted) == cone.entries


def test_memory_is_reused_and_foreseen():
    for row in played(8)[2:4]:
        cone = cone_of(row.position)
        assert cone.entries == pytest.approx(row.cone, rel=0.05)
        guess = cone.bytes
        assert cone.fits(guess)
        assert 0.7 * guess < cone.bytes < cone.entries / 2  # All entries would take two bytes each.


def test_a_pass_that_must_stop_does_so_after_the_strips_in_hand():
    counted, cone = [], cone_of(SEVEN.position, jobs=2)
    assert cone.solve(lambda: len(counted) >= 3, counted.append) is None
    assert sum(counted) < cone.entries / 10


def test_positions_from_play_are_solved_to_their_known_values(coarse_folder):
    tables = open_tables(coarse_folder)
    for row in [*played(6)[:20], *played(7)[:6], min(played(8), key=lambda row: row.cone)]:
        answer = solve(row.position, tables=tables)
        assert (answer.source, answer.value) == ("solved", pytest.approx(row.value, abs=1e-4))
        assert answer.bounds[1] - answer.bounds[0] < 1e-3


def test_at_32_bits_the_cone_agrees_with_the_reference_rows(fine_folder, monkeypatch):
    monkeypatch.setattr("mustwin.ewn.search.solver.trial_slices", lambda cone: 0)
    tables = open_tables(fine_folder)
    for row in references("6-stones")[::20]:
        answer = solve(row.position, tables=tables)
        assert row.error_of(answer) < 2e-8
        assert answer.bounds[1] - answer.bounds[0] < 2e-7


@pytest.fixture
def passes(monkeypatch):
    """The cones that have been started."""
    started, run = [], Cone.solve
    monkeypatch.setattr(Cone, "solve", lambda cone, *rest: started.append(cone) or run(cone, *rest))
    return started


def test_the_search_keeps_easy_positions_and_all_that_the_cone_cannot_do(coarse_folder, passes):
    tables = open_tables(coarse_folder)
    nearly_won = "..a../bc.../d..../...12/...3. r"
    assert solve(nearly_won, tables=tables).source == "solved"
    assert solve(played(6)[0].position).bounds[0] == pytest.approx(played(6)[0].value, abs=1e-4)
    assert solve(played(8)[2].position, tables=tables, seconds=0.05).source == "bounded"
    assert solve(SEVEN.position, tables=tables, memory=1e6, seconds=0.5).source == "bounded"
    assert solve(START, tables=tables, seconds=0.05).source == "bounded"
    assert passes == []


def test_what_the_machine_has_not_free_is_never_started(monkeypatch):
    cone, memory = cone_of(SEVEN.position), retrograde.system_memory()._replace(free=1e7)
    assert cone.fits(1e9)
    monkeypatch.setattr(retrograde, "system_memory", lambda: memory)
    assert (cone.fits(1e9), cone.solve(Deadline(None))) == (False, None)


def test_analyse_and_best_use_the_cone_where_it_fits_their_limit(coarse_folder, passes):
    tables = open_tables(coarse_folder)
    answer = analyse(SEVEN.position, tables=tables, seconds=60)
    assert (answer.source, answer.value) == ("solved", pytest.approx(SEVEN.value, abs=1e-4))
    assert analyse(SEVEN.position, tables=tables, depth=9, jobs=1) == answer
    assert len(passes) == 2
    player = make_player("best:seconds=60,jobs=1", tables)
    best = next(option.move for option in answer.moves if 3 in option.dice)
    assert (player.choose(SEVEN.position, 3), player.source) == (best, "solved")
    assert analyse(SEVEN.position, tables=tables, depth=3).source == "search"


def test_passes_on_several_threads_do_not_disturb_each_other():
    rows, found = played(6)[:4], {}

    def run(position):
        found[position] = cone_of(position, jobs=2).solve(Deadline(None))

    threads = [threading.Thread(target=run, args=(row.position,)) for row in rows]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert found == {row.position: cone_of(row.position).solve(Deadline(None)) for row in rows}


@pytest.mark.parametrize("jobs", [0, 1.5, "2"])
def test_bad_jobs_are_refused(jobs):
    with pytest.raises(BadInputError, match="jobs"):
        solve(Position.parse(START), jobs=jobs)
