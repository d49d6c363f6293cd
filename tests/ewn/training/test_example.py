"""examples/train_agent.py, on a short job."""

import importlib
import re
import sys

from threadpoolctl import threadpool_limits

from mustwin.ewn import Limit, Position, make_player
from support import ROOT


def test_the_agent_learns_is_graded_and_can_be_loaded_as_a_player(
    coarse_folder, monkeypatch, capsys
):
    monkeypatch.setenv("EWN_TABLES", str(coarse_folder))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # So that its own setting is undone.
    monkeypatch.setattr(sys, "argv", ["train_agent.py", "1"])
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("train_agent")
    monkeypatch.setattr(example, "GAMES_A_ROUND", 400)
    monkeypatch.setattr(example, "STEPS_A_ROUND", 2000)
    with threadpool_limits(1):
        example.main()
    agent, greedy = map(float, re.findall(r"loses ([\d.]+)", capsys.readouterr().out))
    assert agent < greedy
    player, start = make_player(f"python:class={example.__file__}:Agent"), Position.start()
    assert player.choose(start, 3, Limit()) in start.legal_moves(3)
