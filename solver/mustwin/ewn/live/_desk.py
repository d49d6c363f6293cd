"""The operator's contest with every earlier step, saved before any change is shown."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from mustwin._core.errors import BadInputError, MustwinError, NewerFormatError
from mustwin._core.files import replacing, set_aside, storage_errors
from mustwin.ewn.live._contest import Contest, Game, Settings

_FORMAT, _VERSION = "mustwin contest", 1


class Desk:
    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self._path, self.revision = path, 0
        self._steps: list[Contest] = []
        self._undone: list[Contest] = []
        with storage_errors("read", path):
            try:
                if path.exists():
                    self._load(json.loads(path.read_bytes()))
            except NewerFormatError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError, MustwinError):
                self._steps, self._undone, self.revision = [], [], 0
                say(f"{path} is damaged. It is kept as {set_aside(path).name}.")

    def _load(self, saved: Any) -> None:
        if saved["format"] == _FORMAT and saved["version"] > _VERSION:
            raise NewerFormatError(f"{self._path} is from a later mustwin. Upgrade mustwin.")
        self.revision = int(saved["revision"])
        self._steps, self._undone = (list(map(_contest_of, saved[n])) for n in ("steps", "undone"))
        self.view()  # Replays the moves, and so checks them.

    @property
    def contest(self) -> Contest:
        if not self._steps:
            raise BadInputError("No contest has begun.")
        return self._steps[-1]

    def view(self) -> dict[str, Any]:
        contest = self._steps[-1].view() if self._steps else None
        return {"revision": self.revision, "contest": contest, "can_redo": bool(self._undone)}

    def begin(self, contest: Contest) -> None:
        """`undo` still leads back into the last contest, and a copy of its file is kept."""
        if any(step.games for step in (*self._steps[-1:], *self._undone)):
            copy = self._path.with_stem(f"{self._path.stem}-{datetime.now():%Y-%m-%d-%H-%M-%S}")
            self._write(copy, self._steps, self._undone)
        last_began = max((n for n, step in enumerate(self._steps) if not step.games), default=0)
        self._save([*self._steps[last_began:], contest])

    def record(self, contest: Contest) -> None:
        self._save([*self._steps, contest])

    def amend(self, contest: Contest) -> None:
        """A change that `undo` does not count as a step."""
        self._save([*self._steps[:-1], contest], self._undone)

    def undo(self) -> None:
        undone = [*self._undone, self.contest]
        self._save(self._on_this_clock(self._steps[:-1]), undone)

    def redo(self) -> None:
        if not self._undone:
            raise BadInputError("There is nothing to redo.")
        self._save(self._on_this_clock([*self._steps, self._undone[-1]]), self._undone[:-1])

    def _on_this_clock(self, steps: list[Contest]) -> list[Contest]:
        """No real clock runs back."""
        games = [each[-1].games[-1] for each in (steps, self._steps) if each and each[-1].games]
        if len(games) < 2 or games[0].began != games[1].began:
            return steps
        return [*steps[:-1], steps[-1].with_clock(games[1].seconds_left)]

    def _save(self, steps: list[Contest], undone: Sequence[Contest] = ()) -> None:
        self._write(self._path, steps, undone)
        self._steps, self._undone, self.revision = steps, list(undone), self.revision + 1

    def _write(self, path: Path, steps: Sequence[Contest], undone: Sequence[Contest]) -> None:
        saved = {"format": _FORMAT, "version": _VERSION, "revision": self.revision + 1}
        with replacing(path) as draft:
            draft.write_text(json.dumps(saved | {"steps": steps, "undone": undone}, default=vars))


def _contest_of(step: Any) -> Contest:
    games = (Game(**game | {"plies": tuple(map(tuple, game["plies"]))}) for game in step["games"])
    return Contest(Settings(**step["settings"]), tuple(games))
