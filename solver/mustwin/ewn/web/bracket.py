"""Lays out a tournament's ties as a bracket, with its byes and its open places."""

from typing import Any


def rounds_of(summary: dict[str, Any]) -> list[list[dict[str, Any]]]:
    """Each round's ties. A name is None for a bye, or for a winner who is not yet known."""
    from mustwin.arena.tournament import bracket  # Slow to import.

    if not summary["knockout"]:
        return []
    names, top = [row["name"] for row in summary["standings"]], summary["top"]
    places = [names[rank] if rank < top else None for rank in bracket(top)]
    rounds: list[list[dict[str, Any]]] = []
    while len(places) > 1:
        played = [tie for tie in summary["knockout"] if tie["round_of"] == len(places)]
        pairs = zip(places[::2], places[1::2], strict=True)
        rounds.append([_tie(pair, played, is_bye=not rounds and None in pair) for pair in pairs])
        places = [tie["winner"] for tie in rounds[-1]]
    return rounds


def _tie(names: tuple[Any, Any], played: list[dict[str, Any]], is_bye: bool) -> dict[str, Any]:
    wins = {player["name"]: player["wins"] for tie in played for player in tie["players"]}
    through = names if is_bye else [tie["winner"] for tie in played]
    return {
        "players": [{"name": name, "wins": wins.get(name)} for name in names],
        "winner": next((name for name in names if name and name in through), None),
        "is_bye": is_bye,
    }
