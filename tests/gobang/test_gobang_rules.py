import pytest

from gobang_support import gobang, position_of
from mustwin.core.errors import BadInputError
from mustwin.gobang.rules.board import BLACK, WHITE, Rule, Rules, symmetries
from mustwin.gobang.rules.psq import psq_text, read_psq
from mustwin.gobang.rules.renju import foul
from support import ROOT

RENJU = Rules(rule=Rule.RENJU)


def test_cells_are_read_as_people_type_them():
    rules = Rules(20, 10)
    assert rules.read_cells("a1 I2,t10;b1c1") == (0, 28, 199, 1, 2)
    assert rules.text((0, 28, 199)) == "a1 i2 t10"


@pytest.mark.parametrize(("rules", "count"), [(Rules(), 8), (Rules(6, 5, 4), 4)])
def test_symmetric_lines_share_a_key(rules, count):
    images = {tuple(image[cell] for cell in (0, 1, 9)) for image in symmetries(rules)}
    assert (len(images), {rules.key(line) for line in images}) == (count, {rules.key((9, 1, 0))})
    assert rules.key((1, 0, 9)) != rules.key((0, 1, 9))


@pytest.mark.parametrize(
    ("rule", "first_move", "winner"),
    [
        (Rule.FREESTYLE, "", BLACK),
        (Rule.EXACT, "", None),
        (Rule.EXACT, "o15", None),
        (Rule.RENJU, "o15", WHITE),
    ],
)
def test_who_wins_with_six_in_a_row(rule, first_move, winner):
    moves = f"{first_move} a1 a3 b1 c3 c1 e3 e1 g3 f1 i3 d1"
    assert position_of(moves, Rules(rule=rule)).winner == winner


@pytest.mark.parametrize(
    ("black", "white", "fault"),
    [
        ("f8 g8 h6 h7", "", "a double three"),
        ("e8 g8 h5 h6", "", "a double three"),
        ("f8 g8 h6 h7", "e8", None),
        ("f8 g8 h6 h7", "d8 j8", None),  # No room for a straight four.
        ("f8 g8 h6 h7 c8 l8", "", "a double three"),
        ("f8 g8 h6 h7 c8 k8", "", None),  # Either four would end in an overline.
        ("f8 g8 h6 h7 i5 i6 i7", "d8", None),  # Its only straight four is a double four.
        ("e8 f8 g8 h6 h7", "", None),
        ("e8 f8 g8 h5 h6 h7", "d8 h4", "a double four"),
        ("e8 g8 i8 k8", "", "a double four"),
        ("e8 f8 g8 i8 j8", "", "an overline"),
        ("e8 f8 g8 i8 h6 h7 g7 f6", "", None),  # A five comes first.
    ],
)
def test_what_renju_forbids_on_h8(black, white, fault):
    stones = (set(RENJU.read_cells(cells)) for cells in (black, white))
    assert foul(RENJU, *stones, RENJU.read_cell("h8")) == fault


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["h8", "h8"], "Move 2 is illegal: h8 is taken"),
        (["p1"], "run from a1 to o15"),
        (["--board", "21x20"], "not a board"),
        (["--k", 2], "k is 3 to 8"),
        (["a1 a2 b1 b2 c1", "--k", 3], "black has won"),
        (["--rule", "renju"], "Renju is for matches"),
        (["--minutes", -1], "--minutes"),
        (["--seconds", 1, "--minutes", 1], "either --seconds or --minutes"),
    ],
)
def test_bad_input_is_explained(arguments, cause):
    result = gobang("prove", *arguments)
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_record_is_read_back(tmp_path, encoding):
    position = position_of("h8 a1 b15")
    text = psq_text(position, [0.25], ["黑方", "1,2,3 team"])
    assert "8,8,0\n1,15,0\n2,1,250\n" in text
    (tmp_path / "a.psq").write_text(text, encoding, newline="\r\n")
    assert read_psq(tmp_path / "a.psq", Rules()) == position.line


@pytest.mark.parametrize("mark", ["//", "#", ";"])
def test_a_comment_hides_no_move(tmp_path, mark):
    text = (ROOT / "tests/data/saved/gobang-comment.psq").read_text().replace("//", mark)
    (tmp_path / "a.psq").write_text(f"{mark} mine\n{text}{mark} 1,1,0\n")
    assert read_psq(tmp_path / "a.psq", Rules()) == position_of("h8 h9 i9").line


def test_a_new_tree_takes_its_board_from_the_record(tmp_path):
    text = "Piskvorky 20x20, 11:11, 0\n20,1,0\n"
    (tmp_path / "a.psq").write_text(text, "utf-16-be")
    options = ("--psq", tmp_path / "a.psq", "--encoding", "utf-16-be", "--json")
    report = gobang("tree", tmp_path / "new.h5", *options).json
    assert (report["board"], report["next"]) == ("20x20", {"t20": "unknown"})
    assert "on 20x20, not 15x15" in gobang("tree", tmp_path / "b.h5", *options, "--board", 15).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8,8,0", "not a .psq record"),
        ("Piskvorky 20x20, 11:11, 0\n8,8,0", "on 20x20"),
        ("Piskvorky 15x15, 11:11, 0\n8,8,0\n0,3,0", "line 3"),
        ("Piskvorky 15x15, 11:11, 0\n8,8,0\noops\n9,9,0", "line 3"),
        ("Piskvorky 15x15, 11:11, 0\n8,8,0\n8,8,0", "h8 is taken"),
        ("Piskvorky 15x15, 11:11, 0\n8,8,0\n1O,8,1500", "line 3"),
        ("Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,0 good\n-1", "line 3"),
        ("Piskvorky 15x15, 11:11, 0\n", "no moves"),
    ],
)
def test_a_bad_record_is_explained(tmp_path, text, cause):
    (tmp_path / "a.psq").write_text(text)
    with pytest.raises(BadInputError, match=cause):
        read_psq(tmp_path / "a.psq", Rules())
