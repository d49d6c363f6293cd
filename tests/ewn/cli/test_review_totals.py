import re

import pytest

from bots import bot, once
from support import ewn


def test_each_players_totals_are_the_sums_over_their_games():
    players = ("greedy:name=Ann", bot("bot.py", once("1 / 0")) + ",name=Bob", "random:name=Cy")
    options = ("--games", 2, "--jobs", 1, "--no-luck", "--seed", 1, "--records", "out", "--json")
    standings = ewn("tournament", *players, *options).json["standings"]
    review = ("review", "out", "--depth", 1)
    games, totals = ewn(*review, "--json").objects, ewn(*review, "--totals", "--json").json
    assert len(games) == totals["games"] == 6
    wins = {player["name"]: player["wins"] for player in totals["players"]}
    assert wins == {row["name"]: row["points"] for row in standings}
    text = ewn(*review).out.partition("Totals over 6 games")[2]
    for player in totals["players"]:
        sides = [(g, c) for g in games for c in ("red", "blue") if g[c]["name"] == player["name"]]
        moves = [move for game, c in sides for move in game["moves"] if move["colour"] == c]
        assert (player["games"], player["moves"]) == (4, len(moves))
        assert player["loss"] == pytest.approx(sum(m["loss"] for m in moves) / len(moves))
        assert player["luck"] == pytest.approx(sum(game[c]["luck"] for game, c in sides))
        best = sum(move["move"] == move["best_move"] for move in moves)
        assert player["best_share"] == best / len(moves)
        assert re.search(rf"{player['name']} .* ~{100 * player['loss']:.2f} \+-", text)
