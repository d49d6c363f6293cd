import io

import pytest

from mustwin.ewn import BadInputError, Position
from mustwin.ewn.records import position_file
from mustwin.ewn.records.position_file import read_position_file

A, B = "1../.../..a r", ".2./3../.cb b"
MESSAGE_A = "[[1, 0, 0], [0, 0, 0], [0, 0, 7]]|3"


def read(data):
    return read_position_file(io.BytesIO(data), "rows.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"{A}\r\n\r\n  {B}  \r\n",
        f"{A}\r{B}\r",
        f"POSITION,VALUE\n{A.upper()},0.5\n{B.upper()},0.25\n,\n",
        f"position\tvalue\n{A}\t0.5\n{B}\t\n",
        f'sep=;\n"Position";"Note"\n"{A}";"one, or\ntwo"\n"{B}";0,25\n',
        f"Saved 2024/01/05\n\n局面,备注\n{A},先手\n{B},后手\n",
        f"# mine\n{A}\n# {A}\n{B}\n",
        "rows,side\n1../.../..a,r\n.2./3../.cb,B\n",
        f"{MESSAGE_A},0.5\n{B}\n",
        f'"{MESSAGE_A}",0.5\n{B}\n',
    ],
)
def test_files_as_people_save_them_give_the_same_positions(text, encoding):
    rows = read(text.encode(encoding)).positions
    assert [str(Position.parse(row.text)) for row in rows] == [A, B]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_western_letters_and_an_editors_ellipsis_are_read(encoding):
    text = f"{A},caf\u00e9\r\n{B},gr\u00fcn\r\n".replace("...", "\u2026")
    rows = read(text.encode(encoding)).positions
    assert [str(Position.parse(row.text)) for row in rows] == [A, B]


def test_rows_keep_their_line_numbers_and_a_bad_first_row_is_no_heading():
    assert read(f"\n1../..a r\n\n{B}\n".encode()) == (None, [(2, "1../..a r"), (4, B)])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no positions"),
        (f"value,position\n0.5,{A}\n".encode(), "no positions in its first column"),
        (b"position,value\n", "no positions"),
        (b"\xff\xd8\xff\x81\x00", "not text"),
        (f'{A},"note\n{B}\n'.encode(), "line 1: a quotation mark is not closed"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInputError, match=f"rows.txt.*{cause}"):
        read(data)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(position_file, "MOST_BYTES", 100)
    with pytest.raises(BadInputError, match="larger than 100 bytes"):
        read(f"{A}\n".encode() * 10)
