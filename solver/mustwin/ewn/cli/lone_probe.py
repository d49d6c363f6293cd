"""`ewn probe POSITION` without Typer's parser, which can take longer to load than all the rest.

Only arguments that are plainly valid are read here. Anything else, and every error, is Typer's.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mustwin.ewn.cli.answers import Question, probe

# Neither an option, nor a word that Typer would expand on Windows.
_PLAIN_WORD = re.compile(r"[^-~$%*?[][^$%*?[]*")


def lone_probe(arguments: Sequence[str]) -> Callable[[], None] | None:
    """The call that the arguments after `probe` ask for, or None if Typer must read them."""
    given: dict[str, Any] = {}
    position, rest = [], iter(arguments)
    for word in rest:
        value = next(rest, "") if word in ("--die", "--tables") else word
        if word == "--json":
            given["as_json"] = True
        elif not _PLAIN_WORD.fullmatch(value):
            return None
        elif word == "--tables":
            given["tables"] = Path(value)
        elif word != "--die":
            position.append(word)
        elif re.fullmatch("[1-9]", value):
            given["die"] = int(value)
        else:
            return None
    return (lambda: probe(Question(**given), position)) if position else None
