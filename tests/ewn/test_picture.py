"""Pictures of positions and answers."""

from xml.etree import ElementTree

import pytest
from hypothesis import given

from mustwin.ewn import BadInputError, Position, analyse, bound, open_tables, solve
from support import START, TWO_V_THREE, ewn, positions

SEVEN = "...../21f../.4eb./...../..a.. r"


def shapes(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def caption(svg):
    return [text.text for text in shapes(svg, "text") if len(text.text) > 1]


@given(positions())
def test_the_board_can_be_read_back_from_its_picture(position):
    svg, cells = position._repr_svg_(), bytearray(len(position.cells))
    round_ones = {(int(c.get("cy")) // 60, int(c.get("cx")) // 60) for c in shapes(svg, "circle")}
    for text in shapes(svg, "text"):
        if text.get("fill") == "#fff":
            row, column = (int(float(text.get(axis)) // 60) for axis in "yx")
            is_blue = (row, column) not in round_ones
            cells[row * position.size + column] = int(text.text) + 6 * is_blue
    assert Position(bytes(cells), caption(svg) == ["Red to move"]) == position


def test_an_arrow_ends_on_its_moves_target():
    (head,) = shapes(Position.start().to_svg("6|down"), "polygon")
    assert [float(number) // 60 for number in head.get("points").split()[0].split(",")] == [0, 3]
    with pytest.raises(BadInputError, match="illegal"):
        Position.start().to_svg(["7|up"])
    assert caption(Position.parse("a../.../1.. r").to_svg()) == ["Blue has won"]


def test_an_answers_picture_says_how_far_to_trust_it(coarse_folder):
    exact = open_tables(coarse_folder).probe(TWO_V_THREE)._repr_svg_()
    assert caption(exact) == [
        "Red to move wins 91.7%",
        "(from the tables)",
        "Die 1-4: 2|right B4-C4, 94.2%",
        "Die 5-6: 5|rightdown C3xD2, 86.8%",
    ]
    assert [shaft.get("stroke-dasharray") for shaft in shapes(exact, "polyline")] == [None, None]
    guess = analyse(START, 3, depth=1, book=False).to_svg()
    assert caption(guess)[0].startswith("Red has rolled 3, and wins ~")
    assert caption(guess)[1] == "(an estimate: search, depth 1)"
    assert shapes(guess, "polyline")[0].get("stroke-dasharray")
    sampled = caption(bound(SEVEN, samples=2, solve=False, seed=1).to_svg())
    assert ("% to " in sampled[0], "not a proof" in sampled[1]) == (True, True)
    assert caption(solve(START, seconds=0.01).to_svg())[1] == "(proven bounds)"


def test_a_move_that_only_happens_to_come_first_gets_no_arrow():
    for answer in (solve(START, seconds=0.01), bound(SEVEN, die=3, samples=2, solve=False, seed=1)):
        assert shapes(answer.to_svg(), "polyline") == []
        assert caption(answer.to_svg())[2:] == ["The best move is not settled yet"]
    winning = bound("12.../...../..abc/...3./..... r", die=3, samples=2, solve=False, seed=1)
    assert caption(winning.to_svg())[2:] == ["Die 3: 3|rightdown D2-E1, 100%"]


def test_a_command_writes_the_picture(coarse_folder, tmp_path):
    out, options = tmp_path / "board.svg", ("--tables", coarse_folder, "--svg")
    assert ewn("probe", TWO_V_THREE, "--die", 5, *options, out).status == 0
    assert out.read_text() == open_tables(coarse_folder).probe(TWO_V_THREE, 5).to_svg()
    assert ewn("probe", TWO_V_THREE, *options, tmp_path / "board.png").status == 2
    assert ewn("probe", "--file", "-", *options, out).status == 2
