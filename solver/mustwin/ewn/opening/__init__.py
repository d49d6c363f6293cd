"""The set-up game and the book. Neighbours use `files`, `setup_table`, `builder`, `game_value`."""
