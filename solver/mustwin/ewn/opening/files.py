"""Which opening files are used: the better of those in the folder of tables and those shipped."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from mustwin.core.errors import DamagedTableError, MustwinError, NewerFormatError
from mustwin.core.files import storage_errors
from mustwin.core.text import quoted
from mustwin.ewn.answer import Answer
from mustwin.ewn.opening.book import Book, read_book
from mustwin.ewn.opening.method import evaluator_for
from mustwin.ewn.opening.setup_table import SetupTable, read_setup_table
from mustwin.ewn.rules.position import Position
from mustwin.ewn.tables.folder import OPENING_FILES, command
from mustwin.ewn.tables.probe.api import Tables, check_tables

SHIPPED = Path(__file__).parent

Content = TypeVar("Content", Book, SetupTable)


class Found(NamedTuple, Generic[Content]):
    path: Path
    content: Content


class Kind(Generic[Content]):
    def __init__(self, name: str, read: Callable[[Path], Content]) -> None:
        self.name = name
        self._read: Callable[[Path], Content] = read

    def own(self, folder: Path) -> Found[Content] | None:
        """The folder's file, if it has one. Raises if that cannot be used."""
        path = folder / self.name
        with storage_errors("read", path):
            if not path.exists():
                return None
        try:
            return _of_a_known_evaluator(Found(path, self._read(path)))
        except NewerFormatError:
            raise
        except DamagedTableError as error:
            cure = command(folder, "book", "build", "--repair")
            raise type(error)(f"{error} Set it aside with: {cure}") from error

    def usable(self, tables: Tables | None) -> list[Found[Content]]:
        """The folder's file and the shipped one, the better first. Warns of one that is faulty."""
        check_tables(tables)
        try:
            own = self.own(tables.folder) if tables else None
        except MustwinError as error:
            logging.getLogger("mustwin").warning("Going on with the shipped file. %s", error)
            own = None
        return sorted(filter(None, [own, self.shipped]), key=_merit, reverse=True)

    def in_use(self, tables: Tables | None) -> Found[Content]:
        return self.usable(tables)[0]

    @functools.cached_property
    def shipped(self) -> Found[Content]:
        return Found(SHIPPED / self.name, self._read(SHIPPED / self.name))


def _merit(found: Found[Any]) -> tuple[int, bool]:
    """The deeper search, and then today's evaluator."""
    method = found.content.method
    return method.depth, method.evaluator == evaluator_for(method.board)


def _of_a_known_evaluator(found: Found[Content]) -> Found[Content]:
    theirs, ours = found.content.method.evaluator, evaluator_for(5)
    if not found.content.method.is_known:
        raise DamagedTableError(
            f"{found.path} comes from the evaluator {quoted(theirs)}, and this mustwin has "
            f"{quoted(ours)}."
        )
    return found


def deepest_answer(books: list[Book], position: Position, die: int | None) -> Answer | None:
    answers = filter(None, (book.answer(position, die) for book in books))
    return max(answers, key=lambda answer: answer.depth or 0, default=None)


BOOK = Kind(OPENING_FILES[0], read_book)
SETUPS = Kind(OPENING_FILES[1], read_setup_table)
UNFINISHED_SETUPS = Kind(OPENING_FILES[2], read_setup_table)
