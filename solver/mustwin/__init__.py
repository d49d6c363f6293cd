"""Exact solvers for board games. The public names are those of `mustwin.ewn`."""
