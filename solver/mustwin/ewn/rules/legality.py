"""Why a move is illegal, in words for whoever made it."""

from mustwin.core.errors import BadInputError
from mustwin.ewn.rules.position import Move, Position, square_name, target_cell


def stone_name(stone: int) -> str:
    return f"R{stone}" if stone <= 6 else f"B{stone - 6}"


def objection(position: Position, die: int | None, choice: object) -> str | None:
    """The rule that a move, or its text, breaks. None if it is legal."""
    try:
        move = choice if isinstance(choice, Move) else Move.parse(str(choice))
    except BadInputError:
        return "a move is STONE|DIRECTION: 1-6 go right, down or rightdown; 7-12 left, up or leftup"
    if rule := _objection_to_stone(position, die, move.stone):
        return rule
    if target_cell(position, move) is None:
        return f"{stone_name(move.stone)} would leave the board"
    return None


def move_to(position: Position, die: int | None, stone: int, target: int) -> Move:
    """The legal move of a stone to a cell. Otherwise the error is the rule that it breaks."""
    if rule := _objection_to_stone(position, die, stone):
        raise BadInputError(rule)
    for move in position.legal_moves():
        if move.stone == stone and target_cell(position, move) == target:
            return move
    start, end = (
        square_name(cell, position.size) for cell in (position.cells.index(stone), target)
    )
    raise BadInputError(f"{stone_name(stone)} cannot step from {start} to {end}")


def _objection_to_stone(position: Position, die: int | None, stone: int) -> str | None:
    if position.winner:
        return f"{position.winner} has already won"
    if stone == 0:
        return "no stone stands on the square that it moves from"
    if (stone <= 6) != position.red_to_move:
        mover = "red" if position.red_to_move else "blue"
        return f"it is {mover}'s turn, and {stone_name(stone)} is not {mover}'s"
    if stone not in position.cells:
        return f"{stone_name(stone)} is no longer on the board"
    allowed = sorted({move.stone for move in position.legal_moves(die)})
    if stone not in allowed:
        names = " or ".join(map(stone_name, allowed))
        return f"a roll of {die} cannot move {stone_name(stone)}, only {names}"
    return None
