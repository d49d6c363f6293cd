"""Endgame tables. Private: `mustwin.ewn` exports what programs may use."""
