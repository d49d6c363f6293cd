"""Text from users, and figures for them."""

from typing import BinaryIO

from mustwin.core.errors import BadInputError


def read_text(file: BinaryIO, name: str, most_bytes: int, western: bool = True) -> str:
    data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise BadInputError(f"{name} is larger than {size_text(most_bytes)}. Split it.")
    text = decoded(data, western)
    if text is None:
        raise BadInputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return text


def decoded(data: bytes, western: bool) -> str | None:
    """Reads UTF-8, UTF-16 with a byte order mark, GB18030, and if `western` also Windows-1252.

    Nearly any bytes are Windows-1252, so it is left out where Chinese text must come out right.
    """
    import charset_normalizer  # Slow to import, and most commands read no file.

    # Boards are mostly punctuation, which the default threshold would reject as noise.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "gb18030", *["cp1252"] * western],
        threshold=float("inf"),
        enable_fallback=False,
    ).best()
    return None if match is None else str(match)


def quoted(text: str, most_characters: int = 60) -> str:
    """Quotes a user's text in a message: shortened, with control characters escaped."""
    return repr(text if len(text) <= most_characters else f"{text[:most_characters]} [...]")


def printable(text: str) -> str:
    """Escapes whatever could steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"


def duration_text(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
