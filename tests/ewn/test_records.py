import io
import random
import re
from datetime import datetime

import pytest

from mustwin.arena.archive import Archive
from mustwin.ewn import BadInputError
from mustwin.ewn.records.reader import RecordError, read_records
from mustwin.ewn.records.record import Ply, Record, record_file, record_text
from mustwin.ewn.rules.setups import random_setup, starting_position
from support import ROOT, ewn

HEADER = "#[WTN][甲队 R][TeamB B][先手胜][2019.08.04 14:00 北京][2019 CCGC];\n"
RED, BLUE = "R:A5-1;B5-2;C5-3;A4-4;B4-5;A3-6\n", "B:E1-1;D1-2;C1-3;E2-4;D2-5;E3-6\n"
MOVES = "1:5;(R5,C3)\n2:5;(B5,C3)\n3:2;(R2,B4)\n"
CLEAN = HEADER + RED + BLUE + MOVES
OTHERS_RECORDS = ROOT.parent / "shared" / "records"


def read(text, encoding="utf-8"):
    return list(read_records(io.BytesIO(text.encode(encoding)), "game.txt"))


def flipped(text):
    return re.sub(r"(?<=[A-E])[1-5](?=[-)])", lambda row: str(6 - int(row[0])), text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb2312"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("[WTN]", "").replace("先手胜]", "红方胜][more]"),
        RED + BLUE + MOVES,
        "B:\\games\\WTN-a-b.txt\n" + BLUE + RED + MOVES,
        CLEAN.replace(";", " ; ").replace("\n", " ;\r\n\r\n"),
        CLEAN.replace(":", "\uff1a").replace(",", "\uff0c").lower(),
        flipped(CLEAN),
        RED + BLUE + "1:5;(B4,C3)\n2:5;(D2,C3)\n3:2;(B5,B4)\n",
        RED + BLUE + MOVES.replace("\n", ";").replace("2:5", "2:11"),
    ],
)
def test_every_dialect_gives_the_same_game(text, encoding):
    (record,) = read(text, encoding)
    assert str(record.positions[-1]) == "1.3../42.../6.e.f/....d/..cba b"
    assert [ply.die for ply in record.plies] == [5, 5, 2]


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312"])
def test_chinese_names_come_out_right(encoding):
    assert read(CLEAN, encoding)[0][2:4] == ("甲队", "TeamB")


@pytest.mark.parametrize(
    ("old", "new", "line", "rule"),
    [
        ("3:2", "3:3", 6, "move 3: a roll of 3 cannot move R2, only R3"),
        ("R2,B4", "R2,D5", 6, "R2 cannot step from B5 to D5"),
        ("2:5;(B5,C3)", "2:1;(R1,A4)", 5, "it is blue's turn"),
        ("3:2;(R2,B4)", "3:5;(R5,D2)", 6, "R5 is no longer on the board"),
        ("3:2", "3:7", 6, "die cannot be 7"),
        ("3:2;(R2,B4)", "3:2;(R2", 6, "is not a move"),
        ("3:2;(R2,B4)", "(R2,B4)", 6, "is not a move"),
        ("3:2;(R2,B4)", "3;2;[R2,B4]", 6, "is not a move"),
        ("3:2", "7:2", 6, "move 7 follows move 2"),
        ("A3-6", "A1-6", 2, "in its own corner"),
        ("B5-2", "A5-2", 2, "repeats a square"),
        (BLUE, "", 2, "no set-up line that begins with B:"),
    ],
)
def test_an_illegal_game_names_its_line_and_rule_and_spares_the_next(old, new, line, rule):
    error, record = read(CLEAN.replace(old, new) + CLEAN)
    assert (type(error), error.line, len(record.plies)) == (RecordError, line, 3)
    assert rule in str(error)


def test_a_move_that_reads_legally_both_ways_is_not_guessed():
    blue = "B:E1-1;D1-2;C1-3;D2-4;E2-5;E3-6\n"
    (error,) = read(RED + blue + "1:?;(B4,C3)\n")
    assert "both are legal" in str(error)


@pytest.mark.parametrize(("text", "cause"), [("notes\n", "no game"), (CLEAN * 9000, "larger than")])
def test_a_file_that_is_no_record_is_refused(text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(text)


def test_written_games_read_back():
    chance = random.Random(1)
    for number in range(100):
        start = position = starting_position(random_setup(chance), random_setup(chance), number % 2)
        plies = []
        while not position.winner:
            die = chance.randint(1, 6)
            plies.append(Ply(chance.choice([die, None]), chance.choice(position.legal_moves(die))))
            position = position.play(plies[-1].move)
        record = Record(start, plies, "a b", "红")
        assert read(record_text(record, datetime(2026, 1, 1))) == [record]


def test_names_stay_text(tmp_path):
    names = ["../../" + "棋" * 99, '=1+1;=2\nR:A1-1\x1b[2J]<>:"|?*\\']
    archive = Archive(tmp_path / "records")
    archive.save(record_file(read(CLEAN)[0]._replace(red=names[0], blue=names[1]), "utf-8"))
    (path,) = archive.folder.iterdir()
    assert not set(path.name) & set('<>:"/\\|?*\n\x1b')
    assert read(path.read_text("utf-8"))[0].plies == read(CLEAN)[0].plies
    archive.save_standings([{"name": name} for name in names])
    row = (archive.folder / "standings.csv").read_text("utf-8").splitlines()[2]
    assert row.startswith("\"'=1+1,=2\\nR")


def test_review_judges_each_move_and_goes_on_after_a_bad_file(tmp_path):
    (tmp_path / "bad.txt").write_text(CLEAN.replace("3:2", "3:3"), "utf-8")
    (tmp_path / "good.txt").write_text(CLEAN.replace("2:5", "2:?"), "utf-8")
    files = [tmp_path / name for name in ("bad.txt", "absent.txt", "good.txt")]
    result = ewn("review", *files, "--depth", 2, "--json")
    bad, absent, game = result.objects
    assert (result.status, bad["line"], "Cannot read" in absent["error"]) == (2, 6, True)
    assert f"{files[0]}, line 6: move 3" in result.err
    assert (game["plies"], game["winner"], game["blue"]["luck"]) == (3, None, None)
    assert game["red"]["error"] == sum(move["loss"] for move in game["moves"][::2]) > 0
    assert all(m["best_value"] >= m["value"] and not m["exact"] for m in game["moves"])
    assert "~" in ewn("review", files[2], "--depth", 2).out


@pytest.mark.skipif(not OTHERS_RECORDS.is_dir(), reason="no records of other programs are present")
def test_records_of_another_program_replay_as_listed():
    listed = re.findall(
        r"\| `(.*?)` \| (.*?) \|", (OTHERS_RECORDS / "README.md").read_text("utf-8")
    )
    assert listed
    for name, verdict in listed:
        (game,) = read((OTHERS_RECORDS / name).read_text("utf-8"))
        if verdict.startswith("move"):
            assert str(game).startswith(verdict[:7])
        elif "plies" in verdict:
            first, winner = "BR"[game.start.red_to_move], game.positions[-1].winner[0].upper()
            assert verdict == f"legal first={first} winner={winner} plies={len(game.plies)}"
        else:
            assert game.plies
