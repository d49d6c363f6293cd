"""Expected failures. Each message names the cause and, where there is one, the cure."""


class MustwinError(Exception):
    """The base of every expected failure."""


class BadInputError(MustwinError, ValueError):
    """A position, die, move, file or option that makes no sense."""


class GameOverError(BadInputError):
    """The position has no value and no moves, because a side has already won."""


class MissingTableError(MustwinError, LookupError):
    """The table that holds the answer has not been built."""


class DamagedTableError(MustwinError):
    """A file cannot be trusted as the table that its name promises."""


class MisplacedFileError(DamagedTableError):
    """A sound file that holds something other than its name promises."""


class NewerFormatError(DamagedTableError):
    """A file in a format that only a later release can read."""


class StorageError(MustwinError):
    """The disk is full, or a file cannot be read or written."""


class FileInUseError(StorageError):
    """Windows will not replace or remove a file while another program has it open."""


class ConnectionFailedError(MustwinError):
    """A port cannot be used, or the other end is gone or speaks another protocol."""
