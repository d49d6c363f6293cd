"""Exact solvers for board games. Only the names in `mustwin.ewn.__all__` are public."""
