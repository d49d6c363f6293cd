"""Where games in progress are kept."""

import os
from pathlib import Path

import platformdirs


def state_folder() -> Path:
    default = platformdirs.user_state_path("mustwin", False) / "ewn-state"
    return Path(os.environ.get("EWN_STATE") or default).expanduser().absolute()
