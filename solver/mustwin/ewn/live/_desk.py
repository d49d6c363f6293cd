"""The operator's contest with every earlier step, saved before any change is shown."""

import dataclasses
import json
from collections.abc import Callable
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
        with storage_errors("read", path):
            try:
                if path.exists():
                    self._load(json.loads(path.read_bytes()))
            except NewerFormatError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError, MustwinError):
                self._steps, self.revision = [], 0
                say(f"{path} is damaged. It is kept as {set_aside(path).name}.")

    def _load(self, saved: Any) -> None:
        if saved["format"] == _FORMAT and saved["version"] > _VERSION:
            raise NewerFormatError(f"{self._path} is from a later mustwin. Upgrade mustwin.")
        self.revision = int(saved["revision"])
        for step in saved["steps"]:
            games = (Game(**g | {"plies": tuple(map(tuple, g["plies"]))}) for g in step["games"])
            self._steps.append(Contest(Settings(**step["settings"]), tuple(games)))
        self.view()  # Replays the moves, and so checks them.

    @property
    def contest(self) -> Contest:
        if not self._steps:
            raise BadInputError("No contest has begun.")
        return self._steps[-1]

    def view(self) -> dict[str, Any]:
        steps = self._steps
        return {"revision": self.revision, "contest": steps[-1].view() if steps else None}

    def begin(self, contest: Contest) -> None:
        """`undo` still leads back into the last contest, and a copy of its file is kept."""
        if self._steps and self.contest.games:
            copy = self._path.with_stem(f"{self._path.stem}-{datetime.now():%Y-%m-%d-%H-%M-%S}")
            self._write(copy, self._steps)
        last_began = max((n for n, step in enumerate(self._steps) if not step.games), default=0)
        self._save([*self._steps[last_began:], contest])

    def record(self, contest: Contest) -> None:
        self._save([*self._steps, contest])

    def amend(self, contest: Contest) -> None:
        """A change that `undo` does not count as a step."""
        self._save([*self._steps[:-1], contest])

    def undo(self) -> None:
        undone, steps = self.contest, self._steps[:-1]
        if steps and undone.games and steps[-1].games and steps[-1].game.began == undone.game.began:
            steps[-1] = steps[-1].with_clock(undone.game.seconds_left)  # No real clock runs back.
        self._save(steps)

    def _save(self, steps: list[Contest]) -> None:
        self._write(self._path, steps)
        self._steps, self.revision = steps, self.revision + 1

    def _write(self, path: Path, steps: list[Contest]) -> None:
        saved = {"format": _FORMAT, "version": _VERSION, "revision": self.revision + 1}
        with replacing(path) as draft:
            draft.write_text(json.dumps(saved | {"steps": list(map(dataclasses.asdict, steps))}))
