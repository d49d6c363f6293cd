"""The sequential test and the interval, where one player forfeits now and then."""

import math
import random

import pytest

from mustwin.arena.pairing import Played
from mustwin.arena.referee import MOST_LUCK, Game, Outcome
from mustwin.arena.sprt import Sprt
from mustwin.arena.statistics import Tally, estimate


def score_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def pair(chance, mean, by_forfeit, has_luck):
    """One game in 25 is forfeited. Without luck, the others are nearly alike."""
    usual = (mean - 0.04 * by_forfeit) / 0.96
    played = (chance.gauss(usual, 0.02) if has_luck else chance.random() < usual for _ in range(2))
    return [by_forfeit if chance.random() < 0.04 else score for score in played]


@pytest.mark.parametrize(("has_luck", "elo1"), [(True, 10), (False, 60)])
@pytest.mark.parametrize("is_stronger", [False, True])
def test_forfeits_do_not_make_the_test_accept_the_wrong_difference(has_luck, elo1, is_stronger):
    chance, truth, wrong = random.Random(1), elo1 * is_stronger, 0
    for _ in range(200):
        test = Sprt(0, elo1, has_luck)
        while test.accepted is None:
            test.add(sum(pair(chance, score_of(truth), is_stronger, has_luck)) / 2)
        wrong += test.accepted != truth
    assert wrong <= 14  # At 5%, nine runs in ten would have no more.


@pytest.mark.parametrize("has_luck", [False, True])
def test_a_bet_against_the_truth_is_fair_even_on_the_most_extreme_scores(has_luck):
    """That is all that the guarantee rests on. Like pairs have first made the bets large."""
    least, most = -MOST_LUCK * has_luck, 1 + MOST_LUCK * has_luck
    for side, truth in enumerate((score_of(-20), score_of(100))):
        capitals = []
        for last in (least, most):
            test = Sprt(-20, 100, has_luck)
            for score in [truth] * 5 + [last]:
                test.add(score)
            capitals.append(math.exp(test._log_capitals[side]))
        share = (truth - least) / (most - least)
        assert (1 - share) * capitals[0] + share * capitals[1] == pytest.approx(1)
        assert min(capitals) == pytest.approx(0.1)


def test_pairs_count_in_the_order_of_their_numbers_and_a_verdict_is_final():
    """Workers finish short games first, and forfeited games are short."""
    tally = Tally("ab", False, Sprt(0, 100, False))

    def finish(numbers, is_won):
        for number in numbers:
            for swapped in (False, True):
                game = Game(0, None, [], None, None, Outcome(int(swapped == is_won), "goal"), 0)
                tally.add(Played(number, swapped, game))

    finish(range(20, 60), is_won=False)
    assert tally.sprt.accepted is None
    finish(range(20), is_won=True)
    assert tally.sprt.accepted == 100


def test_an_interval_allows_for_forfeits_that_have_not_shown():
    chance = random.Random(1)
    intervals = (estimate([pair(chance, 0.5, 0, True) for _ in range(20)]) for _ in range(500))
    assert sum(abs(mean - 0.5) > margin for mean, margin in intervals) <= 25


def test_the_interval_holds_where_the_test_has_stopped():
    """Between the two hypotheses, it stops just when the score has strayed."""
    chance, truth, misses = random.Random(1), score_of(20), 0
    games = [Game(0, None, [], None, None, Outcome(winner, "goal"), 0) for winner in (0, 1)]
    for _ in range(200):
        tally = Tally("ab", False, Sprt(0, 40, False))
        while tally.sprt.accepted is None:
            number, swapped = divmod(tally.games, 2)
            tally.add(Played(number, bool(swapped), games[(chance.random() < truth) == swapped]))
        report = tally.to_dict()
        misses += abs(report["score"] - truth) > report["margin"]
    assert misses <= 10
