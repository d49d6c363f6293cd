"""Importing this registers the Gymnasium environment, for `gymnasium.make`."""

import gymnasium

ID = "mustwin/EinSteinWuerfeltNicht-v0"

gymnasium.register(ID, "mustwin.ewn.training.one_agent:OneAgentEnv")
