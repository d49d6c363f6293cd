"""Advice on set-ups, for people."""

from typing import Any

from mustwin._core.command import columns
from mustwin.ewn._setups import read_setup, starting_position
from mustwin.ewn.cli._answer_text import board_text

_SIDE_BY_SIDE = 8
_BEST_SHOWN, _WORST_SHOWN = 8, 4


def advice_text(report: dict[str, Any]) -> str:
    ranking, against = report["ranking"], report["against"]
    rows = [(row["setup"], f"~{row['value']:.1%}") for row in ranking]
    parts = [
        f"As the {report['side']} mover {f'against {against}' if against else 'at equilibrium'}, "
        f"you win ~{report['value']:.1%} (an estimate, from a search to depth {report['depth']})."
    ]
    if against:
        best, is_first = report["setups"][0]["setup"], report["side"] == "first"
        start = starting_position(read_setup(best), read_setup(against), is_first)
        parts += [f"The best reply is {best}, shown as red:", board_text(start)]
    else:
        mix = [(row["setup"], f"{row['weight']:.1%}") for row in report["setups"]]
        parts += ["Draw your set-up from these, with these weights:", _corners(mix)]
    opponent = against or "a random set-up"
    parts += [f"The best against {opponent}:", _corners(rows[:_BEST_SHOWN])]
    parts += ["The worst:", _corners(rows[-_WORST_SHOWN:])]
    return "\n\n".join([*parts, "These are red's corner. For blue, turn the board half round."])


def _corners(captioned: list[tuple[str, str]]) -> str:
    blocks = []
    for start in range(0, len(captioned), _SIDE_BY_SIDE):
        drawn = [_corner(*pair) for pair in captioned[start : start + _SIDE_BY_SIDE]]
        blocks.append(columns(list(zip(*drawn, strict=True)), "<" * len(drawn)))
    return "\n\n".join(blocks)


def _corner(setup: str, caption: str) -> list[str]:
    rows = (" ".join(numbers.ljust(3, ".")) for numbers in (setup[:3], setup[3:5], setup[5:]))
    return [*rows, f"{setup} ", caption]
