"""RenLib's libraries: a header, and then the moves of a tree on 15x15, depth first.

A move is a byte for its cell, from the top left, and a byte of flags. Texts may follow it.
"""

from collections.abc import Iterator

from mustwin.core.errors import BadInputError
from mustwin.gobang.records.record import Game, Record, Variation
from mustwin.gobang.rules.board import PASS, Line, Rules

MARK = b"\xffRenLib\xff"
_HEADER = MARK + bytes([3, 0]) + b"\xff" * 10  # With the version.
_SIDE, _BOARD = 15, "15x15"
_HAS_SIBLING, _HAS_NO_CHILD, _OLD_COMMENT, _COMMENT, _MORE_FLAGS = 0x80, 0x40, 0x20, 0x08, 0x01
_BOARD_TEXT = 0x01  # In the second of the two further bytes.


def read_renlib(data: bytes, name: str) -> Record:
    def variations(_: Rules) -> Iterator[Game]:
        line: Line = ()
        forks: list[Line] = []
        ended, flags = 0, 0
        for number, (cell, flags) in enumerate(_moves(data, name)):
            if flags & _HAS_SIBLING:
                forks.append(line)
            line = (*line, cell) if number or cell != PASS else ()  # Some begin with a root.
            if len(line) > 2 * _SIDE**2:
                raise BadInputError(f"{name} is damaged: a line in it does not end.")
            if flags & _HAS_NO_CHILD:
                yield Game(line)
                if not forks:
                    return
                line, ended = forks.pop(), ended + 1
        # A saved position is one line, which keeps the flags that it had in its library.
        if ended > bool(flags & _HAS_NO_CHILD):
            raise BadInputError(f"{name} is damaged: it ends before its last variations.")
        if not ended:
            yield Game(line)

    return Record(name, [variations], _BOARD)


def _moves(data: bytes, name: str) -> Iterator[tuple[int, int]]:
    at = len(_HEADER)
    while at + 2 <= len(data):
        (row, column), flags, at = divmod(data[at], 16), data[at + 1], at + 2
        if (row or column) and not (row < _SIDE and column):
            raise BadInputError(f"{name} is damaged: byte {at - 2} is no cell.")
        texts = bool(flags & (_COMMENT | _OLD_COMMENT)) + 0
        if flags & _MORE_FLAGS:
            texts, at = texts + (int.from_bytes(data[at : at + 2]) & _BOARD_TEXT), at + 2
        for _ in range(texts):  # Each ends in a zero, and is padded to an even length.
            end = data.find(0, at)
            at = len(data) if end < 0 else end + 2 - end % 2
        yield (_SIDE - 1 - row) * _SIDE + column - 1 if column else PASS, flags


def renlib_bytes(rules: Rules, start: Line, variation: Variation) -> bytes:
    if rules.board != _BOARD:
        raise BadInputError(f"RenLib has only the board {_BOARD}. Write a .sgf file instead.")
    content = bytearray(_HEADER)

    def add(cell: int, flags: int) -> None:
        row, column = divmod(cell, _SIDE)
        content.extend((0 if cell == PASS else 16 * (_SIDE - 1 - row) + column + 1, flags))

    def add_all(cell: int, at: Variation, has_sibling: bool) -> None:
        flags = _HAS_SIBLING * has_sibling | _HAS_NO_CHILD * (not at.children)
        add(cell, flags | _COMMENT * bool(at.comment))
        if at.comment:
            content.extend(at.comment.encode("ascii") + bytes(2 - len(at.comment) % 2))
        for number, child in enumerate(at.children, 1):
            add_all(child.move, child, number < len(at.children))

    *before, last = PASS, *start  # Without a root, RenLib would take the first pass for one.
    for cell in before:
        add(cell, 0)
    add_all(last, variation, False)
    return bytes(content)
