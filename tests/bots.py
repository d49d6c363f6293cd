"""Students' programs, as files."""

import textwrap
from pathlib import Path

FIRST = "return position.legal_moves(die)[0]"


def bot(path, choose=FIRST, above="", members=""):
    """Writes a class Bot, and returns it as a player."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    body = f"{members}\ndef choose(self, position, die, limit):\n{textwrap.indent(choose, '    ')}"
    source = f"import os, random, sys, time\n{above}\nclass Bot:\n{textwrap.indent(body, '    ')}\n"
    path.write_text(source, "utf-8")
    return f"python:class={path}:Bot"


def once(fault):
    """A `choose` that has the fault the first time that any of its processes is asked."""
    mark = "mark = __file__ + '.done'\nif not os.path.exists(mark):\n    open(mark, 'w').close()"
    return f"{mark}\n{textwrap.indent(fault, '    ')}\n{FIRST}"


def roster(path, players):
    rows = "".join(f'"{name}","{player}"\n' for name, player in players.items())
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"name,player\n{rows}", "utf-8")
    return path
