"""The must-win tree: its nodes, its growth, and lookups in it."""
