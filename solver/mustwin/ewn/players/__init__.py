"""The built-in players. Neighbours use `catalogue`, `fallback` and `match_rules`."""
