"""The built-in players, which return a cell's name. Neighbours use `catalogue`, `match_rules`."""
